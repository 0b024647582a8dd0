"""Which of a track's faces are worth describing: those that could change what is said of it."""

import math

import numpy as np

from facecase.pipeline.wire import Look
from facecase.tracking import regions
from facecase.tracking.tracker import Track
from facecase.vision.detector import Detector
from facecase.vision.picture import Picture
from facecase.vision.quality import assess

_FIRST_LOOKS = 2
_YOUNG = 0.6
"""For so many seconds a new track is looked at in every sample, until it has had its first looks, and one more if
`match` is curious."""
_PAUSE = 0.22
_PAUSE_WHILE_POOR = 1.0
"""Seconds between the looks of a face that has never been fit to name. They only show that someone is there."""
_RECHECK = 5.0
_BETTER, _PAUSE_FOR_BETTER = 1.2, 0.3
_BETTER_ONCE_SETTLED, _PAUSE_ONCE_SETTLED = 2.0, 0.6
"""Once a name is settled, a better look only gives the visit a better picture."""
_LEAST_GAIN = 0.07
"""In quality. That of a small face wavers by less."""
_NEARER, _LARGE = 1.25, 112
"""Until its name is settled, a face is looked at each time it has grown by this much, up to a width in pixels."""
_LEAST_CONFIDENCE = 0.7
_CHANGED = 0.55
_JUMP = 1.4
"""A face that changes its size this much between two samples may be that of someone passing in front."""
_SURELY_TOO_SMALL = 0.85


class Looks:
    """One track's. `curious` says that `match` would like to see it again, and `settled` that its name is sure."""

    def __init__(self, track: Track, detector: Detector, least_width: float) -> None:
        self.count = 0
        self.time = -math.inf
        """When it last had a look."""
        self._track, self._detector, self._least_width = track, detector, least_width
        self._width = math.inf
        """From which the face is measured as coming nearer."""
        self._fit = 0
        """How many looks were fit to name."""
        self._best, self._height = 0.0, track.latest.detection.box[3]
        self._tried = -math.inf
        self._patch: np.ndarray | None = None
        self._changed = False
        """The last look was at a sudden change or a return, which takes a second look to be believed."""

    def is_wanted(self, time: float, curious: bool) -> bool:
        """Whether to look at the track although nothing moves there."""
        track = self._track
        if track.missed is not None:
            return time - track.missed < 0.1
        owed = (
            curious or self._changed or (self.count > 0 and (self.count < _FIRST_LOOKS or track.returned > self._tried))
        )
        return self._is_young(time, False) or (owed and time - max(self._tried, track.seen) > _PAUSE)

    def take(self, region: Picture, time: float, curious: bool, settled: bool = False) -> Look | None:
        """A look at the face that the track has just found in `region`, if one is due."""
        detected, young = self._track.latest, self._is_young(time, curious)
        width, height = detected.detection.box[2:]
        if not 1 / _JUMP < height / self._height < _JUMP:
            self._changed = True
        self._height = height
        changed = self._patch is not None and (
            self._track.returned > self.time or self._patch @ detected.patch < _CHANGED
        )
        nearer = not settled and self._width * _NEARER <= min(width, _LARGE)
        owed = curious or changed or self._changed or nearer or self.count < _FIRST_LOOKS or time - self.time > _RECHECK
        times, pause = (_BETTER_ONCE_SETTLED, _PAUSE_ONCE_SETTLED) if settled else (_BETTER, _PAUSE_FOR_BETTER)
        better = max(self._best * times, self._best + _LEAST_GAIN) if self._fit else 0.0
        spares_poor = not self._fit and time - self.time < _PAUSE_WHILE_POOR
        if time - self._tried < (0 if young else _PAUSE if owed else pause):
            return None
        if (not owed and better > min(1.0, width / 80)) or (
            spares_poor and width < self._least_width * _SURELY_TOO_SMALL
        ):
            return None
        self._tried, self._changed = time, bool(changed)

        closer = regions.find_again(region, detected.detection, self._detector, self._detector.best_width)
        sure = closer is not None and closer.confidence >= _LEAST_CONFIDENCE
        if not sure and not (owed if self.count else detected.detection.confidence >= _LEAST_CONFIDENCE):
            return None
        face = regions.cut(region, closer or detected.detection)
        quality = assess(face, self._least_width)
        look = Look(face, quality.value, quality.reason)
        if not sure:
            look = Look(face, quality.value / 2, quality.reason or "turned away, or barely a face")
        if (look.reason and (spares_poor or not owed)) or (not owed and look.quality < better):
            return None
        self.count, self.time, self._patch = self.count + 1, time, detected.patch
        if nearer or not look.reason:
            self._width = width
        if not look.reason:
            self._fit, self._best = self._fit + 1, max(self._best, look.quality)
        return look

    def _is_young(self, time: float, curious: bool) -> bool:
        return self._fit < _FIRST_LOOKS + curious and time - self._track.began < _YOUNG
