"""Detect's logic for one camera: find the faces in a frame, follow them, and say what is new."""

import math

import numpy as np

from facecase.events import Box
from facecase.pipeline.capture.gate import INTERVAL
from facecase.pipeline.detect.looks import Looks
from facecase.pipeline.wire import Feedback, Frame, Look, TrackedFrame, TrackState
from facecase.tracking import regions
from facecase.tracking.tracker import Track, TrackedDetection, Tracker
from facecase.vision.boxes import common, grown, holds
from facecase.vision.detector import Detector
from facecase.vision.picture import Picture
from facecase.vision.yunet import strongest

_WHOLE_FRAME_AFTER_MOTION, _WHOLE_FRAME_EVERY = 10.0, 60.0
_FINELY_EVERY = 0.45
_PIXELS_WITHOUT_TRACK, _PIXELS_WITH_TRACK = 40_000, 12_000
"""How many pixels a region is searched at between fine searches."""
_MOST_LOOKS_A_FRAME = 8
_MOST_FACES = 200


class FaceSearch:
    def __init__(self, detector: Detector, least_width: float) -> None:
        self._detector = detector
        self._least_width = least_width
        self._tracker = Tracker()
        self._looks: dict[Track, Looks] = {}
        self._whole_frame_seen = self._searched_finely = -math.inf
        self._moved_since = False
        self._told: TrackedFrame | None = None

    def update(self, frame: Frame, curious: list[str]) -> tuple[TrackedFrame | None, Feedback]:
        """There is no tracked where it would say nothing new. `curious` holds the tracks that `match` asks about."""
        time, whole = frame.stamp.media_time, (0, 0, *frame.stamp.scope.size)
        finely = time - self._searched_finely >= _FINELY_EVERY
        if frame.regions and finely:
            self._searched_finely = time
        found = [(region, spot) for region in frame.regions for spot in self._detections(region, frame, finely)]
        del found[_MOST_FACES:]

        def shows(region: Picture, box: Box) -> bool:
            return holds(region.box, common(box, whole) or box)

        def patch_at(box: Box) -> np.ndarray | None:
            return next((regions.patch(region, box) for region in frame.regions if shows(region, box)), None)

        seen = zip(self._tracker.update(time, [spot for _, spot in found], patch_at), found, strict=True)
        self._looks = {
            track: self._looks.get(track) or Looks(track, self._detector, self._least_width)
            for track in self._tracker.tracks
        }
        taken: dict[Track, Look] = {}
        for track, (region, spot) in sorted(seen, key=lambda pair: self._looks[pair[0]].time):
            box = spot.detection.box
            has_room = len(taken) < _MOST_LOOKS_A_FRAME and shows(region, grown(box, box[2] * 0.15))
            if has_room and (look := self._looks[track].take(region, time, track.id in curious)):
                taken[track] = look

        self._moved_since |= bool(frame.regions)
        if any(region.box == whole for region in frame.regions):
            self._whole_frame_seen, self._moved_since = time, False
        wanted = [
            each.surroundings() for each, looks in self._looks.items() if looks.is_wanted(time, each.id in curious)
        ]
        if time - self._whole_frame_seen > (_WHOLE_FRAME_AFTER_MOTION if self._moved_since else _WHOLE_FRAME_EVERY):
            wanted = [whole]
        states = [_state(track, taken.get(track), time) for track, looks in self._looks.items() if looks.count]
        feedback = Feedback(wanted=wanted, followed=[track.surroundings() for track in self._looks])
        return self._if_news(TrackedFrame(frame.stamp, states), curious), feedback

    def _detections(self, region: Picture, frame: Frame, finely: bool) -> list[TrackedDetection]:
        """A tracked face that the search overlooks gets a closer look of its own."""
        scope, detector = frame.stamp.scope, self._detector
        tracked = [track for track in self._looks if common(track.spot.detection.pixel_box, region.box)]
        pixels = None if finely else _PIXELS_WITH_TRACK if tracked else _PIXELS_WITHOUT_TRACK
        faces = regions.search(region, scope, detector, pixels)
        for last in (track.spot.detection for track in tracked):
            if not any(math.dist(last.centre, face.centre) < last.box[2] for face in faces):
                again = regions.find_again(
                    region, last, detector, max(detector.least_width, 0.75 * detector.best_width)
                )
                if again and scope.includes(*again.centre):
                    faces = strongest([*faces, again])
        return [
            TrackedDetection(face, regions.patch(region, face.pixel_box))
            for face in faces
            if common(face.pixel_box, region.box)
        ]

    def _if_news(self, tracked: TrackedFrame, curious: list[str]) -> TrackedFrame | None:
        """Without news, the later stages still hear now and then: most often of a face that is not settled."""
        stamp, tracks = tracked.stamp, tracked.tracks
        if (told := self._told) and not stamp.has_pictures and not any(track.look for track in tracks):
            waited = max(stamp.media_time - told.stamp.media_time if tracks else 0, abs(stamp.time - told.stamp.time))
            same = [(each.id, each.missing) for each in tracks] == [(each.id, each.missing) for each in told.tracks]
            if same and waited < (0.28 if any(each.id in curious for each in tracks) else 0.45 if tracks else 0.9):
                return None
        self._told = tracked
        return tracked


def _state(track: Track, look: Look | None, time: float) -> TrackState:
    """A face counts as seen until its place changes, however long ago it was last detected."""
    face, missing = track.spot.detection, track.missed is not None
    seen = time if track.missed is None else max(track.seen, track.missed - INTERVAL)
    return TrackState(track.id, face.pixel_box, face.landmarks.tolist(), track.began, seen, missing, look)
