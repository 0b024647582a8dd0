"""Which of a track's faces are worth describing: its first few, then only a different or a better one."""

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
_PAUSE_FOR_BETTER = 0.6
_RECHECK = 5.0
_LEAST_CONFIDENCE = 0.7
_BETTER = 1.25
_CHANGED = 0.55


class Looks:
    """One track's. `curious` says that `match` would like to see it again."""

    def __init__(self, track: Track, detector: Detector, least_width: float) -> None:
        self.count = 0
        self.time = -math.inf
        """When it last had a look."""
        self._track, self._detector, self._least_width = track, detector, least_width
        self._best = 0.0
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

    def take(self, region: Picture, time: float, curious: bool) -> Look | None:
        """A look at the face that the track has just found in `region`, if one is due."""
        spot, young = self._track.spot, self._is_young(time, curious)
        changed = self._patch is not None and (self._track.returned > self.time or self._patch @ spot.patch < _CHANGED)
        owed = curious or changed or self._changed or self.count < _FIRST_LOOKS or time - self.time > _RECHECK
        if time - self._tried < (0 if young else _PAUSE if owed else _PAUSE_FOR_BETTER):
            return None
        if not owed and self._best * _BETTER > min(1.0, spot.detection.box[2] / 80):
            return None
        self._tried, self._changed = time, bool(changed)

        closer = regions.find_again(region, spot.detection, self._detector, self._detector.best_width)
        sure = closer is not None and closer.confidence >= _LEAST_CONFIDENCE
        if not sure and not (owed if self.count else spot.detection.confidence >= _LEAST_CONFIDENCE):
            return None
        face = regions.cut(region, closer or spot.detection)
        quality = assess(face, self._least_width)
        if not owed and quality.value < self._best * _BETTER:
            return None
        look = Look(face, quality.value, quality.reason)
        if not sure:
            look = Look(face, quality.value / 2, quality.reason or "turned away, or barely a face")
        self.count, self.time, self._patch, self._best = self.count + 1, time, spot.patch, max(self._best, look.quality)
        return look

    def _is_young(self, time: float, curious: bool) -> bool:
        return self.count < _FIRST_LOOKS + curious and time - self._track.began < _YOUNG
