"""A real `facecase run`, watched from outside."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil

from tests.support.waiting import eventually, free_port


class Running:
    """Any long command. `events` holds its JSON lines, each with the time at which it was `received`."""

    def __init__(self, data, *arguments, command="run", env=None, prefix=(), events=None, http="off"):
        self.endpoint = f"tcp://127.0.0.1:{free_port()}" if events is None else events  # "" leaves it at its default
        options = ["--json", "--data", data, *["--events", self.endpoint] * bool(self.endpoint), "--http", http]
        self.process = subprocess.Popen(
            [*prefix, sys.executable, "-m", "facecase_services", command, *map(str, [*arguments, *options])],
            env=os.environ | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.events, self.log = [], ""
        self._readers = [threading.Thread(target=read, daemon=True) for read in (self._read_events, self._read_log)]
        for reader in self._readers:
            reader.start()

    def _read_events(self):
        for line in self.process.stdout:
            self.events.append(json.loads(line) | {"received": time.time()})

    def _read_log(self):
        for line in self.process.stderr:
            self.log += line

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        family = self.family()
        try:
            self.stop()
        finally:
            for process in family:
                with suppress(psutil.Error):
                    process.kill()
        if failure:
            print(self.log, *self.events, sep="\n")

    def ready(self):
        self.until(lambda: "ready" in self.log, 180)
        return self

    def until(self, condition, seconds=90):
        def holds():
            ended = not any(reader.is_alive() for reader in self._readers)
            result = condition()
            assert result or not ended, f"it ended: {self.log}"
            return result

        return eventually(holds, seconds)

    def seen(self, kind, after=0, **fields):
        """The events of one type with these fields, received after a Unix time."""
        wanted = (fields | {"type": kind}).items()
        return [event for event in self.events if wanted <= event.items() and event["received"] > after]

    def wait_for(self, kind, after=0, seconds=90, **fields):
        return self.until(lambda: self.seen(kind, after, **fields), seconds)[0]

    def finish(self, seconds=240):
        """Waits for it to end, and returns its exit code."""
        code = self.process.wait(seconds)
        for reader in self._readers:
            reader.join(10)
        assert "Traceback" not in self.log, self.log
        return code

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.finish(60)

    def family(self):
        """It and all its descendants, the embedded Redis among them."""
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(self.process.pid)
            return [parent, *parent.children(recursive=True)]
        return []

    def child(self, name):
        def find():
            with suppress(psutil.Error):
                return next((each for each in self.family() if name in each.cmdline()), None)

        return self.until(find)


def alive(processes):
    def lives(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return [process for process in processes if lives(process)]
