"""Watches a camera's small substream for motion, so that its main stream is decoded only when something moves."""

import logging
import math
import threading
import time

from facecase.pipeline.capture.gate import INTERVAL
from facecase.pipeline.views import FrameCounts
from facecase.settings.pipeline import Camera
from facecase.settings.sources import source
from facecase.tracking.motion import Motion
from facecase.tracking.scope import Scope
from facecase_services.capture.feed import Feed
from facecase_services.capture.source import CameraDown

log = logging.getLogger(__name__)

_SETTLING = 1.5
"""The two streams may be this many seconds apart."""


class Substream:
    def __init__(self, name: str, camera: Camera, stopping: threading.Event) -> None:
        self._moved = self._seen = -math.inf
        threading.Thread(target=self._watch, args=(name, camera, stopping), daemon=True).start()

    def is_still(self) -> bool:
        """False too while the substream is down, which leaves the main stream to find motion itself."""
        now = time.monotonic()
        return now - self._seen < 0.5 and now - self._moved > _SETTLING

    def _watch(self, name: str, camera: Camera, stopping: threading.Event) -> None:
        reported = -math.inf
        while not stopping.is_set():
            feed = Feed(source(camera, substream=True), None, FrameCounts())
            try:
                self._follow(feed, camera, stopping)
            except CameraDown as error:
                if reported == -math.inf or reported < self._seen:
                    log.warning("camera %s: substream: %s. Decoding the main stream meanwhile", name, error)
                    reported = time.monotonic()
                stopping.wait(15)
            finally:
                feed.close()

    def _follow(self, feed: Feed, camera: Camera, stopping: threading.Event) -> None:
        motion = None
        while not stopping.is_set():
            if not (arrival := feed.next(1)):
                continue
            for moment in arrival.decoder.feed(arrival.packet, arrival.time, needed=True, resting=False):
                if arrival.time - self._seen < INTERVAL / 2:
                    continue
                picture = arrival.decoder.picture(moment.frame)
                if motion is None or motion.scope.size != picture.box[2:]:
                    motion = Motion(Scope(picture.box[2:], camera.zones, min_face=max(picture.box) / 40))
                if motion.changes(picture.y):
                    self._moved = arrival.time
                self._seen = arrival.time
