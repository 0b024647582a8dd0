"""Follows `match`'s views, and keeps the latest of each camera."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import zmq.asyncio

from facecase.pipeline import framing
from facecase.pipeline.sockets import Socket
from facecase.pipeline.views import FrameCounts, View, picture_topic, view_topic

_SILENCE = 10
"""Seconds without a view, after which a camera's last one no longer counts."""

_RATE_SPAN = 3


@dataclass
class LatestView:
    """A camera's latest view, when it was heard, and its frames a second since the count `_mark` was taken."""

    view: View
    heard: float
    fps: float = 0
    dropped_fps: float = 0
    _mark: tuple[float, FrameCounts] = field(init=False)

    def __post_init__(self) -> None:
        self._mark = self.heard, self.view.counts

    def update(self, view: View, now: float) -> None:
        self.view, self.heard = view, now
        then, counts = self._mark
        if now - then >= _RATE_SPAN:
            self.fps = max(0, view.counts.read - counts.read) / (now - then)
            self.dropped_fps = max(0, view.counts.dropped - counts.dropped) / (now - then)
            self._mark = now, view.counts


class Watch:
    """`observe` is given each view with the one before it. `follow` and `looking_at` need the event loop's thread."""

    def __init__(self, socket: Socket, observe: Callable[[View, View | None], None]) -> None:
        self.pictures: dict[str, View] = {}
        """The latest view with a picture, of each camera that someone looks at."""
        self.bad_messages = 0
        self._latest: dict[str, LatestView] = {}
        self._lookers: list[str] = []
        self._observe = observe
        self._socket = zmq.asyncio.Socket.from_socket(socket)
        self._socket.subscribe(view_topic())
        self.expect_camera()

    def expect_camera(self) -> None:
        """Allows a first camera the time to connect, or to give up."""
        self._due = time.monotonic() + 2 * _SILENCE

    def is_silent(self) -> bool:
        return time.monotonic() > self._due

    def latest_views(self) -> dict[str, LatestView]:
        """The cameras that were heard of lately."""
        now = time.monotonic()
        return {name: latest for name, latest in self._latest.copy().items() if now - latest.heard < _SILENCE}

    async def follow(self) -> None:
        while True:
            try:
                topic, body = await self._socket.recv_multipart()
                view = framing.unpack(body, View)
            except ValueError:
                self.bad_messages += 1
                continue
            if topic.startswith(view_topic()):
                self._take(view, time.monotonic())
            elif view.picture and view.camera in self._lookers:
                self.pictures[view.camera] = view

    def _take(self, view: View, now: float) -> None:
        latest, self._due = self._latest.get(view.camera), now + _SILENCE
        self._observe(view, latest.view if latest else None)
        self._latest.setdefault(view.camera, LatestView(view, now)).update(view, now)

    @contextlib.contextmanager
    def looking_at(self, camera: str) -> Iterator[None]:
        """Has the pipeline make this camera's pictures. ZeroMQ counts repeated subscriptions."""
        self._lookers.append(camera)
        self._socket.subscribe(picture_topic(camera))
        try:
            yield
        finally:
            self._socket.unsubscribe(picture_topic(camera))
            self._lookers.remove(camera)
            if camera not in self._lookers:
                self.pictures.pop(camera, None)
