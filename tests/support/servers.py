"""Redis servers of the user's own, on loopback."""

import socket
import subprocess

import psutil
import redis

from tests.support.waiting import eventually, free_port


class OwnServer:
    def __init__(self, program, folder, *options, config=None, port_option="--port"):
        folder.mkdir(parents=True)
        self.folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        (folder / "server.conf").write_text(config or "")
        self._command = [program, "server.conf", "--bind", "127.0.0.1", "--port", "0", port_option, self.port, *options]
        self.start()

    def start(self):
        self.process = subprocess.Popen(map(str, self._command), cwd=self.folder, stdout=subprocess.DEVNULL)

        def listens():
            assert self.process.poll() is None
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) == 0

        eventually(listens)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def ask(self, *command):
        with redis.Redis(port=self.port, protocol=2) as client:
            return client.execute_command(*command)


def server_process(base):
    return psutil.Process(base.client.info()["process_id"])


def files_holding(folder, *needles):
    return [path for path in folder.rglob("*") if path.is_file() and any(each in path.read_bytes() for each in needles)]
