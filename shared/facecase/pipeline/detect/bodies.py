"""When and where to search one camera's frames for bodies."""

import math

import cv2
import numpy as np

from facecase.events import Box
from facecase.tracking import regions
from facecase.tracking.bodies import BodyTrack, BodyTracker, TrackedBody
from facecase.tracking.people import PersonTracker, head
from facecase.tracking.scope import Scope
from facecase.vision.bodies import Body, BodyDetector
from facecase.vision.boxes import area, centre, common, enclosing, fitted, grown, holds, merged, overlap
from facecase.vision.picture import Picture

_AT_ONCE, _OFTEN, _USUALLY, _SELDOM = 0.1, 0.27, 0.58, 2.0
"""Seconds between searches, while something moves."""
_LEAST_HEIGHT = 3
"""Of a body, in the narrowest faces that the camera looks for."""
_BINS = 9
_SPREAD = (np.eye(_BINS) + 0.15 * (np.eye(_BINS, k=1) + np.eye(_BINS, k=-1))).astype(np.float32)
"""A colour near the edge of its bin counts in the next one too."""


class BodySearch:
    """It asks to be shown a window around what has moved, and searches that when it comes."""

    def __init__(self, detector: BodyDetector, scope: Scope) -> None:
        self._detector, self._scope = detector, scope
        self._tracker = BodyTracker()
        self._moved: list[Box] = []
        self._searched = -math.inf
        self._asked: Box | None = None

    @property
    def tracks(self) -> list[BodyTrack]:
        return self._tracker.tracks

    def update(self, pictures: list[Picture], moved: list[Box], time: float) -> Picture | None:
        """Returns the window, if it has searched one."""
        self._tracker.expire(time)
        window = self._asked and next(
            (each.part(self._asked) for each in pictures if holds(each.box, self._asked)), None
        )
        if window:
            self._search(window, time)
            self._moved, self._searched, self._asked = [], time, None
        least = _LEAST_HEIGHT * self._scope.least_face
        matters = [box for box in moved if box[3] >= least or any(common(box, each.body.box) for each in self.tracks)]
        self._moved = merged([*self._moved, *matters])
        return window

    def shown(self, people: PersonTracker, time: float) -> list[Box]:
        """The window to search in the next sample, if one is due."""
        self._asked = None
        unsettled = any(track.missed is not None and time - track.missed < _USUALLY for track in self.tracks)
        if people.waiting or (
            (self._moved or unsettled) and time - self._searched >= self._pause(people, time) - _AT_ONCE
        ):
            around = enclosing([*self._moved, *(track.expected(time) for track in self.tracks)])
            side = max(1.3 * max(around[2:]), max(self._scope.size) / 2)
            self._asked = fitted(centre(around), side, side, self._scope.size)
        return [self._asked] if self._asked else []

    def _pause(self, people: PersonTracker, time: float) -> float:
        """A body is searched for often only while it is on the move, and is all that its person is followed by."""
        pauses = []
        for person in people.people:
            if person.shows_face or not (track := person.body):
                pauses.append(_USUALLY)
            elif time - track.began < _OFTEN or (person.face and person.face.seen >= self._searched):
                pauses.append(_AT_ONCE)  # it is new, or its face has just been lost
            else:
                place = grown(track.body.box, self._scope.least_face + track.body.box[2] / 5)
                strays = any(common(box, place) and not holds(place, box) for box in self._moved)
                strays |= any(area(common(box, track.body.box)) > 0.8 * area(track.body.box) for box in self._moved)
                pauses.append(_SELDOM if track.steady and not strays else _OFTEN)
        if any(not any(common(box, track.body.box) for track in self.tracks) for box in self._moved):
            pauses.append(_USUALLY)
        return min(pauses, default=_USUALLY)

    def _search(self, window: Picture, time: float) -> None:
        side = self._detector.side
        image = window.resized(side / window.box[2], side / window.box[3]).bgr()
        bodies = [_measured(window, body) for body in self._detector.detect(image, window.box) if self._counts(body)]
        self._tracker.update(
            time, bodies, lambda box: _measured(window, Body(box, 0)) if overlap(box, window.box) > 0.9 else None
        )

    def _counts(self, body: Body) -> bool:
        tall = body.box[3] >= _LEAST_HEIGHT * self._scope.least_face and body.box[2] >= 8
        return tall and self._scope.includes(*centre(head(body.box)))


def _measured(window: Picture, body: Body) -> TrackedBody:
    x, y, width, height = body.box
    trunk = window.part((x + width // 4, y + height // 6, width // 2, height // 2))
    return TrackedBody(body.box, body.confidence, _colours(trunk), regions.patch(window, body.box), _grain(trunk))


def _grain(trunk: Picture) -> np.ndarray:
    """Whether each pixel is lighter or darker than those around it, which a shadow does not change."""
    luma = cv2.resize(trunk.y, (24, 48)).astype(np.float32)
    signs = np.clip(luma - cv2.blur(luma, (3, 3)), -1, 1).ravel()
    return signs / (np.linalg.norm(signs) + 1e-3)


def _colours(trunk: Picture) -> np.ndarray:
    """The square root of a histogram, so that the product of two is Bhattacharyya's coefficient."""
    planes = [cv2.resize(trunk.y, (16, 24)), *(cv2.resize(each, (16, 24)).clip(84, 171) for each in (trunk.u, trunk.v))]
    counts = cv2.calcHist(planes, [0, 1, 2], None, [_BINS] * 3, [0, 256, 84, 172, 84, 172])
    counts = (_SPREAD @ (_SPREAD @ counts @ _SPREAD).reshape(_BINS, -1)).ravel()
    return np.sqrt(counts / counts.sum())
