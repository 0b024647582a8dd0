"""Match's logic for one camera: turn sightings into decisions, and decisions into events."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from msgspec.structs import asdict, replace

from facecase.events import CameraEvent, Decision, Event, IdentityEvent, LeftEvent, new_id, timestamp
from facecase.methods import Description, Retrieval
from facecase.stages.evidence import Evidence, Glimpse
from facecase.views import TrackView
from facecase.wire import Sighting, Stamp, TrackState

_MOST_LOOKS_IN_DOUBT = 10
_PATIENCE = 0.65
_NARROWLY = 1.1
_BENEFIT_OF_THE_DOUBT = 1.4
"""A name, once given, stands until its evidence falls this many times below the threshold."""


class Judge(Protocol):
    """What `facecase.recogniser.Recogniser` does for this stage."""

    def search(self, description: Description) -> Retrieval: ...
    def decide(self, retrieval: Retrieval) -> Decision: ...


@dataclass(frozen=True)
class Announcement:
    """An event, and its track's best glimpse where that should be kept."""

    event: Event
    glimpse: Glimpse | None = None


@dataclass
class _Visit:
    state: TrackState
    time: float
    evidence: Evidence = field(default_factory=Evidence)
    decision: Decision | None = None
    announced: tuple[object, ...] | None = None
    kept: Glimpse | None = None
    looks: int = 0
    borderline: bool = False
    barred: set[str] = field(default_factory=set)
    """People who were seen elsewhere in the same frame, and more surely."""


class Visits:
    def __init__(self, camera: str, judge: Judge) -> None:
        self.up: bool | None = None
        self._camera = camera
        self._judge = judge
        self._visits: dict[str, _Visit] = {}
        self._seq = 0

    def update(self, sighting: Sighting) -> list[Announcement]:
        stamp = sighting.stamp
        news = self._end(self._visits.keys() - {state.id for state in sighting.tracks})
        news += self._report(stamp.up, stamp.reason, stamp.time)
        for state in sighting.tracks:
            visit = self._visits.setdefault(state.id, _Visit(state, stamp.time))
            visit.state = replace(state, look=None)
            if not state.missing:
                visit.time = stamp.time
            if self._take_look(visit, state, stamp) or visit.decision is None:
                self._decide(visit, stamp.media_time - state.began)
        return news + self._announce_changes()

    def reconsider(self) -> list[Announcement]:
        """Judges the faces in view again, after the case base has changed."""
        for visit in self._visits.values():
            for glimpse in visit.evidence.glimpses:
                glimpse.retrieval = self._judge.search(glimpse.description)
            if visit.decision:
                visit.decision = self._verdict(visit)
        return self._announce_changes()

    def close(self, reason: str, time: float) -> list[Announcement]:
        """Ends all visits, and reports the camera down."""
        return self._end(set(self._visits)) + self._report(False, reason, time)

    def curious(self) -> list[str]:
        """The tracks that another look would help to settle."""
        return [
            track
            for track, visit in self._visits.items()
            if visit.decision is None
            or visit.evidence.doubts(visit.decision.person_id)
            or (visit.looks < _MOST_LOOKS_IN_DOUBT and (visit.borderline or len(visit.evidence.usable) == 1))
        ]

    def in_view(self) -> list[TrackView]:
        return [
            TrackView(track, visit.state.box, visit.state.landmarks, visit.decision)
            for track, visit in self._visits.items()
            if not visit.state.missing
        ]

    def _take_look(self, visit: _Visit, state: TrackState, stamp: Stamp) -> bool:
        if not (look := state.look) or not (description := look.description):
            return False
        visit.looks += 1
        retrieval = self._judge.search(description)
        visit.evidence.add(
            Glimpse(
                stamp.time, stamp.media_time, state.box, look.face, look.quality, description, look.reason, retrieval
            )
        )
        if visit.decision and visit.decision.person_id:
            visit.evidence.forget_if_not(visit.decision.person_id)
        return True

    def _decide(self, visit: _Visit, age: float) -> None:
        """One glimpse decides nothing, as it may be no face at all. A name that barely passes waits for a third."""
        seen, usable = len(visit.evidence.glimpses), len(visit.evidence.usable)
        if seen < 2 or (visit.decision and usable == 1):
            return
        decision = self._verdict(visit)
        plain = usable >= 3 or (usable == 2 and not (decision.person_id and visit.borderline))
        if plain or visit.decision or age >= _PATIENCE:
            visit.decision = decision

    def _verdict(self, visit: _Visit) -> Decision:
        retrieval = visit.evidence.combined()
        decision = self._judge.decide(retrieval)
        factor = 1 / _NARROWLY if decision.person_id else _BENEFIT_OF_THE_DOUBT
        hits = [replace(hit, strength=hit.strength * factor) for hit in retrieval.hits]
        otherwise = self._judge.decide(replace(retrieval, hits=hits))
        visit.borderline = otherwise.person_id != decision.person_id
        if otherwise.person_id and visit.decision and otherwise.person_id == visit.decision.person_id:
            decision = replace(
                decision, status="known", person=otherwise.person, person_id=otherwise.person_id, reason=None
            )
        return _nameless(decision) if decision.person_id in visit.barred else decision

    def _announce_changes(self) -> list[Announcement]:
        self._one_face_a_person()
        return [news for visit in self._visits.values() for news in self._announce(visit)]

    def _one_face_a_person(self) -> None:
        named = [
            (visit.decision, visit.decision.person_id, visit)
            for visit in self._visits.values()
            if visit.decision and visit.decision.person_id and not visit.state.missing
        ]
        taken = set()
        for decision, person, visit in sorted(named, key=lambda each: -each[0].score):
            if person in taken:
                visit.barred.add(person)
                visit.decision = _nameless(decision)
            taken.add(person)

    def _announce(self, visit: _Visit) -> list[Announcement]:
        decision = visit.decision
        if (
            decision is None
            or (gist := (decision.status, decision.person_id, decision.occlusion.hidden)) == visit.announced
        ):
            return []
        visit.announced, visit.kept, last = gist, visit.evidence.best, visit.evidence.glimpses[-1]
        event = IdentityEvent(
            **self._heading(last.time),
            **asdict(decision),
            track=visit.state.id,
            media_time=round(last.media_time, 3),
            box=last.box,
        )
        return [Announcement(event, visit.kept)]

    def _end(self, tracks: set[str]) -> list[Announcement]:
        ended = [visit for track, visit in self._visits.items() if track in tracks]
        for visit in ended:
            if len(visit.evidence.glimpses) >= 2:
                visit.decision = self._verdict(visit)
        if ended:
            self._one_face_a_person()
        news = []
        for visit in ended:
            state = self._visits.pop(visit.state.id).state
            if visit.decision:
                news += self._announce(visit)
                event = LeftEvent(
                    **self._heading(visit.time),
                    **asdict(visit.decision),
                    track=state.id,
                    media_time=round(state.seen, 3),
                    box=state.box,
                    duration=round(state.seen - state.began, 3),
                )
                better = visit.evidence.best is not visit.kept
                news.append(Announcement(event, visit.evidence.best if better else None))
        return news

    def _report(self, up: bool, reason: str | None, time: float) -> list[Announcement]:
        if up == self.up:
            return []
        self.up = up
        return [Announcement(CameraEvent(**self._heading(time), up=up, reason=reason))]

    def _heading(self, time: float) -> dict[str, Any]:
        self._seq += 1
        return {"id": new_id(), "seq": self._seq, "time": timestamp(time), "camera": self._camera}


def _nameless(decision: Decision) -> Decision:
    return replace(decision, status="unknown", person=None, person_id=None)
