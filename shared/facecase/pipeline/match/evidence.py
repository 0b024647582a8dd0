"""Adds up what a visit's latest looks say about who it is."""

import functools
import math
import statistics
from dataclasses import dataclass
from itertools import takewhile

from msgspec.structs import replace

from facecase.cases.decision import NEAR
from facecase.events import Box, Occlusion
from facecase.methods import Description, Hit, Retrieval
from facecase.pipeline.match.judge import Judge
from facecase.vision.face import Face
from facecase.vision.quality import doubt, is_surely_a_face

_KEPT = 4
_WELL_SEEN = 0.5


@dataclass(eq=False)
class MatchedLook:
    """A described look, with its frame's times and box, and what it retrieved."""

    time: float
    media_time: float
    box: Box
    face: Face
    quality: float
    description: Description
    poor: str | None
    retrieval: Retrieval

    @property
    def reason(self) -> str | None:
        """Why it is too poor to be named."""
        return self.poor or self.retrieval.reason

    @functools.cached_property
    def doubt(self) -> str | None:
        """Why it is too poor to be called a stranger's."""
        return self.reason or doubt(self.face, self.quality)

    @property
    def is_surely_a_face(self) -> bool:
        return is_surely_a_face(self.face, () if self.reason else self.retrieval.occlusion.hidden)

    def has_a_name(self, needed: float) -> bool:
        """Whether it matches someone by itself."""
        return not self.reason and any(hit.strength >= needed for hit in self.retrieval.hits)

    def strength(self, person: str) -> float:
        return next((max(hit.strength, 0.0) for hit in self.retrieval.hits if hit.owner == person), 0.0)


class Evidence:
    """A visit's latest looks. Those that are too poor to be named count only while there are no others."""

    def __init__(self, judge: Judge) -> None:
        self.looks: list[MatchedLook] = []
        self.occlusion: Occlusion | None = None
        """What is hidden. It changes only when two or more looks in a row agree."""
        self._judge = judge
        self._average: Description | None = None

    @property
    def usable(self) -> list[MatchedLook]:
        return [look for look in self.looks if not look.reason]

    @property
    def best(self) -> MatchedLook:
        return max(self.usable or self.looks, key=lambda look: look.quality)

    @property
    def is_well_seen(self) -> bool:
        """Whether a look was large, sharp and straight enough to be much like the face's later ones."""
        return self.best.quality >= _WELL_SEEN

    @property
    def description(self) -> Description:
        """The average of the looks that count, or the best of them where the method cannot average."""
        return self._average or self.best.description

    def add(self, look: MatchedLook) -> None:
        self.looks.append(look)
        if len(self.looks) > _KEPT:
            self.looks.pop(next((at for at, old in enumerate(self.looks[:-2]) if old.reason), 0))
        counted = self.usable or self.looks
        latest = counted[-1].retrieval.occlusion
        # A cover that seems to shrink but stay is more often misjudged than moved, so that takes every look to agree.
        shrinks = self.occlusion is not None and set() < set(latest.hidden) < set(self.occlusion.hidden)
        agreeing = sum(
            1 for _ in takewhile(lambda each: each.retrieval.occlusion.hidden == latest.hidden, counted[::-1])
        )
        if self.occlusion is None or agreeing >= (_KEPT if shrinks else min(2, len(counted))):
            self.occlusion = latest
        self._average = self._judge.average([each.description for each in counted], _weights(counted))

    def hidden_parts_differ(self) -> bool:
        """Whether the latest look disagrees with `occlusion`."""
        latest = (self.usable or self.looks)[-1].retrieval.occlusion
        return self.occlusion is not None and latest.hidden != self.occlusion.hidden

    def combined(self) -> Retrieval:
        """What the looks retrieve together. One look that the others do not bear out gives at most a near miss."""
        assert self.occlusion
        if not (usable := self.usable):
            return Retrieval(self.best.retrieval.hits, self.occlusion, self.best.reason)
        found = self._judge.search(self._average) if self._average else _pooled(usable)
        near = self._judge.needed_strength() - NEAR
        hits = [replace(hit, strength=min(hit.strength, max(near, _cap(usable, hit.owner)))) for hit in found.hits]
        hits.sort(key=lambda hit: hit.strength, reverse=True)
        return replace(found, hits=hits[:5], occlusion=self.occlusion, reason=None)


def _weights(looks: list[MatchedLook]) -> list[float]:
    return [(look.quality + 0.01) ** 2 for look in looks]


def _cap(looks: list[MatchedLook], person: str) -> float:
    """Twice the strength of the second best look. One that does not retrieve the person has strength zero."""
    return 2 * sorted(look.strength(person) for look in looks)[-2:][0]


def _pooled(looks: list[MatchedLook]) -> Retrieval:
    """For a method that cannot average descriptions: each person's weighted mean strength, plus half its deviation.

    A bad frame pulls the right person far down, while a stranger's strengths are low and hardly vary.
    """
    every = sorted((hit for look in looks for hit in look.retrieval.hits), key=lambda hit: hit.strength)
    hits: list[Hit] = []
    for person, strongest in {hit.owner: hit for hit in every}.items():
        strengths = [min(look.strength(person), _cap(looks, person)) for look in looks]
        mean = statistics.fmean(strengths, _weights(looks))
        deviation = math.sqrt(statistics.fmean([(each - mean) ** 2 for each in strengths], _weights(looks)))
        hits.append(replace(strongest, strength=mean + deviation / 2))
    return replace(looks[-1].retrieval, hits=hits)
