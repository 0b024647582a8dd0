"""Jobs that need a model or an index run in a process of their own, which starts on demand and ends when idle.

So the web process stays small, and a decoder that crashes on a photo takes no page with it.
"""

import socket
import threading
from multiprocessing.connection import Connection
from multiprocessing.reduction import send_handle
from typing import IO, Literal

import msgspec

from facecase.enrolling.enrolled import Enrolled
from facecase.enrolling.roster.report import RosterOptions
from facecase.errors import Doubtful, Refused, Unavailable
from facecase.privacy.subjects import Selection
from facecase.settings import Settings
from facecase_services.child import Orders
from facecase_services.supervisor.child import Child

_IDLE = 60


class Identify(msgspec.Struct, tag=True):
    photo: bytes


class Enrol(msgspec.Struct, tag=True):
    """Without a `photo`, the job's file is a ZIP of photos."""

    photo: bytes | None
    person: str
    face: Literal["largest", "central", "ask"] | int | None
    by: str
    force: bool = False
    new: bool = False


class PhotoResult(msgspec.Struct):
    """What became of one file: `enrolled`, or refused for `detail`. `forcible` says that `force` would take it."""

    file: str
    enrolled: Enrolled | None = None
    detail: str | None = None
    forcible: bool = False


class ApplyRoster(msgspec.Struct, tag=True):
    """The job's file is the upload. `name` is the roster's path in it, if it is a ZIP."""

    name: str | None
    options: RosterOptions
    by: str


class Forget(msgspec.Struct, tag=True):
    person_id: str
    by: str


class Search(msgspec.Struct, tag=True):
    """With `whole_subject`, the answer is all that is held of the person, and not only their visits."""

    photo: bytes | None
    event: str | None
    person_id: str | None
    face: Literal["largest", "central"] | int | None
    by: str
    whole_subject: bool = False


class Erase(msgspec.Struct, tag=True):
    selection: Selection
    by: str


class Disclose(msgspec.Struct, tag=True):
    """Its answer is a ZIP file."""

    selection: Selection
    by: str


class Reconsider(msgspec.Struct, tag=True):
    track: str


Job = Identify | Reconsider | Enrol | ApplyRoster | Forget | Search | Erase | Disclose


class Reply(msgspec.Struct):
    """`answer` is JSON. `faces` are JPEGs, leftmost first, where a photo was refused for showing several."""

    answer: bytes = b""
    refused: str | None = None
    forcible: bool = False
    faces: list[bytes] = []
    unavailable: str | None = None


class SeveralFaces(Refused):
    def __init__(self, faces: list[bytes]) -> None:
        super().__init__("the photo shows several faces and no evident subject: choose with face=N (1 is the leftmost)")
        self.faces = faces


class PhotoWorker:
    """Any thread may call it. It does one job at a time."""

    def __init__(self, settings: Settings, idle: float = _IDLE) -> None:
        self._settings, self._idle = settings, idle
        self._lock = threading.RLock()
        self._running: tuple[Child, Connection] | None = None
        self._timer = threading.Timer(idle, self.close)

    def do(self, job: Job, file: IO[bytes] | None = None) -> bytes:
        """The job's answer, as JSON. `file` is handed over open, for an upload that is too large to copy."""
        with self._lock:
            self._timer.cancel()
            try:
                connection = self._connection()
                connection.send_bytes(msgspec.msgpack.encode(job))
                if file:
                    file.flush()
                    send_handle(connection, file.fileno(), 0)
                reply = msgspec.msgpack.decode(connection.recv_bytes(), type=Reply)
            except (EOFError, OSError):
                self.close()
                raise Unavailable("the process that did this job stopped before it was done: try again") from None
            self._timer = threading.Timer(self._idle, self.close)
            self._timer.daemon = True
            self._timer.start()
        if reply.unavailable:
            raise Unavailable(reply.unavailable)
        if reply.refused:
            raise SeveralFaces(reply.faces) if reply.faces else (Doubtful if reply.forcible else Refused)(reply.refused)
        return reply.answer

    def _connection(self) -> Connection:
        if self._running is None or self._running[0].process.poll() is not None:
            self.close()
            ours, theirs = socket.socketpair()
            with theirs:
                child = Child("web.photo_jobs", passed=[theirs.fileno()])
                child.instruct(Orders(self._settings, connection=theirs.fileno()))
            self._running = child, Connection(ours.detach())
        return self._running[1]

    def close(self) -> None:
        with self._lock:
            if self._running:
                (child, connection), self._running = self._running, None
                connection.close()
                child.kill()
