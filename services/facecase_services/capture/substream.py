"""Watches a camera's small substream for motion, so that its main stream is decoded only when something moves."""

import logging
import math
import threading
import time
from contextlib import closing

from msgspec.structs import replace

from facecase.pipeline.capture.gate import INTERVAL, Gate
from facecase.pipeline.views import FrameCounts
from facecase.settings.pipeline import Camera
from facecase.tracking.motion import Motion
from facecase.tracking.scope import Scope
from facecase_services.capture.failures import CameraDown, PasswordRefused, retry_delay
from facecase_services.capture.feed import Feed

log = logging.getLogger(__name__)

_SETTLING = 1.5
"""The two streams may be this many seconds apart."""


class Substream:
    """Lasts as long as one connection to the main stream, whose `gate` says which way up the zones lie."""

    def __init__(self, name: str, camera: Camera, gate: Gate) -> None:
        self._gate, self._closed = gate, threading.Event()
        self._moved = self._seen = -math.inf
        small = replace(camera, url=camera.substream or "", substream=None, hardware=None)
        threading.Thread(target=self._watch, args=(name, small), daemon=True).start()

    def is_still(self) -> bool:
        """False too while the substream is down, which leaves the main stream to find motion itself."""
        now = time.monotonic()
        return now - self._seen < 0.5 and now - self._moved > _SETTLING

    def close(self) -> None:
        self._closed.set()

    def _watch(self, name: str, small: Camera) -> None:
        reported, refusals = -math.inf, 0
        while not self._closed.is_set():
            try:
                with closing(Feed(small, FrameCounts())) as feed:
                    self._follow(feed)
            except CameraDown as error:
                if reported == -math.inf or reported < self._seen:
                    log.warning("camera %s: substream: %s. Decoding the main stream meanwhile", name, error)
                    reported = time.monotonic()
                refusals = refusals + 1 if isinstance(error, PasswordRefused) else 0
                self._closed.wait(max(15, retry_delay(0, refusals)))

    def _follow(self, feed: Feed) -> None:
        motion = None
        while not self._closed.is_set():
            if not (arrival := feed.next(1)):
                continue
            for moment in arrival.decoder.feed(arrival.packet, arrival.time, needed=True, resting=False):
                if arrival.time - self._seen < INTERVAL / 2:
                    continue
                picture = arrival.decoder.picture(moment.frame).oriented(self._gate.scope.orientation.rotate, 1)
                if motion is None or motion.scope.size != picture.box[2:]:
                    motion = Motion(Scope(picture.box[2:], feed.camera.zones, min_face=max(picture.box) / 40))
                if motion.changes(picture.y):
                    self._moved = arrival.time
                self._seen = arrival.time
