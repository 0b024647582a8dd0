"""Runs the photo check on a few of a track's frames, and says what they add up to."""

import math
import statistics

import numpy as np

from facecase.events import Box
from facecase.tracking.tracker import Track
from facecase.vision.boxes import centre, fitted, holds
from facecase.vision.liveness import PHOTO_BELOW, PhotoCheck, can_judge, setting
from facecase.vision.picture import Picture

_KEPT = 3
_PLAINLY_LIVE, _PLAINLY_PHOTO = 0.5, 0.02
_AGAIN_AFTER = 4.0
_PAUSE = 0.3
"""Seconds between checks once there is a verdict. Frames in quick succession show much the same."""


class Liveness:
    """One face track's. `live` is None until the face could be judged."""

    def __init__(self, track: Track, check: PhotoCheck, size: tuple[int, int]) -> None:
        self.live: bool | None = None
        self._track, self._check, self._size = track, check, size
        self._chances: list[float] = []
        self._checked = -math.inf
        self._patch = track.latest.patch
        self._due = False

    def looked(self, time: float) -> None:
        """A look can change the visit's name, so a check that is old, or was of another picture, is redone."""
        track = self._track
        changed = track.returned > self._checked or self._patch @ track.latest.patch < 0.55
        self._due |= bool(changed) or time - self._checked > _AGAIN_AFTER
        if track.returned > self._checked:  # a photo may have taken a person's place, so earlier checks do not count
            self._chances = []

    def shown(self, time: float) -> list[Box]:
        """What the next check needs to see, with room for the face to move."""
        if not self._is_due(time + 0.1):
            return []
        box = setting(self._track.latest.detection, self._size)
        return [fitted(centre(box), 1.4 * box[2], 1.4 * box[3], self._size)]

    def update(self, pictures: list[Picture], time: float) -> None:
        if not self._is_due(time):  # a face that stands still is not detected again, and is checked where it was
            return
        face = self._track.latest.detection
        picture = next((each for each in pictures if holds(each.box, setting(face, self._size))), None)
        if picture is None:
            return

        def pixels(box: Box, scale: float) -> np.ndarray:
            return picture.part(box).bgr(scale)

        chance = self._check.chance_live(face, self._size, pixels)
        self._checked, self._patch, self._due = time, self._track.latest.patch, False
        if chance is not None:
            self._add(chance)

    def _is_due(self, time: float) -> bool:
        rested = self.live is None or not self._chances or time - self._checked >= _PAUSE
        return (
            self._due and rested and self._track.missed is None and can_judge(self._track.latest.detection, self._size)
        )

    def _add(self, chance: float) -> None:
        """One plain frame gives a verdict. A doubtful one, or one that disagrees, calls for the median of three."""
        self._chances = [*self._chances, chance][-_KEPT:]
        if len(self._chances) == _KEPT:
            self.live = statistics.median(self._chances) >= PHOTO_BELOW
        elif self.live is None or (len(self._chances) == 1 and self.live != (chance >= PHOTO_BELOW)):
            is_plain = not _PLAINLY_PHOTO < statistics.fmean(self._chances) < _PLAINLY_LIVE
            self.live = chance >= PHOTO_BELOW if is_plain else None
        self._due = self.live != (chance >= PHOTO_BELOW) or (not self.live and len(self._chances) < _KEPT)
