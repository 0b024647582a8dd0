"""One person's stay in view: whether a track still shows the same face, and who that is."""

from dataclasses import dataclass, field
from typing import Protocol

from msgspec.structs import replace

from facecase.events import Decision, new_id
from facecase.methods import Description, Retrieval
from facecase.pipeline.match.evidence import Evidence, MatchedLook
from facecase.pipeline.wire import TrackState

_DECIDE_WITHIN = 0.65
_NARROWLY = 1.1
_BENEFIT_OF_THE_DOUBT = 1.4
"""A name, once given, stands until its evidence falls this many times below the threshold."""
_MOST_LOOKS_IN_DOUBT = 10
_PAUSE_IN_DOUBT = 0.4
"""Seconds. Looks in quick succession show much the same, and settle no doubt."""
_SAME_FACE = 2.5
"""The strength from which a look is taken to show the face that the track showed before."""
_NAME_WITHOUT_PROOF = 2.0
"""Seconds for which a name outlives looks that are too poor to judge, and nothing like its person."""
_SURELY_A_FACE = 0.8


class Judge(Protocol):
    def search(self, description: Description) -> Retrieval: ...
    def decide(self, retrieval: Retrieval) -> Decision: ...
    def likeness(self, probe: Description, other: Description) -> float:
        """The strength with which two faces match each other."""


@dataclass(eq=False)
class Visit:
    """`state` and `time` are of the last frame known to show this face, and `began` is a media time."""

    judge: Judge
    state: TrackState
    time: float
    began: float
    track: str = field(default_factory=new_id)
    evidence: Evidence = field(default_factory=Evidence)
    decision: Decision | None = None
    unlike: list[MatchedLook] = field(default_factory=list)
    """The latest looks, where none of them is like this face. The track may have passed to someone else."""
    barred: set[str] = field(default_factory=set)
    """People who were seen elsewhere in the same frame, and more surely."""
    look_count: int = 0
    borderline: bool = False

    def see(self, look: MatchedLook) -> None:
        self.look_count += 1
        if self._is_same_face(look):
            self.unlike.clear()
            self.evidence.add(look)
        else:
            self.unlike.append(look)

    def has_passed_on(self, media_time: float) -> bool:
        if sum(not look.reason for look in self.unlike) >= 2:
            return True
        return len(self.unlike) >= 2 and media_time - self.unlike[0].media_time > _NAME_WITHOUT_PROOF

    def successor(self, state: TrackState, time: float) -> "Visit":
        """The visit of whoever the unlike looks show."""
        visit = Visit(self.judge, state, time, self.unlike[0].media_time)
        for look in self.unlike:
            visit.see(look)
        return visit

    def is_curious(self) -> bool:
        """Whether another look would help to settle something."""
        if self.decision is None or self.unlike or self.evidence.hidden_parts_differ():
            return True
        paused = self.state.seen - self.evidence.looks[-1].media_time >= _PAUSE_IN_DOUBT
        nearly_named = self.borderline and not self.decision.person_id
        return self.look_count < _MOST_LOOKS_IN_DOUBT and ((nearly_named and paused) or len(self.evidence.usable) == 1)

    def decide(self, media_time: float) -> None:
        """It waits for a second look, and a name that barely passes for a third."""
        seen, usable = len(self.evidence.looks), len(self.evidence.usable)
        if seen < 2 or (self.decision and usable == 1):
            return
        decision = self._verdict()
        plain = usable >= 3 or (usable == 2 and not (decision.person_id and self.borderline))
        if plain or self.decision or media_time - self.began >= _DECIDE_WITHIN:
            self.decision = decision

    def conclude(self) -> None:
        """Decides on what there is. A lone look may be no face at all."""
        if len(self.evidence.looks) >= 2 or any(look.face.confidence >= _SURELY_A_FACE for look in self.evidence.looks):
            self.decision = self._verdict()

    def reconsider(self) -> None:
        for look in [*self.evidence.looks, *self.unlike]:
            look.retrieval = self.judge.search(look.description)
        if self.decision:
            self.decision = self._verdict()

    def bar(self, person: str) -> None:
        self.barred.add(person)
        self.decision = self._verdict()

    def _is_same_face(self, look: MatchedLook) -> bool:
        """A poor look proves little, so it is doubted only where a name is at stake."""
        person = self.decision and self.decision.person_id
        if not self.decision or not self.evidence.usable or (look.reason and not person):
            return True
        if person and look.strength(person) >= _SAME_FACE + 1:
            return True
        earlier = self.evidence.best, self.evidence.usable[-1]
        return any(self.judge.likeness(look.description, each.description) >= _SAME_FACE for each in earlier)

    def _verdict(self) -> Decision:
        retrieval = self.evidence.combined()
        decision = self.judge.decide(retrieval)
        factor = 1 / _NARROWLY if decision.person_id else _BENEFIT_OF_THE_DOUBT
        hits = [replace(hit, strength=hit.strength * factor) for hit in retrieval.hits]
        otherwise = self.judge.decide(replace(retrieval, hits=hits))
        self.borderline = otherwise.person_id != decision.person_id
        if otherwise.person_id and self.decision and otherwise.person_id == self.decision.person_id:
            decision = replace(otherwise, score=decision.score, candidates=decision.candidates)
        if decision.person_id in self.barred:
            decision = decision.unnamed()
        return decision
