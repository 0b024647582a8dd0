"""Match's logic for one camera: turn tracks into visits, and their decisions into events."""

from dataclasses import dataclass
from typing import Any

from msgspec.structs import asdict

from facecase.events import NO_FACE, CameraEvent, Decision, Event, IdentityEvent, LeftEvent, new_id, timestamp
from facecase.pipeline.match import joining, rivals
from facecase.pipeline.match.evidence import MatchedLook
from facecase.pipeline.match.judge import Judge
from facecase.pipeline.match.lessons import Lessons
from facecase.pipeline.match.visit import Visit
from facecase.pipeline.views import TrackView
from facecase.pipeline.wire import Stamp, TrackedFrame, TrackState


@dataclass(frozen=True)
class Announcement:
    """An event, with what should be kept of its visit: the best look, or a JPEG of someone who showed no face."""

    event: Event
    look: MatchedLook | None = None
    picture: bytes | None = None


@dataclass(frozen=True)
class _Said:
    """The gist of a visit's last event, and the look that went with it."""

    gist: tuple[object, ...]
    status: str
    look: MatchedLook | None


class Visits:
    """One of `detect`'s tracks may hold several visits in turn, and a visit may go on in another track. Events call
    each visit a track of its own."""

    def __init__(self, camera: str, judge: Judge, lessons: Lessons) -> None:
        self.camera = camera
        self._judge, self._lessons = judge, lessons
        self._visits: dict[str, Visit] = {}
        self._hidden: list[Visit] = []
        """Visits whose track ended beside someone else, and which may go on."""
        self._vacated: set[str] = set()
        """Tracks whose visit went on in another."""
        self._said: dict[Visit, _Said] = {}
        self._up: bool | None = None
        self._file: str | None = None
        self._seq = 0

    def update(self, tracked: TrackedFrame) -> list[Announcement]:
        stamp, listed = tracked.stamp, {state.id for state in tracked.tracks}
        self._file = stamp.file
        self._vacated &= listed
        self._note_company(tracked.tracks)
        self._hidden += [self._visits.pop(track) for track in list(self._visits) if track not in listed]
        news = self._end_hidden(stamp) + self._report(stamp.up, stamp.reason, stamp.time)
        for state in tracked.tracks:
            self._follow(state, stamp)
        for track in [state.id for state in tracked.tracks if state.look]:
            self._join(track)
        return news + self._end_hidden(stamp) + self._announce_changes()

    def reconsider(self) -> list[Announcement]:
        """Judges the faces in view again, after the case base has changed."""
        for visit in (*self._visits.values(), *self._hidden):
            visit.reconsider()
        return self._announce_changes()

    def close(self, reason: str, time: float) -> list[Announcement]:
        """Ends all visits, and reports the camera down."""
        ended = [*self._hidden, *self._visits.values()]
        self._hidden, self._visits = [], {}
        return self._end(ended) + self._report(False, reason, time)

    def curious(self) -> list[str]:
        return [track for track, visit in self._visits.items() if visit.is_curious()]

    def settled(self) -> list[str]:
        return [track for track, visit in self._visits.items() if visit.is_settled()]

    def in_view(self) -> list[TrackView]:
        return [
            TrackView(each.track, each.state.box, each.state.landmarks, each.decision, each.state.body)
            for each in self._present()
        ]

    def _present(self) -> list[Visit]:
        return [visit for visit in self._visits.values() if not visit.state.missing and not visit.unlike]

    def _follow(self, state: TrackState, stamp: Stamp) -> None:
        if state.id in self._vacated and state.id not in self._visits and not state.look:
            return
        began = stamp.media_time if state.id in self._vacated else state.began
        visit = self._visits.get(state.id) or Visit(self._judge, self._lessons, state, stamp.time, began)
        if (look := state.look) and (description := look.description):
            when, found = (stamp.time, stamp.media_time), self._judge.search(description)
            visit.see(MatchedLook(*when, state.box, look.face, look.quality, description, look.reason, found))
        if visit.has_passed_on(stamp.media_time):
            before, visit = visit, visit.hand_over()
            if before in self._said or len(before.evidence.usable) >= 2:
                self._hidden.append(before)
            else:  # one odd look at the start is nobody's visit
                visit.began = before.began
        visit.follow(state, stamp.time)
        x, y, width, height = visit.state.box
        visit.enter(stamp.scope.zones_at(x + width / 2, y + height / 2))
        visit.decide(stamp.media_time)
        self._visits[state.id] = visit

    def _join(self, track: str) -> None:
        new = self._visits.get(track)
        if new is None or new in self._said or not new.evidence.looks:
            return
        absent = {visit: other for other, visit in self._visits.items() if visit is not new and not visit.shows_face}
        if old := joining.continued(new, [*self._hidden, *absent], self._judge):
            if old in absent:
                del self._visits[absent[old]]
                self._vacated.add(absent[old])
            else:
                self._hidden.remove(old)
            old.resume(new)
            self._visits[track] = old

    def _note_company(self, states: list[TrackState]) -> None:
        """Notes who has gone from view near someone who could be hiding them."""
        shown = {state.id: state.box for state in states if not state.missing}
        for track, visit in self._visits.items():
            if not visit.state.missing:
                near = (joining.could_hide(box, visit.state.box) for box in shown.values())
                visit.is_hidden = track not in shown and any(near)

    def _end_hidden(self, stamp: Stamp) -> list[Announcement]:
        """A name does not wait for the end of a visit that may go on."""
        waiting = [
            visit
            for visit in self._hidden
            if stamp.up and visit.is_hidden and 0 <= stamp.media_time - visit.state.seen <= joining.LONGEST_ABSENCE
        ]
        for visit in waiting:
            if (decision := visit.conclusion()) and decision.person_id:
                visit.conclude()
        ended, self._hidden = [visit for visit in self._hidden if visit not in waiting], waiting
        return self._end(ended)

    def _end(self, ended: list[Visit]) -> list[Announcement]:
        for visit in ended:
            visit.conclude()
        if ended:
            self._compare(ended)
        return [news for visit in ended for news in self._leave(visit)]

    def _announce_changes(self) -> list[Announcement]:
        self._compare([])
        return [news for visit in (*self._hidden, *self._visits.values()) for news in self._announce(visit)]

    def _compare(self, ended: list[Visit]) -> None:
        """Weighs the visits that are in view together against each other, and those that end against them."""
        present, gone = self._present(), [*self._hidden, *ended]
        statuses = {visit: said.status for visit, said in self._said.items()}
        holders = {visit for visit, status in statuses.items() if status == "known"}
        rivals.settle_names(present, [visit for visit in gone if visit not in statuses], holders)
        for visit in (*present, *ended):
            if statuses.get(visit) != "unknown" and (match := visit.match) and match.status == "unknown":
                visit.is_reflection = rivals.is_reflection(visit, (*self._visits.values(), *gone), self._judge)

    def _announce(self, visit: Visit) -> list[Announcement]:
        if (decision := visit.decision) is None:
            return []
        hidden = None if decision.status == "unclear" else decision.occlusion.hidden  # it flickers on a poor face
        gist = (
            decision.status,
            decision.person_id,
            hidden,
            decision.live is False,
            decision.reason == NO_FACE,
            visit.zones,
        )
        if visit in self._said and self._said[visit].gist == gist:
            return []
        look, picture = _to_keep(visit, decision)
        said, self._said[visit] = self._said.get(visit), _Said(gist, decision.status, look)
        time, media_time, box = visit.time, visit.state.seen, visit.state.box
        if decision.person_id and not (said and said.status == "known"):  # a name comes from a look
            last = visit.evidence.looks[-1]
            time, media_time, box = last.time, last.media_time, last.box
        event = IdentityEvent(**self._fields(visit, decision, time), media_time=round(media_time, 3), box=box)
        return [Announcement(event, look, picture)]

    def _leave(self, visit: Visit) -> list[Announcement]:
        if (decision := visit.decision) is None:
            return []
        news, seen, (kept, picture) = self._announce(visit), visit.state.seen, _to_keep(visit, decision)
        event = LeftEvent(
            **self._fields(visit, decision, visit.time),
            media_time=round(seen, 3),
            box=visit.state.box,
            duration=round(max(0.0, seen - visit.began), 3),
        )
        if kept:
            self._lessons.learn(event, kept.description)
        is_new = kept is not self._said.pop(visit).look
        return [*news, Announcement(event, kept if is_new else None, picture)]

    def _report(self, up: bool, reason: str | None, time: float) -> list[Announcement]:
        if up == self._up:
            return []
        self._up = up
        return [Announcement(CameraEvent(**self._heading(time), up=up, reason=reason))]

    def _fields(self, visit: Visit, decision: Decision, time: float) -> dict[str, Any]:
        whereabouts = {"track": visit.track, "body": visit.state.body, "zones": visit.zones}
        return self._heading(time) | asdict(decision) | whereabouts

    def _heading(self, time: float) -> dict[str, Any]:
        self._seq += 1
        return {"id": new_id(), "seq": self._seq, "time": timestamp(time), "camera": self.camera, "file": self._file}


def _to_keep(visit: Visit, decision: Decision) -> tuple[MatchedLook | None, bytes | None]:
    """Someone who showed no face may still have had a stray look taken of them."""
    return (None, visit.picture) if decision.reason == NO_FACE else (visit.kept, None)
