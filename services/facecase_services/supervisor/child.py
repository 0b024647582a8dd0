"""One child process, through all its restarts."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

import msgspec

from facecase_services.child import Orders, Report

_HANG = 10.0
_HANG_WHILE_STARTING = 60.0
_STEADY = 10.0


class Child:
    """`command` is given the number of the pipe on which it reports. It also inherits the descriptors in `passed`."""

    def __init__(self, name: str, command: Sequence[str] = (), passed: Sequence[int] = ()) -> None:
        self.name = name
        self.restarts = 0
        self.restart_at: float | None = None
        self._command = command or [sys.executable, "-P", "-m", "facecase_services.child", name]
        self._passed = passed
        self._quick_failures = 0
        self._spawn()

    def _spawn(self) -> None:
        self._reports, theirs = os.pipe()
        # A session of its own keeps Ctrl-C for the supervisor, which stops the stages in order.
        self.process = subprocess.Popen(
            [*self._command, str(theirs)],
            stdin=subprocess.PIPE,
            pass_fds=[theirs, *self._passed],
            start_new_session=True,
        )
        os.close(theirs)
        self.ready = self.instructed = self.gone = False
        self.last_words: Report | None = None
        self._heard = self._began = time.monotonic()
        self._unread = b""

    def fileno(self) -> int:
        return self._reports

    def instruct(self, orders: Orders) -> None:
        assert self.process.stdin
        self.instructed, self._heard = True, time.monotonic()
        with suppress(BrokenPipeError):  # its death shows on the other pipe
            self.process.stdin.write(msgspec.json.encode(orders) + b"\n")
            self.process.stdin.flush()

    def listen(self) -> None:
        """Call it when its pipe is readable. The pipe's end means that the process is gone."""
        if not (data := os.read(self._reports, 1 << 16)):
            self.kill()
        *lines, self._unread = (self._unread + data).split(b"\n")
        for report in (msgspec.json.decode(line, type=Report) for line in lines):
            self._heard = time.monotonic()
            self.ready |= report.ready
            if report.exit_code is not None:
                self.last_words = report

    def silence(self) -> float:
        return time.monotonic() - self._heard

    def hangs(self) -> bool:
        return self.instructed and not self.gone and self.silence() > (_HANG if self.ready else _HANG_WHILE_STARTING)

    def kill(self) -> None:
        if self.gone:
            return
        self.process.kill()
        self.process.wait()
        os.close(self._reports)
        assert self.process.stdin
        with suppress(BrokenPipeError):
            self.process.stdin.close()
        self.gone, self.ready = True, False

    def plan_restart(self) -> None:
        """At once after a steady run, and up to 10 s later while it keeps failing of its own accord."""
        now = time.monotonic()
        killed = self.last_words is None and self.process.returncode < 0
        self._quick_failures = 0 if now - self._began > _STEADY else self._quick_failures + 1
        self.restart_at = now + min(0.1 * 2 ** min(self._quick_failures, 10), 1.0 if killed else 10.0)

    def restart(self) -> None:
        self.restarts += 1
        self.restart_at = None
        self._spawn()
