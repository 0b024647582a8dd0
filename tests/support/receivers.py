"""What facecase delivers to: a Mosquitto broker, and a web server that answers as ntfy does."""

import contextlib
import email.header
import http.server
import json
import subprocess
import threading
import time
from dataclasses import dataclass

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from tests.support.waiting import eventually, free_port, wait_until_listening

PASSWORD = "c4nary p@ss"


class Mosquitto:
    """Its users are `house` and `guest`."""

    def __init__(self, folder, program):
        self.port, self._program, self.config = free_port(), program("mosquitto"), folder / "mosquitto.conf"
        (users := folder / "users").touch()
        for user in ("house", "guest"):
            subprocess.run([program("mosquitto_passwd"), "-b", users, user, PASSWORD], check=True)
        self.config.write_text(f"user root\nlistener {self.port} 127.0.0.1\npassword_file {users}\n")

    def table(self, user="house", password=PASSWORD, port=None):
        login = f'username = "{user}"\npassword = "{password}"'
        return f'[mqtt]\nhost = "127.0.0.1"\nport = {port or self.port}\n{login}\nnode = "attic"\n'

    @contextlib.contextmanager
    def running(self):
        with subprocess.Popen([self._program, "-c", self.config], stderr=subprocess.DEVNULL) as process:
            try:
                wait_until_listening(process, self.port)
                yield process
            finally:
                process.kill()

    @contextlib.contextmanager
    def listener(self, only_retained=False):
        """A client, and every message that it has heard. The retained ones are all there from the start."""
        heard = []
        client = Client(CallbackAPIVersion.VERSION2)
        client.username_pw_set("house", PASSWORD)

        def hear(_client, _data, message):
            if message.retain or not only_retained or message.topic == "marker":
                heard.append((message.topic, message.payload))

        client.on_message = hear
        client.connect("127.0.0.1", self.port)
        client.subscribe("#", qos=1)
        client.loop_start()
        client.publish("marker", "", qos=1)
        eventually(lambda: ("marker", b"") in heard)
        heard.remove(("marker", b""))
        yield client, heard
        client.disconnect()
        client.loop_stop()

    def retained(self):
        with self.listener(only_retained=True) as (_, heard):
            return {topic: payload.decode() for topic, payload in heard}


def payloads(heard, topic):
    return [json.loads(payload) if payload else None for each, payload in heard if each == topic]


@dataclass
class Message:
    text: str
    picture: bytes | None
    headers: dict
    received: float


class Ntfy(http.server.ThreadingHTTPServer):
    """Answers with `status`, or never while that is None. Its address holds the word c4nary as a secret."""

    daemon_threads = True

    def __init__(self, status=200, takes_pictures=True):
        super().__init__(("127.0.0.1", 0), _NtfyHandler)
        self.status, self.takes_pictures, self.tries, self.messages = status, takes_pictures, 0, []
        self.address = f"ntfy://user:c4nary@127.0.0.1:{self.server_port}/c4nary"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def texts(self):
        return [message.text for message in self.messages]


class _NtfyHandler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body, has_picture = self.rfile.read(int(self.headers["content-length"])), "filename=" in self.path
        status = 400 if has_picture and not self.server.takes_pictures else self.server.status
        self.server.tries += 1
        if status is None:
            self.rfile.read()
            return
        if status == 200:
            header = email.header.make_header(email.header.decode_header(self.headers.get("x-message", "")))
            text = str(header) if has_picture else json.loads(body)["message"]
            self.server.messages.append(Message(text, body if has_picture else None, dict(self.headers), time.time()))
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_):
        pass
