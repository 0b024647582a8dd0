"""Follows faces from frame to frame. It knows nothing of video or clocks: time is an argument."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from facecase.events import Box
from facecase.vision.boxes import grown
from facecase.vision.face import Detection

_GRACE = 1.0
"""Seconds that a face may be missing."""
_FIXTURE = 10.0
"""A face that keeps its place for more seconds than this may be a poster that people walk past. For every five
seconds more, it may be missing for one second longer."""
_MOST_GRACE = 120.0
_BLINK = 0.1
_SAME_PICTURE = 0.9
_ALIKE = 0.6


@dataclass(frozen=True, slots=True)
class TrackedDetection:
    """A detection, and a tiny picture of it with zero mean and unit length: the product of two is their likeness."""

    detection: Detection
    patch: np.ndarray


@dataclass(eq=False)
class Track:
    latest: TrackedDetection
    began: float
    seen: float
    place: tuple[float, float]
    placed: float
    velocity: tuple[float, float] | None = None
    missed: float | None = None
    returned: float = -math.inf
    """When it was last found again after an absence, in which someone else could have taken its place."""

    def surroundings(self) -> Box:
        """Where to look for it."""
        box = self.latest.detection.box
        return grown(box, box[2] * (0.5 if self.missed is None else 1.0))

    def shift(self, time: float) -> tuple[float, float]:
        """How far it should have moved since it was seen."""
        (dx, dy), ahead = self.velocity or (0, 0), min(time - self.seen, 0.5)
        return dx * ahead, dy * ahead

    def distance(self, detected: TrackedDetection, time: float) -> float:
        """From where it is expected to the detection, in face widths. Infinite where that cannot be this face."""
        last, new = self.latest.detection, detected.detection
        waited = 0.0 if self.missed is None else time - self.missed
        (x, y), (dx, dy) = last.centre, self.shift(time)
        apart = min(math.dist((x + dx, y + dy), new.centre), math.dist((x, y), new.centre) * 1.5)
        growth = abs(math.log(new.box[3] / last.box[3]))
        likeness = float(detected.patch @ self.latest.patch)
        reach = 2.5 if self.velocity is None or likeness > _ALIKE else 1.2
        if apart > reach * last.box[2] or growth > 0.7 or (waited > _GRACE and likeness < _ALIKE):
            return math.inf
        return apart / last.box[2] + growth + (1 - likeness) / 2

    def follow(self, detected: TrackedDetection, time: float) -> None:
        (x, y), (new_x, new_y) = self.latest.detection.centre, detected.detection.centre
        if time > self.seen:
            self.velocity = (new_x - x) / (time - self.seen), (new_y - y) / (time - self.seen)
        if self.missed is not None and time - self.missed > _BLINK:
            self.returned = time
        interrupted = self.missed is not None and self.seen - self.placed < _FIXTURE
        if interrupted or math.dist(self.place, (new_x, new_y)) > detected.detection.box[2] / 5:
            self.place, self.placed = (new_x, new_y), time
        self.latest, self.seen, self.missed = detected, time, None

    def is_over(self, time: float) -> bool:
        grace = min(_GRACE + max(0, self.seen - self.placed - _FIXTURE) / 5, _MOST_GRACE)
        return self.missed is not None and time - self.missed > grace


class Tracker:
    """A track ends only once its place has been looked at in vain, so someone who stands still keeps theirs."""

    def __init__(self) -> None:
        self.tracks: list[Track] = []

    def update(
        self, time: float, detections: list[TrackedDetection], patch_at: Callable[[Box], np.ndarray | None]
    ) -> list[Track]:
        """Returns the track of each detection. `patch_at` gives a box's tiny picture, or None where nobody looked."""
        self.tracks = [track for track in self.tracks if not track.is_over(time)]
        pairs = sorted(
            (distance, old, new)
            for old, track in enumerate(self.tracks)
            for new, detected in enumerate(detections)
            if (distance := track.distance(detected, time)) < math.inf
        )
        patches = [patch_at(track.latest.detection.pixel_box) for track in self.tracks]
        waiting = {old for old, track in enumerate(self.tracks) if patches[old] is not None or track.missed is not None}
        followed: dict[int, Track] = {}
        for _, old, new in pairs:
            if old in waiting and new not in followed:
                waiting.remove(old)
                followed[new] = self.tracks[old]
                followed[new].follow(detections[new], time)

        for old in waiting:
            track, patch = self.tracks[old], patches[old]
            if patch is not None and track.velocity is not None and patch @ track.latest.patch > _SAME_PICTURE:
                track.seen, track.missed = time, None  # the detector wavers, but nothing has changed
            elif track.missed is None:
                track.missed = time

        for new, detected in enumerate(detections):
            if new not in followed:
                followed[new] = Track(detected, time, time, detected.detection.centre, time)
                self.tracks.append(followed[new])
        return [followed[new] for new in range(len(detections))]
