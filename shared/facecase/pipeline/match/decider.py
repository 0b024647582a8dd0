"""When a visit's evidence is enough to say something, and what. See docs/visits.md."""

import math
from collections import deque

from msgspec.structs import replace

from facecase.cases.decision import MARGIN, NEAR_MISS, unclear
from facecase.events import Box, Decision
from facecase.methods import scores
from facecase.pipeline.match.evidence import Evidence
from facecase.pipeline.match.judge import Judge
from facecase.pipeline.match.lessons import Lessons
from facecase.vision.quality import BARELY_A_FACE

APPROACHING = "still coming closer"
TOO_FEW_LOOKS = "not seen well enough yet"
CUT_SHORT = "hidden by someone else before it was seen well"
FADED = "no longer matches the person it was taken for"

_NAME_WITHIN = 0.65
"""Seconds. Until then, a name that barely passes waits for a third look."""
_NARROWLY = 1.1
_BENEFIT_OF_THE_DOUBT = 1.4
"""A name, once given, stands until its evidence falls this many times below the threshold."""
_SPEAK_WITHIN = 2.0
"""Seconds after which a visit that has no name yet is called unclear, so that it is not passed over in silence."""
_STEADY_FOR = 1.2
_GROWTH = 1.08
"""A face that grows by less than this in `_STEADY_FOR` seconds has stopped coming closer."""
_FINE = 0.6
"""The quality of a look that coming closer would not improve."""
_FAIR = 0.3
"""The quality of a look that is clearer than reflections are."""
_FREE_TRIES = 8
_CAUTION_FOR_TRIES = 1.5
"""Each look is another try at a name. Beyond the free ones, ten times the tries need this much more strength, which
is more than they could gain, so that a stranger's chances stay bounded however long they stay."""


