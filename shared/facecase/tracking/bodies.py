"""Follows bodies from one search to the next, by their place and their colours. Time is an argument."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from facecase.events import Box
from facecase.vision.boxes import centre, overlap

_GRACE, _HIDDEN_GRACE = 1.0, 2.5
"""Seconds that a body may be missing: in the open, and behind someone else."""
_FIXTURE, _MOST_GRACE = 30.0, 120.0
"""A body that keeps its place for longer than the first may be a coat on a hook, and is waited for ever longer."""
_BRIEFLY = 0.7
_JUMP = 1.6
"""A box that changes its width or height so much between two searches may be someone else's."""
_TOUCHING, _WALKED = 0.2, 0.5
_SAME_PICTURE, _SEE_THROUGH = 0.9, 0.33
_SAME_CLOTHES, _LIKE_CLOTHES, _OTHER_CLOTHES = 0.75, 0.55, 0.35
"""Bounds on the likeness of two bodies' colours, which runs from 0 to 1."""
_STARTS_A_TRACK, _SURE = 0.6, 0.75
_LEAST_SURE_FINDS = _LEAST_STIRS = 2


@dataclass(frozen=True, slots=True)
class TrackedBody:
    """A body as found. `colours`, `patch` and `grain` have unit length, so the product of two is their likeness.

    `patch` is a tiny picture of the box, and `grain` the fine texture of its middle.
    """

    box: Box
    confidence: float
    colours: np.ndarray
    patch: np.ndarray
    grain: np.ndarray


class BodyTrack:
    def __init__(self, body: TrackedBody, time: float) -> None:
        self.body, self.began, self.seen = body, time, time
        self.missed: float | None = None
        self.doubted = -math.inf
        """When it may last have passed to someone else."""
        self.steady = False
        """It was found where it had been."""
        self.grew = -math.inf
        """When it last came nearer to the camera."""
        self._colours = body.colours
        self._velocity = 0.0, 0.0
        self._placed, self._first, self._greatest = time, body.box, body.box
        self.in_company = False
        """It touches another body."""
        self._changed = False
        self._solidity = 0
        self._sure_finds, self._stirs = int(body.confidence >= _SURE), 0

    @property
    def is_person(self) -> bool:
        """A coat can look like a person but does not keep moving, and a shadow does not hide what it falls on."""
        return self._solidity >= 0 and self._sure_finds >= _LEAST_SURE_FINDS and self._stirs >= _LEAST_STIRS

    def expected(self, time: float) -> Box:
        (x, y, width, height), ahead = self.body.box, min(time - self.seen, 0.6)
        return round(x + self._velocity[0] * ahead), round(y + self._velocity[1] * ahead), width, height

    def distance(self, body: TrackedBody, time: float) -> float:
        """Infinite where the body cannot be this one."""
        last, likeness = self.body.box, self.likeness(body.colours)
        apart = min(_apart(self.expected(time), body.box), _apart(last, body.box))
        inside = overlap(last, body.box) > 0.6
        if likeness < _OTHER_CLOTHES and not (inside and self.missed is None):
            return math.inf
        if apart > (1.5 if likeness > _LIKE_CLOTHES else 0.6) and not inside:
            return math.inf
        return apart + abs(math.log(body.box[3] / last[3])) + 2 * (1 - likeness)

    def likeness(self, colours: np.ndarray) -> float:
        return float(self._colours @ colours)

    def follow(self, body: TrackedBody, time: float, place: TrackedBody | None) -> None:
        """`place` is how its last box looks now."""
        last, waited = self.body, max(time - self.seen, 0.05)
        (x, y), (new_x, new_y) = centre(last.box), centre(body.box)
        self._velocity = (new_x - x) / waited, (new_y - y) / waited
        self.steady = _apart(last.box, body.box) < 0.1
        self._changed = place is None or bool(place.patch @ last.patch < _SAME_PICTURE)
        if place and not self.steady:
            self._solidity += -2 if place.grain @ last.grain > _SEE_THROUGH else 1
        self._sure_finds += body.confidence >= _SURE
        if not self.steady and not self.in_company:
            self._placed = time
        if body.box[3] > 1.06 * self._greatest[3] and body.box[2] > self._greatest[2]:
            self.grew, self._greatest = time, body.box
        was_away = self.missed is not None and waited > _BRIEFLY * (1 + self.in_company)
        jumped = any(max(old, new) > _JUMP * min(old, new) for old, new in zip(last.box[2:], body.box[2:], strict=True))
        if was_away or (jumped and self.in_company) or self.likeness(body.colours) < _LIKE_CLOTHES:
            self.doubted = time
        self.body, self.seen, self.missed = body, time, None

    def miss(self, time: float, place: TrackedBody | None) -> None:
        if place and self.seen > self.began and place.patch @ self.body.patch > _SAME_PICTURE:
            self.seen, self.missed, self.steady = time, None, True  # the detector wavers, but nothing has changed
        elif self.missed is None:
            self.missed, self.steady = time, False

    def meet(self, others: list["BodyTrack"], time: float) -> None:
        """Against one other person, it is still itself if its clothes are its own and unlike theirs. In a throng it
        never is for sure."""
        touching = [other for other in others if overlap(self.expected(time), other.expected(time)) > _TOUCHING]
        has_walked = _apart(self._first, self.body.box) > _WALKED
        self._stirs += self._changed and (
            has_walked or not (touching or self.in_company)
        )  # a passer-by changes a coat too
        self.in_company, self._changed = bool(touching), False
        if touching:
            alike = any(other.likeness(self._colours) > _LIKE_CLOTHES for other in touching)
            if alike or len(touching) > 1 or (self.missed is None and self.likeness(self.body.colours) < _SAME_CLOTHES):
                self.doubted = time
        elif self.missed is None:
            mixed = self._colours + self.body.colours
            self._colours = mixed / np.linalg.norm(mixed)

    def is_over(self, time: float) -> bool:
        grace = (_HIDDEN_GRACE if self.in_company else _GRACE) + max(0, self.seen - self._placed - _FIXTURE) / 5
        return self.missed is not None and time - self.missed > min(grace, _MOST_GRACE)


