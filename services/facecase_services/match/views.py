"""Shows each camera's state to whoever watches: the page, the metrics, and the films of `run --draw`."""

import logging
import time
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from facecase.errors import Unavailable
from facecase.pipeline import framing
from facecase.pipeline.views import TrackView, View, picture_topic, view_topic
from facecase.pipeline.wire import Stamp
from facecase_services.context import Context

if TYPE_CHECKING:
    from facecase_services.match.film import Film

log = logging.getLogger(__name__)


class ViewPublisher:
    def __init__(self, context: Context, extent: tuple[float, float, float, float]) -> None:
        self._socket = context.sockets.listen("views", sndhwm=32, maxmsgsize=1024)
        self.latest: dict[str, View] = {}
        self._extent = extent
        self._draw = context.settings.draw
        self._topics: set[bytes] = set()
        self._films: dict[str, Film] = {}
        self._failure: Unavailable | None = None

    def is_watched(self, camera: str) -> bool:
        return picture_topic(camera) in self._topics

    def show(self, stamp: Stamp, tracks: list[TrackView]) -> None:
        while self._socket.poll(0):
            notice = self._socket.recv()
            (self._topics.add if notice[:1] == b"\1" else self._topics.discard)(notice[1:])
        delay = max(0.0, time.time() - stamp.time) if stamp.stages else None
        view = View(
            camera=stamp.camera,
            up=stamp.up,
            reason=stamp.reason,
            time=stamp.time,
            size=stamp.scope.size,
            tracks=tracks,
            extent=self._extent,
            counts=stamp.counts,
            stages=stamp.stages,
            delay=delay,
            bad_messages=stamp.bad_messages,
            failing=stamp.failing,
            orientation=stamp.scope.orientation,
        )
        self.latest[stamp.camera] = view
        self._publish(view_topic(stamp.camera), view)
        if stamp.preview:
            self._publish(picture_topic(stamp.camera), msgspec.structs.replace(view, picture=stamp.preview))
        if stamp.preview and self._draw and not self._failure:
            from facecase_services.match.film import Film

            try:
                if stamp.camera not in self._films:
                    self._films[stamp.camera] = Film(Path(self._draw), stamp.camera)
                self._films[stamp.camera].add(view, stamp.preview, stamp.media_time)
            except Unavailable as error:
                log.error("%s. Recognition goes on without --draw", error)
                self._failure = error

    def close(self) -> None:
        if self._failure:
            raise self._failure
        for film in self._films.values():
            film.close()

    def _publish(self, topic: bytes, view: View) -> None:
        self._socket.send_multipart([topic, framing.pack(view)])
