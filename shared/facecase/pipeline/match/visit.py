"""One person's stay in view: whether a track still shows the same face, and what is said of it."""

import math

from msgspec.structs import replace

from facecase.cases.decision import OUTRANKED, unclear
from facecase.events import NO_FACE, Decision, Occlusion, new_id
from facecase.methods import Retrieval
from facecase.pipeline.match.decider import Decider
from facecase.pipeline.match.evidence import Evidence, MatchedLook
from facecase.pipeline.match.judge import Judge
from facecase.pipeline.match.lessons import Lessons
from facecase.pipeline.wire import TrackState
from facecase.vision.quality import is_profile

LOST = "lost among other people"
REFLECTED = "the same face as another in view, perhaps a reflection"

_SAME_FACE = 2.5
"""The strength from which a look is taken to show the face that the track showed before."""
_SURELY_THE_SAME = 3.5
_SAME_POOR_FACE = 1.7
"""A face that was small or badly lit is less like itself, and no name is at stake."""
_NAME_WITHOUT_PROOF = 2.0
"""Seconds for which a name outlives looks that are too poor to judge, and nothing like its person."""
_BLINK, _JUMP = 0.6, 1.7
_MOST_LOOKS_IN_DOUBT = 10
_PAUSE_IN_DOUBT = 0.4
"""Seconds. Looks in quick succession show much the same, and settle no doubt."""


