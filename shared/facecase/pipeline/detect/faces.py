"""Finds one camera's faces in each sample, searching no more often and no more finely than it has to."""

import math

import numpy as np
from msgspec.structs import replace

from facecase.events import Box
from facecase.tracking import regions
from facecase.tracking.people import head
from facecase.tracking.scope import Scope
from facecase.tracking.tracker import Track, TrackedDetection, Tracker
from facecase.vision.boxes import area, common, holds
from facecase.vision.detector import Detector
from facecase.vision.face import Detection
from facecase.vision.picture import Picture
from facecase.vision.yunet import strongest

_FINELY_EVERY = 0.45
_OCCUPIED_EVERY = 0.27
"""Seconds between searches where someone is followed already. A face that shows for half a second is still in one."""
_PIXELS_WITHOUT_TRACK, _PIXELS_WITH_TRACK = 40_000, 12_000
"""How many pixels a region is searched at between fine searches."""
_CROWD, _LARGER_IN_A_CROWD = 3, 1.4
"""Among so many faces, the very smallest are left to the fine searches."""
_COVERED = 0.6
_MOST_FACES = 200


class FaceFinder:
    """A region is searched in every sample, unless it shows only settled faces, or a body without one.

    Those are searched less often. In between, a face is moved to where its picture has gone, which takes no network.
    """

    def __init__(self, detector: Detector) -> None:
        self._detector, self._tracker = detector, Tracker()
        self._searched_finely = -math.inf
        self._searches: list[tuple[float, Box]] = []

    @property
    def tracks(self) -> list[Track]:
        return self._tracker.tracks

    def update(
        self, pictures: list[Picture], settled: set[Track], bodies: list[Box], scope: Scope, time: float
    ) -> dict[Track, Picture]:
        """Returns the tracks whose face was found, each with its region. `bodies` are those that are followed."""
        finely = time - self._searched_finely >= _FINELY_EVERY
        if pictures and finely:
            self._searched_finely = time
        self._searches = [(then, box) for then, box in self._searches if time - then < _OCCUPIED_EVERY]
        found = []
        for region in pictures:
            tracks = [track for track in self.tracks if common(track.latest.detection.pixel_box, region.box)]
            present = [track for track in tracks if track.missed is None or time - track.missed < _OCCUPIED_EVERY]
            can_wait = not finely and settled.issuperset(present) and self._can_wait(region.box, tracks, bodies)
            faces = _followed(region, tracks, scope, time) if can_wait else None
            if faces is None:
                faces = self._search(region, tracks, scope, finely)
                self._searches.append((time, region.box))
            found += [(region, face) for face in faces if common(face.pixel_box, region.box)]
        del found[_MOST_FACES:]

        def patch_at(box: Box) -> np.ndarray | None:
            return next((regions.patch(region, box) for region in pictures if shows(region, box, scope)), None)

        detections = [TrackedDetection(face, regions.patch(region, face.pixel_box)) for region, face in found]
        return dict(zip(self._tracker.update(time, detections, patch_at), (region for region, _ in found), strict=True))

    def _can_wait(self, region: Box, tracks: list[Track], bodies: list[Box]) -> bool:
        """Whether a region shows someone who is followed, and has just been searched or is only their arms or legs."""

        def covered(box: Box) -> bool:
            return area(common(box, region)) >= _COVERED * area(region)

        if any(covered(body) and not common(head(body), region) for body in bodies):
            return True
        occupied = bool(tracks) or any(common(body, region) for body in bodies)
        return occupied and any(covered(box) for _, box in self._searches)

    def _search(self, region: Picture, tracks: list[Track], scope: Scope, finely: bool) -> list[Detection]:
        """A tracked face that the search overlooks gets a closer look of its own."""
        detector = self._detector
        pixels = None if finely else _PIXELS_WITH_TRACK if tracks else _PIXELS_WITHOUT_TRACK
        if not finely and len(tracks) >= _CROWD:
            scope = replace(scope, min_face=scope.least_face * _LARGER_IN_A_CROWD)
        faces = regions.search(region, scope, detector, pixels)
        for last in (track.latest.detection for track in tracks):
            if not any(math.dist(last.centre, face.centre) < last.box[2] for face in faces):
                width = max(detector.least_width, 0.75 * detector.best_width)
                if (again := regions.find_again(region, last, detector, width)) and scope.includes(*again.centre):
                    faces = strongest([*faces, again])
        return faces


def shows(region: Picture, box: Box, scope: Scope) -> bool:
    """Whether a region holds all of a box that lies within the frame."""
    return holds(region.box, common(box, (0, 0, *scope.size)) or box)


def _followed(region: Picture, tracks: list[Track], scope: Scope, time: float) -> list[Detection] | None:
    """Where the faces that showed in the last sample are now. None unless that is plain for all of them."""
    faces = []
    for track in tracks:
        if track.missed is None:
            face = regions.follow(region, track.latest, track.shift(time))
            if face is None or not scope.includes(*face.centre):
                return None
            faces.append(face)
    return faces
