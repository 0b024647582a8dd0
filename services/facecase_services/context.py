"""What a service is given to work with, whether the supervisor started it or `facecase service` did."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

import msgspec

from facecase.host.files import whole_file
from facecase.pipeline.sockets import Socket, Sockets
from facecase.settings import Settings


class Process(msgspec.Struct, frozen=True):
    name: str
    pid: int
    ready: bool
    restarts: int


class Context:
    """`stopping` asks the service to end. `folder` is the supervisor's, for socket files and its process list."""

    def __init__(
        self,
        settings: Settings,
        folder: Path | None = None,
        report_alive: Callable[[], None] = lambda: None,
        as_json: bool = False,
    ) -> None:
        self.settings = settings
        self.as_json = as_json
        """Whether events are printed as JSON, or as text."""
        self.sockets = Sockets(settings, folder)
        self.connection: int | None = None
        """The descriptor of a socket to the parent, for a child that does jobs for it."""
        self.worker = 1
        """Which of several workers this process is part of."""
        self.stopping = threading.Event()
        self.ready = threading.Event()
        self._folder = folder
        self._report_alive = report_alive
        self._next_beat = 0.0

    def beat(self) -> None:
        """Says that the main loop is turning. The first call means ready, and ten seconds without one are a hang."""
        if (now := time.monotonic()) >= self._next_beat:
            self._next_beat = now + 1.5
            self.ready.set()
            self._report_alive()

    def subscribe_views(self) -> Socket:
        """A SUB socket for `facecase.pipeline.views`, with no topic subscribed yet."""
        return self.sockets.connect("views", rcvhwm=64)

    def processes(self) -> list[Process]:
        """The supervisor and its children. None are known to a service that runs alone."""
        if self._folder is None:
            return []
        return msgspec.json.decode((self._folder / "processes.json").read_bytes(), type=list[Process])


def list_processes(folder: Path, processes: list[Process]) -> None:
    """Writes what `Context.processes` reads."""
    with whole_file(folder / "processes.json") as file:
        file.write(msgspec.json.encode(processes))
