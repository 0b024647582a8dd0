"""Follows `match`'s views, and keeps the latest of each camera."""

import asyncio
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

_GLANCE = 3
"""Seconds for which a camera's pictures are made after the page last asked for one."""


@dataclass
class LatestView:
    """A camera's latest view, when it was heard, and its frames a second since the count `_mark` was taken.

    Views keep coming while a camera is frozen, so `advanced` says when one last told of a new frame.
    """

    view: View
    heard: float
    fps: float = 0
    dropped_fps: float = 0
    advanced: float = field(init=False)
    _mark: tuple[float, FrameCounts] = field(init=False)

    def __post_init__(self) -> None:
        self.advanced, self._mark = self.heard, (self.heard, self.view.counts)

    def update(self, view: View, now: float) -> None:
        if view.counts.read != self.view.counts.read:
            self.advanced = now
        self.view, self.heard = view, now
        then, counts = self._mark
        if now - then >= _RATE_SPAN:
            self.fps = max(0, view.counts.read - counts.read) / (now - then)
            self.dropped_fps = max(0, view.counts.dropped - counts.dropped) / (now - then)
            self._mark = now, view.counts


class Watch:
    """`observe` is given each view with the one before it.

    `follow`, `looking_at` and `glance_at` need the event loop's thread.
    """

    def __init__(self, socket: Socket, observe: Callable[[View, View | None], None]) -> None:
        self.pictures: dict[str, View] = {}
        """The latest view with a picture, of each camera that someone looks at."""
        self.pictured: dict[str, float] = {}
        """When each of the `pictures` came, in Unix time."""
        self.bad_messages = 0
        self._glances: dict[str, tuple[contextlib.ExitStack, asyncio.TimerHandle]] = {}
        self._latest: dict[str, LatestView] = {}
        self._lookers: list[str] = []
        self._observe = observe
        self._socket = zmq.asyncio.Socket.from_socket(socket)
        self._socket.subscribe(view_topic())
        self.expect_camera()

    def expect_camera(self) -> None:
        """Delays `is_silent`, so that a camera that was just added has time to connect or fail."""
        self._due = time.monotonic() + 2 * _SILENCE

    def is_silent(self) -> bool:
        return time.monotonic() > self._due

    def latest_views(self) -> dict[str, LatestView]:
        """The latest view of each camera that has sent one in the last `_SILENCE` seconds."""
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
                self.pictures[view.camera], self.pictured[view.camera] = view, time.time()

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
                self.pictured.pop(camera, None)

    def glance_at(self, camera: str) -> None:
        """Has the pipeline make this camera's pictures for the next few seconds."""
        if camera in self._glances:
            looking, timer = self._glances[camera]
            timer.cancel()
        else:
            looking = contextlib.ExitStack()
            looking.enter_context(self.looking_at(camera))
        end = asyncio.get_running_loop().call_later(_GLANCE, lambda: self._glances.pop(camera)[0].close())
        self._glances[camera] = looking, end
