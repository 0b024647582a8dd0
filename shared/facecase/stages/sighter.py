"""Detect's logic for one camera: find the faces in a frame, follow them, and pick the few that are worth describing."""

import math
from dataclasses import dataclass

import numpy as np

from facecase.events import Box
from facecase.picture import Picture
from facecase.stages.gate import INTERVAL
from facecase.vision import quality, regions
from facecase.vision.boxes import common, grown, holds
from facecase.vision.detector import Detector
from facecase.vision.tracker import Spot, Track, Tracker
from facecase.vision.yunet import strongest
from facecase.wire import Frame, Look, Sighting, TrackState, Wishes

FIRST_LOOKS = 3

_WHOLE_FRAME_EVERY = 10.0
_PIXELS, _FINE_PIXELS, _FINELY_EVERY = 40_000, 130_000, 0.3
"""How many pixels a region is searched at: usually, and at the given interval."""
_MOST_LOOKS_A_FRAME = 8
_MOST_FACES = 200
_LEAST_CONFIDENCE = 0.7
_YOUNG = 0.6
_BETTER = 1.25
_CHANGED = 0.55
_RECHECK = 5.0


@dataclass
class _Looks:
    """What has been described of a track. `tried` is when it was last weighed for a look, and `time` last given one."""

    count: int = 0
    best: float = 0.0
    time: float = -math.inf
    tried: float = -math.inf
    patch: np.ndarray | None = None
    changed: bool = False
    """The last look was at a sudden change, which takes a second look to be believed."""


class Sighter:
    def __init__(self, detector: Detector, least_width: float) -> None:
        self._detector = detector
        self._least_width = least_width
        self._tracker = Tracker()
        self._looks: dict[str, _Looks] = {}
        self._whole_frame_seen = self._searched_finely = -math.inf

    def update(self, frame: Frame, curious: list[str]) -> tuple[Sighting, Wishes]:
        """`curious` holds the tracks that `match` would like to see again."""
        time, whole = frame.stamp.media_time, (0, 0, *frame.stamp.scope.size)
        found = [(region, spot) for region in frame.regions for spot in self._spots(region, frame)][:_MOST_FACES]
        if frame.regions and time - self._searched_finely >= _FINELY_EVERY:
            self._searched_finely = time

        def shows(region: Picture, box: Box) -> bool:
            return holds(region.box, common(box, whole) or box)

        def patch_at(box: Box) -> np.ndarray | None:
            return next((regions.patch(region, box) for region in frame.regions if shows(region, box)), None)

        seen = zip(self._tracker.update(time, [spot for _, spot in found], patch_at), found, strict=True)
        tracks = self._tracker.tracks
        self._looks = {track.id: self._looks.get(track.id) or _Looks() for track in tracks}

        looks: dict[str, Look] = {}
        for track, (region, spot) in sorted(seen, key=lambda pair: self._looks[pair[0].id].time):
            box = spot.detection.box
            if len(looks) < _MOST_LOOKS_A_FRAME and shows(region, grown(box, box[2] * 0.15)):
                looks |= self._look(track, region, time, track.id in curious)

        if any(region.box == whole for region in frame.regions):
            self._whole_frame_seen = time
        wanted = [track.surroundings() for track in tracks if self._is_wanted(track, time, track.id in curious)]
        if time - self._whole_frame_seen > _WHOLE_FRAME_EVERY:
            wanted = [whole]
        states = [_state(track, looks.get(track.id), time) for track in tracks if self._looks[track.id].count]
        wishes = Wishes(wanted=wanted, followed=[track.surroundings() for track in tracks])
        return Sighting(frame.stamp, states), wishes

    def _spots(self, region: Picture, frame: Frame) -> list[Spot]:
        """A tracked face that the search overlooks gets a closer look of its own."""
        finely = frame.stamp.media_time - self._searched_finely >= _FINELY_EVERY
        faces = regions.search(region, frame.stamp.scope, self._detector, _FINE_PIXELS if finely else _PIXELS)
        for track in self._tracker.tracks:
            last = track.spot.detection
            if not self._looks[track.id].count or not common(last.pixel_box, region.box):
                continue
            if not any(math.dist(last.centre, face.centre) < last.box[2] for face in faces):
                again = regions.find_again(region, last, self._detector)
                if again and frame.stamp.scope.includes(*again.centre):
                    faces = strongest([*faces, again])
        return [
            Spot(face, regions.patch(region, face.pixel_box)) for face in faces if common(face.pixel_box, region.box)
        ]

    def _is_wanted(self, track: Track, time: float, curious: bool) -> bool:
        """Whether to look at a track although nothing moves there."""
        looks = self._looks[track.id]
        if track.missed is not None:
            return time - track.missed < 0.1
        if looks.count < FIRST_LOOKS and (looks.count or time - track.began < _YOUNG):
            return time - track.began < _YOUNG or time - max(looks.tried, track.seen) > 0.5
        return (curious or looks.changed) and time - max(looks.tried, track.seen) > 0.3

    def _look(self, track: Track, region: Picture, time: float, curious: bool) -> dict[str, Look]:
        """A settled track is described again only if it looks different or better, and now and then to be sure."""
        looks, spot = self._looks[track.id], track.spot
        young = looks.count < FIRST_LOOKS and (looks.count > 0 or time - track.began < _YOUNG)
        if not young and time - looks.tried < 0.3:
            return {}
        changed = looks.patch is not None and bool(looks.patch @ spot.patch < _CHANGED)
        due = young or curious or changed or looks.changed or time - looks.time > _RECHECK
        if not due and looks.best * _BETTER > min(1.0, spot.detection.box[2] / 80):
            return {}
        looks.tried, looks.changed = time, changed
        closer = regions.find_again(region, spot.detection, self._detector)
        sure = closer is not None and closer.confidence >= _LEAST_CONFIDENCE
        if not sure and (
            looks.count >= FIRST_LOOKS or (not looks.count and spot.detection.confidence < _LEAST_CONFIDENCE)
        ):
            return {}
        face = regions.cut(region, closer or spot.detection)
        judged = quality.assess(face, self._least_width)
        if not sure:
            judged = quality.Quality(judged.value / 2, judged.reason or "turned away, or barely a face")
        if not due and judged.value < looks.best * _BETTER:
            return {}
        looks.count, looks.time, looks.patch = looks.count + 1, time, spot.patch
        looks.best = max(looks.best, judged.value)
        return {track.id: Look(face, judged.value, judged.reason)}


def _state(track: Track, look: Look | None, time: float) -> TrackState:
    """A face counts as seen until its place changes, however long ago it was last detected."""
    face, missing = track.spot.detection, track.missed is not None
    seen = time if track.missed is None else max(track.seen, track.missed - INTERVAL)
    return TrackState(track.id, face.pixel_box, face.landmarks.tolist(), track.began, seen, missing, look)