class Decider:
    """One visit's. `decision` is None until there is something to say, and `is_plain` says that its name is sure."""

    def __init__(self, judge: Judge, lessons: Lessons, began: float) -> None:
        self.decision: Decision | None = None
        self.is_plain = False
        self._judge, self._lessons, self._began = judge, lessons, began
        self._match: Decision | None = None
        self._is_near = self._is_narrow = self._was_named = False
        self._tries = self._looks = self._good = self._faces = 0
        """How many looks were fit to name, were taken, were fit to call a stranger's, and were surely of a face."""
        self._sizes: deque[tuple[float, float]] = deque()

    @property
    def is_near(self) -> bool:
        """Whether no name has been given, but another look might give one."""
        return self._is_near and not (self.decision and self.decision.person_id)

    @property
    def lacks_looks(self) -> bool:
        """Whether nothing has been said, and there are too few good looks to say `unknown`."""
        return self.decision is None and self._good < 2

    def follow(self, media_time: float, box: Box) -> None:
        """Notes the size of the face, whether or not it was described."""
        self._sizes.append((media_time, math.sqrt(box[2] * box[3])))
        while len(self._sizes) > 2 and media_time - self._sizes[1][0] >= _STEADY_FOR:
            self._sizes.popleft()

    def weigh(self, evidence: Evidence) -> None:
        """Takes in a new look."""
        look = evidence.looks[-1]
        self._looks += 1
        self._tries += not look.reason
        self._good += not look.doubt
        self._faces += look.is_surely_a_face or look.quality >= _FAIR
        self._search(evidence)

    def reconsider(self, evidence: Evidence) -> None:
        """Starts afresh, as what was said may rest on a case that is gone."""
        self._was_named = False
        self._search(evidence)
        if self.decision:
            self.decision = self._final(evidence, ended=self.decision.status != "unclear")

    def decide(self, evidence: Evidence, media_time: float) -> None:
        if (match := self._match) is None:
            return
        age, usable = media_time - self._began, len(evidence.usable)
        if match.person_id:
            if usable >= 3 or (usable == 2 and (not self._is_narrow or self.decision or age >= _NAME_WITHIN)):
                self.decision = match
            elif not self.decision and age >= _SPEAK_WITHIN:
                self.decision = unclear(match, TOO_FEW_LOOKS)
        else:
            decision = self._final(evidence, ended=False)
            if self.decision or decision.status == "unknown" or (age >= _SPEAK_WITHIN and _is_a_face(evidence)):
                self.decision = decision
        self._was_named |= bool(self.decision and self.decision.person_id)

    def conclude(self, evidence: Evidence, cut_short: bool) -> Decision | None:
        """What to say if the visit ends now. One that is `cut_short` by someone in front may go on as another."""
        if not self._match or not _is_a_face(evidence):
            return self.decision
        decision, said = self._final(evidence, ended=True), self.decision and self.decision.status
        if cut_short and decision.status == "unknown" != said and not evidence.is_well_seen:
            return unclear(decision, CUT_SHORT)
        return decision

    def _search(self, evidence: Evidence) -> None:
        judge, retrieval = self._judge, evidence.combined()
        usual = judge.needed_strength()
        needed = usual + _CAUTION_FOR_TRIES * math.log10(max(1, self._tries / _FREE_TRIES))
        match, holder = judge.decide(retrieval, usual), self.decision and self.decision.person_id
        own_score = match.score
        if match.person_id and match.person_id != holder and own_score < scores.score(needed):
            match = unclear(match, NEAR_MISS)
        if not match.person_id and not retrieval.reason:
            supported = judge.decide(self._lessons.support(evidence.description, retrieval), needed)
            if supported.person_id:
                match = replace(supported, learned=True)
        if not match.person_id and holder:
            held = judge.decide(retrieval, usual / _BENEFIT_OF_THE_DOUBT)
            if held.person_id == holder:
                match = replace(held, learned=bool(self.decision and self.decision.learned))
        self._match = match
        self._is_narrow = match.score < scores.score(needed * _NARROWLY)
        self.is_plain = bool(match.person_id) and own_score >= scores.score(usual + MARGIN)
        self._is_near = own_score >= scores.score(needed / _BENEFIT_OF_THE_DOUBT)

    def _final(self, evidence: Evidence, ended: bool) -> Decision:
        """The match, unless it says `unknown` on too little evidence. Once said, `unknown` yields only to a match."""
        match = self._match
        assert match
        if self.decision and self.decision.status == "unknown" and match.reason == NEAR_MISS:
            return replace(match, status="unknown", reason=None)
        if match.status != "unknown" or (self.decision and self.decision.status == "unknown"):
            return match
        reason = self._doubt(evidence, ended)
        return unclear(match, reason) if reason else match

    def _doubt(self, evidence: Evidence, ended: bool) -> str | None:
        """Why a face that matches nobody is not called a stranger's."""
        good, needed = [look for look in evidence.looks if not look.doubt], self._judge.needed_strength()
        if self._was_named:
            return FADED
        if any(look.has_a_name(needed) for look in evidence.looks):
            return NEAR_MISS
        if self._faces < min(self._looks / 2, 2):
            return BARELY_A_FACE
        if self._good < min(self._looks / 5, 2):
            return evidence.best.doubt or TOO_FEW_LOOKS
        if ended or sum(look.quality >= _FINE and not look.retrieval.occlusion.hidden for look in good) >= 2:
            return None
        if self._good < 2 or not self._sizes or self._sizes[-1][0] - self._sizes[0][0] < _STEADY_FOR:
            return TOO_FEW_LOOKS
        sizes = [size for _, size in self._sizes]  # of two in a row the smaller counts, as a box may jitter
        return APPROACHING if min(sizes[-2:]) > min(sizes[:2]) * _GROWTH else None


def _is_a_face(evidence: Evidence) -> bool:
    """A lone look may be no face at all."""
    return len(evidence.looks) >= 2 or evidence.looks[0].is_surely_a_face
