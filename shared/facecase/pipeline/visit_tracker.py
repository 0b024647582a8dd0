"""Events from frames that a program has got by itself. See docs/python.md."""

import contextlib
import math
import time as clock
from datetime import datetime
from typing import Self

import numpy as np

from facecase.cases.recogniser import Recogniser
from facecase.errors import Refused, Unavailable
from facecase.events import Event
from facecase.networks import models
from facecase.pipeline.capture.gate import Gate
from facecase.pipeline.detect.stage import DetectStage
from facecase.pipeline.extract import ExtractStage
from facecase.pipeline.inline import InlinePipeline
from facecase.pipeline.match.visits import Visits
from facecase.settings import Settings
from facecase.settings.pipeline import Camera
from facecase.vision.photos import Photo
from facecase.vision.picture import MOST_SIDE, Picture

_REFRESH_EVERY = 0.5
_UNIX_TIMES_FROM = 1e9
"""A time past September 2001 is taken as Unix time. A smaller one counts from some start of the caller's own."""


class VisitTracker:
    """Follows the people in one camera's frames, in the caller's thread. It stores and publishes nothing."""

    def __init__(self, settings: Settings, recogniser: Recogniser, visits: Visits) -> None:
        models.fetch_optional(settings)
        gate = Gate(settings.cameras.get(visits.camera) or Camera(visits.camera))
        self._pipeline = InlinePipeline(gate, DetectStage(settings), ExtractStage(settings), visits)
        self._recogniser, self._visits = recogniser, visits
        self._version, self._refreshed = recogniser.version, clock.monotonic()
        self._first: float | None = None
        self._latest = -math.inf
        self._unix_offset = 0.0
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def feed(self, frame: np.ndarray, time: float | datetime | None = None) -> list[Event]:
        """Takes the next frame, (height, width, 3) uint8 BGR, and returns the events that it causes.

        `time` is when it was taken: seconds, Unix time or a datetime, and by default now. Frames that come faster than
        they are needed cost almost nothing. Raises `Refused` for a frame or a time that cannot be right.
        """
        seconds = clock.time() if time is None else time.timestamp() if isinstance(time, datetime) else float(time)
        if self._closed:
            raise Refused("this tracker has been closed: make a new one")
        if time is None:
            seconds = max(seconds, self._latest)  # the machine's clock may be set back
        if not max(self._latest, 0) <= seconds < 1e11:
            raise Refused(f"a frame's time must be in seconds, and not before the last frame's: got {time}")
        if not isinstance(frame, np.ndarray):
            raise Refused(f"a frame must be a NumPy array, not {type(frame).__name__}")
        if Photo(frame).side > MOST_SIDE:
            raise Refused(f"a frame has at most {MOST_SIDE} pixels a side")
        if self._first is None:
            is_unix = seconds > _UNIX_TIMES_FROM
            self._first, self._unix_offset = (seconds, 0.0) if is_unix else (0.0, clock.time() - seconds)
        self._latest = seconds
        if not self._pipeline.is_due(media_time := seconds - self._first):
            return []
        news = self._visits.reconsider() if self._base_has_changed() else []
        news += self._pipeline.feed(Picture.of(frame), media_time, seconds + self._unix_offset)
        return [each.event for each in news]

    def close(self) -> list[Event]:
        """Ends the visits that are still in view, and returns their events."""
        was_open, self._closed = not self._closed and self._first is not None, True
        news = self._pipeline.close(self._latest + self._unix_offset, "stopped") if was_open else []
        return [each.event for each in news]

    def _base_has_changed(self) -> bool:
        if clock.monotonic() - self._refreshed > _REFRESH_EVERY:
            with contextlib.suppress(Unavailable):  # as in a run, recognition goes on from memory
                self._recogniser.refresh()
            self._refreshed = clock.monotonic()
        before, self._version = self._version, self._recogniser.version
        return before != self._version