class Visit:
    """`state` and `time` are of the last frame known to show this person, and `began` is a media time."""

    def __init__(self, judge: Judge, lessons: Lessons, state: TrackState, time: float, began: float) -> None:
        self.track, self.state, self.time, self.began = new_id(), state, time, began
        self.evidence, self.decider = Evidence(judge), Decider(judge, lessons, began)
        self.kept: MatchedLook | None = None
        """The best look that supports the decision."""
        self.picture: bytes | None = None
        """Of someone whose face has not shown."""
        self.unlike: list[MatchedLook] = []
        """The latest looks, where none of them is like this face. The track may have passed to someone else."""
        self.rival: Visit | None = None
        """The visit that was in view at the same time, and keeps the name that this one matches too."""
        self.is_reflection = False
        self.is_hidden = False
        """Whether it went from view near someone who could be hiding it."""
        self.zones: list[str] = []
        self._judge, self._lessons = judge, lessons
        self._look_count, self._needs_proof = 0, False
        self._recognised = -math.inf

    @property
    def match(self) -> Decision | None:
        """What the face says, whoever else is in view."""
        decision = self.decider.decision
        if decision is None:
            return self._judge.decide(Retrieval([], Occlusion([[0]], 0, []), NO_FACE)) if self.picture else None
        decision = replace(decision, live=self.state.live)
        return unclear(decision, LOST) if decision.person_id and self._is_lost else decision

    @property
    def decision(self) -> Decision | None:
        match = self.match
        if match and match.person_id and self.rival:
            return unclear(match, OUTRANKED)
        return unclear(match, REFLECTED) if match and match.status == "unknown" and self.is_reflection else match

    @property
    def shows_face(self) -> bool:
        return bool(self.state.landmarks) and not self.state.missing

    @property
    def _is_lost(self) -> bool:
        return self.state.doubted is not None and self.state.doubted > self._recognised

    def follow(self, state: TrackState, time: float) -> None:
        """Takes the track's place in a frame, after any look at it, unless it may be someone else's."""
        self.picture = state.picture or self.picture
        if not state.landmarks and not self.state.missing:
            self.unlike.clear()  # the body vouches for a face that turned away
        self._needs_proof = self._may_be_another_face(state)
        if self._needs_proof:
            self.state = replace(self.state, missing=True)
        elif not self.unlike:
            self.state, self.time = replace(state, look=None, picture=None), self.time if state.missing else time
            if self.shows_face:
                self.decider.follow(state.seen, state.box)

    def enter(self, zones: list[str]) -> None:
        self.zones = list(dict.fromkeys([*self.zones, *zones]))

    def see(self, look: MatchedLook) -> None:
        self._look_count += 1
        if not self._is_same_face(look):
            if _is_telling(look) or self.state.body is None or self.state.missing:
                self.unlike.append(look)
            return
        self.unlike.clear()
        self._recognised = look.media_time
        self.evidence.add(look)
        self.decider.weigh(self.evidence)

    def decide(self, media_time: float) -> None:
        self.decider.decide(self.evidence, media_time)
        self._keep()

    def conclusion(self) -> Decision | None:
        """What `conclude` would decide."""
        return self.decider.conclude(self.evidence, self.is_hidden)

    def conclude(self) -> None:
        """Decides on what there is."""
        self.decider.decision = self.conclusion()
        self._keep()

    def reconsider(self) -> None:
        """Judges the looks again, after the case base has changed."""
        if self.kept:
            for look in {*self.evidence.looks, *self.unlike, self.kept}:
                look.retrieval = self._judge.search(look.description)
            self.decider.reconsider(self.evidence)
            self._keep()

    def has_passed_on(self, media_time: float) -> bool:
        """Whether the track now follows someone else."""
        if sum(map(_is_telling, self.unlike)) >= 2:
            return True
        return len(self.unlike) >= 2 and media_time - self.unlike[0].media_time > _NAME_WITHOUT_PROOF

    def hand_over(self) -> "Visit":
        """Gives the unlike looks to a new visit."""
        visit = Visit(self._judge, self._lessons, self.state, self.time, self.unlike[0].media_time)
        for look in self.unlike:
            visit.see(look)
        self.unlike, self.state, self.is_hidden = [], replace(self.state, missing=True), True
        return visit

    def resume(self, later: "Visit") -> None:
        """Goes on as the same person's later visit, of which nothing has been said."""
        self.state, self.time, self.unlike, self.is_hidden = later.state, later.time, [], False
        self._needs_proof = False
        self.enter(later.zones)
        for look in later.evidence.looks:
            self._recognised = look.media_time
            self.evidence.add(look)
            self.decider.weigh(self.evidence)
        self.decide(later.state.seen)

    def is_curious(self) -> bool:
        """Whether another look would help to settle something."""
        looks, decision = self.evidence.looks, self.decider.decision
        is_unsure = self.unlike or self._is_lost or self._needs_proof
        if len(looks) < 2 or is_unsure or self.evidence.hidden_parts_differ():
            return True
        needed = self._judge.needed_strength()
        if self.decider.is_near and looks[-1].has_a_name(needed) and not looks[-2].has_a_name(needed):
            return True  # one look has just matched, and the next may bear it out
        if self._look_count >= _MOST_LOOKS_IN_DOUBT:
            return False
        if len(self.evidence.usable) == 1 or (decision is None and self.decider.is_near and self._look_count < 3):
            return True
        wants_more = self.decider.is_near or (self.decider.lacks_looks and not looks[-1].doubt)
        return wants_more and self.state.seen - looks[-1].media_time >= _PAUSE_IN_DOUBT

    def is_settled(self) -> bool:
        """Whether a better look could not change the answer."""
        return self.decider.is_plain and self.decider.decision is not None

    def _may_be_another_face(self, state: TrackState) -> bool:
        """Whether the track's face is back from an absence, or has jumped in size, and no look has shown whose it is.

        A mere blink needs no proof, nor does a body: where `detect` doubts whose it is, the visit loses its name.
        """
        last = self.state
        if not state.landmarks or not self.evidence.usable or self._recognised > last.seen:
            return False
        has_jumped = bool(last.landmarks) and not 1 / _JUMP < state.box[3] / max(last.box[3], 1) < _JUMP
        return self._needs_proof or has_jumped or (last.missing and state.seen - last.seen > _BLINK)

    def _is_same_face(self, look: MatchedLook) -> bool:
        """A poor look proves little, so it is doubted only where a name is at stake."""
        person = self.decider.decision and self.decider.decision.person_id
        if not self.evidence.usable or not (person or _is_telling(look)):
            return True
        if person and look.strength(person) >= _SURELY_THE_SAME:
            return True
        least = _SURELY_THE_SAME if person and self._is_lost else _SAME_FACE
        if not person and not self.evidence.is_well_seen:
            least = _SAME_POOR_FACE
        earlier = self.evidence.description, self.evidence.usable[-1].description
        return any(self._judge.compare(look.description, each).resemblance >= least for each in earlier)

    def _keep(self) -> None:
        """With a name, that is the best look that has the name by itself, or comes nearest to it. Without one, it is
        the best look that has nobody's."""
        person, needed = self.decider.decision and self.decider.decision.person_id, self._judge.needed_strength()

        def rank(look: MatchedLook) -> tuple[bool, float, float]:
            support = min(look.strength(person), needed) if person else not look.has_a_name(needed)
            return not look.reason, support, look.quality

        self.kept = max(filter(None, (self.kept, *self.evidence.looks)), key=rank, default=None)


def _is_telling(look: MatchedLook) -> bool:
    """Whether a look that is unlike a face shows that it is another."""
    return not look.reason and not is_profile(look.face)
