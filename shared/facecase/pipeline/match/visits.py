"""Match's logic for one camera: turn frames into visits, and their decisions into events."""

from dataclasses import dataclass
from typing import Any

from msgspec.structs import asdict, replace

from facecase.events import CameraEvent, Event, IdentityEvent, LeftEvent, new_id, timestamp
from facecase.pipeline.match.evidence import MatchedLook
from facecase.pipeline.match.visit import Judge, Visit
from facecase.pipeline.views import TrackView
from facecase.pipeline.wire import Stamp, TrackedFrame, TrackState


@dataclass(frozen=True)
class Announcement:
    """An event, and its track's best look where that should be kept."""

    event: Event
    look: MatchedLook | None = None


class Visits:
    """One of `detect`'s tracks may hold several visits in turn. Events call each visit a track of its own."""

    def __init__(self, camera: str, judge: Judge) -> None:
        self.camera = camera
        self._judge = judge
        self._visits: dict[str, Visit] = {}
        self._announced: dict[Visit, tuple[object, MatchedLook]] = {}
        self._up: bool | None = None
        self._seq = 0

    def update(self, tracked: TrackedFrame) -> list[Announcement]:
        stamp = tracked.stamp
        news = self._end(self._visits.keys() - {state.id for state in tracked.tracks})
        news += self._report(stamp.up, stamp.reason, stamp.time)
        for state in tracked.tracks:
            news += self._follow(state, stamp)
        return news + self._announce_changes()

    def reconsider(self) -> list[Announcement]:
        """Judges the faces in view again, after the case base has changed."""
        for visit in self._visits.values():
            visit.reconsider()
        return self._announce_changes()

    def close(self, reason: str, time: float) -> list[Announcement]:
        """Ends all visits, and reports the camera down."""
        return self._end(set(self._visits)) + self._report(False, reason, time)

    def curious(self) -> list[str]:
        return [track for track, visit in self._visits.items() if visit.is_curious()]

    def in_view(self) -> list[TrackView]:
        return [TrackView(each.track, each.state.box, each.state.landmarks, each.decision) for each in self._present()]

    def _present(self) -> list[Visit]:
        return [visit for visit in self._visits.values() if not visit.state.missing and not visit.unlike]

    def _follow(self, state: TrackState, stamp: Stamp) -> list[Announcement]:
        look, state, news = state.look, replace(state, look=None), []
        visit = self._visits.get(state.id) or Visit(self._judge, state, stamp.time, state.began)
        if look and (description := look.description):
            when, found = (stamp.time, stamp.media_time), self._judge.search(description)
            visit.see(MatchedLook(*when, state.box, look.face, look.quality, description, look.reason, found))
        if visit.has_passed_on(stamp.media_time):
            news, visit = self._leave(visit), visit.successor(state, stamp.time)
        if not visit.unlike:
            visit.state, visit.time = state, visit.time if state.missing else stamp.time
        if look or visit.decision is None:
            visit.decide(stamp.media_time)
        self._visits[state.id] = visit
        return news

    def _announce_changes(self) -> list[Announcement]:
        self._one_face_a_person()
        return [news for visit in self._visits.values() for news in self._announce(visit)]

    def _one_face_a_person(self) -> None:
        decided = [(visit.decision, visit) for visit in self._present() if visit.decision]
        taken = set()
        for decision, visit in sorted(decided, key=lambda each: -each[0].score):
            if decision.person_id and decision.person_id in taken:
                visit.bar(decision.person_id)
            taken.add(decision.person_id)

    def _announce(self, visit: Visit) -> list[Announcement]:
        if (decision := visit.decision) is None:
            return []
        hidden = None if decision.status == "unclear" else decision.occlusion.hidden  # it flickers on a poor face
        gist, last = (decision.status, decision.person_id, hidden), visit.evidence.looks[-1]
        if visit in self._announced and self._announced[visit][0] == gist:
            return []
        self._announced[visit] = gist, visit.evidence.best
        fields = self._heading(last.time) | asdict(decision)
        event = IdentityEvent(**fields, track=visit.track, media_time=round(last.media_time, 3), box=last.box)
        return [Announcement(event, visit.evidence.best)]

    def _end(self, tracks: set[str]) -> list[Announcement]:
        ended = [track for track in self._visits if track in tracks]
        for track in ended:
            self._visits[track].conclude()
        self._one_face_a_person()
        return [news for track in ended for news in self._leave(self._visits.pop(track))]

    def _leave(self, visit: Visit) -> list[Announcement]:
        if visit.decision is None:
            return []
        news, seen, best = self._announce(visit), visit.state.seen, visit.evidence.best
        fields = self._heading(visit.time) | asdict(visit.decision)
        duration = round(max(0.0, seen - visit.began), 3)
        event = LeftEvent(
            **fields, track=visit.track, media_time=round(seen, 3), box=visit.state.box, duration=duration
        )
        return [*news, Announcement(event, None if best is self._announced.pop(visit)[1] else best)]

    def _report(self, up: bool, reason: str | None, time: float) -> list[Announcement]:
        if up == self._up:
            return []
        self._up = up
        return [Announcement(CameraEvent(**self._heading(time), up=up, reason=reason))]

    def _heading(self, time: float) -> dict[str, Any]:
        self._seq += 1
        return {"id": new_id(), "seq": self._seq, "time": timestamp(time), "camera": self.camera}
