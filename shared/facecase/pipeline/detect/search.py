"""Detect's logic for one camera: find the people in a frame, follow them, and say what is new."""

import math
from collections.abc import Collection

from facecase.pipeline.detect.bodies import BodySearch
from facecase.pipeline.detect.faces import FaceFinder, shows
from facecase.pipeline.detect.liveness import Liveness
from facecase.pipeline.detect.looks import Looks
from facecase.pipeline.detect.reports import TrackReport
from facecase.pipeline.wire import Feedback, Frame, Look, TrackedFrame, TrackState
from facecase.tracking.people import PersonTrack, PersonTracker
from facecase.tracking.tracker import Track
from facecase.vision.boxes import grown
from facecase.vision.detector import Detector
from facecase.vision.liveness import PhotoCheck
from facecase.vision.picture import Picture

_WHOLE_FRAME_AFTER_MOTION, _WHOLE_FRAME_EVERY = 10.0, 60.0
_MOST_LOOKS_A_FRAME = 8


class FaceSearch:
    """Without `bodies`, a person is followed by their face alone. Without `photo_check`, no face is judged."""

    def __init__(
        self,
        detector: Detector,
        least_width: float,
        bodies: BodySearch | None = None,
        photo_check: PhotoCheck | None = None,
    ) -> None:
        self._detector, self._least_width, self._bodies, self._photo_check = detector, least_width, bodies, photo_check
        self._faces, self._people = FaceFinder(detector), PersonTracker()
        self._looks: dict[Track, Looks] = {}
        self._liveness: dict[Track, Liveness] = {}
        self._reports: dict[PersonTrack, TrackReport] = {}
        self._whole_frame_seen = -math.inf
        self._moved_since = False
        self._wants_whole_frame = True
        self._told: TrackedFrame | None = None

    def update(
        self, frame: Frame, curious: list[str], settled: Collection[str] = ()
    ) -> tuple[TrackedFrame | None, Feedback]:
        """The first is None where it would say nothing new. `curious` and `settled` are those of `Feedback`."""
        time, searched = frame.stamp.media_time, frame.searched_regions()
        named = {person.face for person in self._people.people if person.face and person.id in settled}
        found = self._follow_faces(searched, named, frame)
        moved = [] if self._wants_whole_frame else [region.box for region in searched]
        window = self._bodies.update(frame.regions, moved, time) if self._bodies else None
        self._people.update(time, self._faces.tracks, self._bodies.tracks if self._bodies else [], window is not None)
        asked = {person.face for person in self._people.people if person.face and person.id in curious}
        taken = self._take_looks(found, asked, named, frame)
        for track, liveness in self._liveness.items():
            if track in taken:
                liveness.looked(time)
            liveness.update(frame.regions, time)
        tracked = TrackedFrame(frame.stamp, self._states(taken, window, time))
        return self._if_news(tracked, curious), self._feedback(searched, asked, frame)

    def _follow_faces(self, searched: list[Picture], named: set[Track], frame: Frame) -> dict[Track, Picture]:
        """Returns the tracks whose face was found, each with its region."""
        scope = frame.stamp.scope
        bodies = [each.body.box for each in self._bodies.tracks if each.missed is None] if self._bodies else []
        found = self._faces.update(searched, named, bodies, scope, frame.stamp.media_time)
        self._looks = {
            track: self._looks.get(track) or Looks(track, self._detector, self._least_width)
            for track in self._faces.tracks
        }
        if check := self._photo_check:
            self._liveness = {
                track: self._liveness.get(track) or Liveness(track, check, scope.size) for track in self._looks
            }
        return found

    def _take_looks(
        self, found: dict[Track, Picture], asked: set[Track], named: set[Track], frame: Frame
    ) -> dict[Track, Look]:
        """Those who have waited longest come first."""
        taken: dict[Track, Look] = {}
        faces = [person.face for person in self._people.people if person.face and person.face in found]
        for track in sorted(faces, key=lambda track: self._looks[track].time):
            box, region = track.latest.detection.box, found[track]
            has_room = len(taken) < _MOST_LOOKS_A_FRAME and shows(region, grown(box, box[2] * 0.15), frame.stamp.scope)
            if has_room and (
                look := self._looks[track].take(region, frame.stamp.media_time, track in asked, track in named)
            ):
                taken[track] = look
        return taken

    def _states(self, taken: dict[Track, Look], window: Picture | None, time: float) -> list[TrackState]:
        earlier = self._reports
        self._reports = {person: earlier.get(person) or TrackReport(person) for person in self._people.people}
        states = [report.last_state() for person, report in earlier.items() if person not in self._reports]
        for person, report in self._reports.items():
            if window:
                report.picture_from(window, time)
            look, liveness = (taken.get(person.face), self._liveness.get(person.face)) if person.face else (None, None)
            states.append(report.state(look, liveness.live if liveness else None, time))
        return [state for state in states if state]

    def _feedback(self, searched: list[Picture], asked: set[Track], frame: Frame) -> Feedback:
        time, whole = frame.stamp.media_time, (0, 0, *frame.stamp.scope.size)
        self._moved_since |= bool(searched)
        if any(region.box == whole for region in searched):
            self._whole_frame_seen, self._moved_since = time, False
        wanted = [each.surroundings() for each, looks in self._looks.items() if looks.is_wanted(time, each in asked)]
        waited = time - self._whole_frame_seen
        self._wants_whole_frame = waited > (_WHOLE_FRAME_AFTER_MOTION if self._moved_since else _WHOLE_FRAME_EVERY)
        shown = [box for liveness in self._liveness.values() for box in liveness.shown(time)]
        return Feedback(
            wanted=[whole] if self._wants_whole_frame else wanted,
            followed=[track.surroundings() for track in self._looks],
            shown=shown + (self._bodies.shown(self._people, time) if self._bodies else []),
            occupied=any(person.is_known for person in self._people.people),
        )

    def _if_news(self, tracked: TrackedFrame, curious: list[str]) -> TrackedFrame | None:
        """A frame without news is still passed on now and then, and most often while `match` is curious."""
        stamp, tracks = tracked.stamp, tracked.tracks
        if (told := self._told) and not stamp.has_pictures and not any(track.look or track.picture for track in tracks):
            waited = max(stamp.media_time - told.stamp.media_time if tracks else 0, abs(stamp.time - told.stamp.time))
            same = list(map(_gist, tracks)) == list(map(_gist, told.tracks))
            if same and waited < (0.28 if any(each.id in curious for each in tracks) else 0.45 if tracks else 0.9):
                return None
        self._told = tracked
        return tracked


def _gist(state: TrackState) -> tuple[object, ...]:
    return state.id, state.missing, state.live, state.doubted