class BodyTracker:
    def __init__(self) -> None:
        self.tracks: list[BodyTrack] = []

    def expire(self, time: float) -> None:
        self.tracks = [track for track in self.tracks if not track.is_over(time)]

    def update(self, time: float, bodies: list[TrackedBody], look_at: Callable[[Box], TrackedBody | None]) -> None:
        """Takes a search that covered all tracks. `look_at` measures any box as if it were a body."""
        pairs = sorted(
            (distance, old, new)
            for old, track in enumerate(self.tracks)
            for new, body in enumerate(bodies)
            if (distance := track.distance(body, time)) < math.inf
        )
        waiting, fresh = dict(enumerate(self.tracks)), dict(enumerate(bodies))
        for _, old, new in pairs:
            if old in waiting and new in fresh:
                track = waiting.pop(old)
                track.follow(fresh.pop(new), time, look_at(track.body.box))
        for track in waiting.values():
            track.miss(time, look_at(track.body.box))
        for body in fresh.values():
            if body.confidence >= _STARTS_A_TRACK and not any(_is_part(body, each, time) for each in self.tracks):
                self.tracks.append(BodyTrack(body, time))
        for track in self.tracks:
            track.meet([other for other in self.tracks if other is not track], time)


def _apart(a: Box, b: Box) -> float:
    """The distance between two boxes' centres, in their width and their height."""
    (ax, ay), (bx, by) = centre(a), centre(b)
    return math.hypot((ax - bx) / max(a[2], b[2]), (ay - by) / max(a[3], b[3]))


def _is_part(body: TrackedBody, track: BodyTrack, time: float) -> bool:
    """The detector now and then finds one person twice, as a whole and as a half."""
    return track.seen == time and overlap(body.box, track.body.box) > 0.8
