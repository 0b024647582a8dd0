"""Notices from a camera's faces that its picture is sideways, upside down or squeezed.

The detector is surest of a face that is upright and has its usual shape, and it misses most others. So what moves is
now and then searched in each orientation that the camera may have, and a face votes for the one that suits it best.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from facecase.tracking.scope import Scope
from facecase.vision.boxes import grown
from facecase.vision.detector import Detector
from facecase.vision.face import Detection, Face
from facecase.vision.orientation import Orientation
from facecase.vision.picture import Picture
from facecase.vision.quality import turn

_VOTES = 3
"""So many votes in a row change the orientation, and one more for each vote that the present one has had."""
_SETTLED, _MOST_CREDIT = 6, 10
_LEAST_CONFIDENCE, _LEAST_LEAD = 0.8, 0.04
_MOST_TURN = 0.35
"""A face in profile is narrow, and so looks squeezed."""
_USUAL_SHAPE, _SHAPE_WEIGHT = 0.78, 0.2
_LEAST_STEP = 0.04
"""A face must move this share of its size between votes, so that a picture on the wall has only one."""
_SHORTEST_PAUSE, _LONGEST_PAUSE, _SLOWING = 0.12, 4.0, 1.25
_DOUBT_LASTS = 0.5
_SEARCH_PIXELS, _COMPARED_SIDE = 60_000, 128


@dataclass(frozen=True, slots=True)
class _Vote:
    """`centre` and `size` are the face's, in the pixels of the frame as it is now."""

    orientation: Orientation
    confidence: float
    centre: tuple[float, float]
    size: float


class OrientationCheck:
    """For one camera, while its frames keep their orientation. `wanted` is set once another has proved right."""

    def __init__(self, detector: Detector) -> None:
        self.wanted: Orientation | None = None
        self._detector = detector
        self._credit = 0
        self._against: list[_Vote] = []
        self._pause = _SHORTEST_PAUSE
        self._checked = self._doubted = -math.inf

    def update(self, regions: list[Picture], scope: Scope, time: float) -> None:
        """A camera that is left as it is stops being checked. One that was corrected never does."""
        settled = self._credit >= _SETTLED and scope.orientations[:1] == [scope.orientation]
        if settled or len(scope.orientations) < 2 or not regions or time - self._checked < self._pause:
            return
        self._checked = time
        votes = self._votes(max(regions, key=lambda region: region.y.size), scope)
        vote = max(votes, key=lambda each: each.confidence, default=None) if self._against else next(votes, None)
        self._pause = min(self._pause * _SLOWING, _LONGEST_PAUSE)
        if vote is None:
            return
        if vote.orientation == scope.orientation:
            self._credit, self._against = min(self._credit + 1, _MOST_CREDIT), []
            return
        self._pause = min(self._pause, _DOUBT_LASTS)
        agreeing = [each for each in self._against if each.orientation == vote.orientation]
        if all(math.dist(vote.centre, each.centre) > _LEAST_STEP * vote.size for each in agreeing):
            self._against, self._pause, self._doubted = [*agreeing, vote], _SHORTEST_PAUSE, time
            if len(self._against) >= _VOTES + self._credit:
                self.wanted = vote.orientation

    def doubts(self, time: float) -> bool:
        """Whether the picture is likely to be corrected in a moment. Until then, a colleague would seem a stranger."""
        return self.wanted is not None or (not self._credit and time - self._doubted < _DOUBT_LASTS)

    def _votes(self, region: Picture, scope: Scope) -> Iterator[_Vote]:
        """The vote of the surest face that each orientation shows, beginning with the present one."""
        scale = min(1.0, max(math.sqrt(_SEARCH_PIXELS / region.y.size), self._detector.least_width / scope.least_face))
        small = region.resized(scale, scale)
        for orientation in sorted(scope.orientations, key=lambda each: each != scope.orientation):
            rotate, stretch = orientation.after(scope.orientation)
            turned = small.oriented(rotate, stretch)
            if faces := self._detector.detect(turned.bgr()):
                face = max(faces, key=lambda each: each.confidence)
                x, y = _turned_back(face.centre[0] / turned.box[2], face.centre[1] / turned.box[3], rotate)
                centre = region.left + x * region.box[2], region.top + y * region.box[3]
                size = max(face.box[2:]) / scale
                if (
                    0 < x < 1
                    and 0 < y < 1
                    and (best := self._best_for(region.part(grown((*centre, 1, 1), size)), scope))
                ):
                    yield _Vote(*best, centre, size)

    def _best_for(self, around: Picture, scope: Scope) -> tuple[Orientation, float] | None:
        """The orientation in which a face is clearly most like a face, if there is one, and its confidence there."""
        scale = max(_COMPARED_SIDE, 3 * self._detector.least_width) / max(around.y.shape)
        around, ranked = around.resized(scale, scale), []
        for orientation in scope.orientations:
            image = around.oriented(*orientation.after(scope.orientation)).bgr()
            if faces := self._detector.detect(image):
                face = max(faces, key=_likeness)
                ranked.append((face, orientation, turn(Face(image, face.landmarks, face.box[2], face.confidence))))
        if not ranked:
            return None
        (face, orientation, turned), *others = sorted(ranked, key=lambda each: -_likeness(each[0]))
        leads = not others or _likeness(face) - _likeness(others[0][0]) >= _LEAST_LEAD
        sure = leads and face.confidence >= _LEAST_CONFIDENCE and turned <= _MOST_TURN
        return (orientation, face.confidence) if sure else None


def _likeness(face: Detection) -> float:
    return face.confidence - _SHAPE_WEIGHT * abs(math.log(face.box[2] / face.box[3] / _USUAL_SHAPE))


def _turned_back(x: float, y: float, rotate: int) -> tuple[float, float]:
    """Where a point lay before its picture was turned. Both are in shares of the picture's sides."""
    for _ in range(rotate // 90):
        x, y = y, 1 - x
    return x, y
