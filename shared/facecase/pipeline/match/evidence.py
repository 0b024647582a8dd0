"""Adds up what a track's looks say about who it is."""

import math
import statistics
from collections import defaultdict
from dataclasses import dataclass

from facecase.events import Box, Occlusion
from facecase.methods import Description, Hit, Retrieval
from facecase.vision.face import Face

_KEPT = 4
_MOST_STRENGTH_OVER_MEDIAN = 2.0


@dataclass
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
        return self.poor or self.retrieval.reason

    def strength(self, person: str) -> float:
        return next((max(hit.strength, 0.0) for hit in self.retrieval.hits if hit.owner == person), 0.0)


class Evidence:
    """A track's latest looks. Those that are too poor to judge count only while there are no others."""

    def __init__(self) -> None:
        self.looks: list[MatchedLook] = []
        self.occlusion: Occlusion | None = None
        """What is hidden. It changes only when two looks in a row agree."""

    @property
    def usable(self) -> list[MatchedLook]:
        return [look for look in self.looks if not look.reason]

    @property
    def best(self) -> MatchedLook:
        return max(self.usable or self.looks, key=lambda look: look.quality)

    def add(self, look: MatchedLook) -> None:
        self.looks.append(look)
        if len(self.looks) > _KEPT:
            self.looks.pop(next((at for at, old in enumerate(self.looks[:-2]) if old.reason), 0))
        latest = [each.retrieval.occlusion for each in (self.usable or self.looks)[-2:]]
        if self.occlusion is None or latest[0].hidden == latest[-1].hidden:
            self.occlusion = latest[-1]

    def hidden_parts_differ(self) -> bool:
        """Whether the latest look disagrees with `occlusion`."""
        latest = (self.usable or self.looks)[-1].retrieval.occlusion
        return self.occlusion is not None and latest.hidden != self.occlusion.hidden

    def combined(self) -> Retrieval:
        """What the looks retrieve together."""
        assert self.occlusion
        if not (usable := self.usable):
            return Retrieval(self.best.retrieval.hits, self.occlusion, self.best.reason)
        cases: dict[str, list[Hit]] = defaultdict(list)
        for look in usable:
            for hit in look.retrieval.hits:
                cases[hit.owner].append(hit)
        weights = [look.quality + 0.01 for look in usable]
        hits = []
        for person, theirs in cases.items():
            strength = _pooled([look.strength(person) for look in usable], weights)
            hits.append(Hit(person, max(theirs, key=lambda hit: hit.strength).case, strength))
        hits.sort(key=lambda hit: (hit.strength, self.best.strength(hit.owner)), reverse=True)
        return Retrieval(hits[:5], self.occlusion)


def _pooled(strengths: list[float], weights: list[float]) -> float:
    """The weighted mean, plus half the deviation.

    A bad frame pulls the right person far down, while a stranger's strengths are low and hardly vary. A look that
    does not match the person has strength zero, and the cap keeps a minority of looks from carrying the rest.
    """
    most = statistics.median_low(strengths) * _MOST_STRENGTH_OVER_MEDIAN
    capped = [min(strength, most) for strength in strengths]
    mean = statistics.fmean(capped, weights)
    return mean + math.sqrt(statistics.fmean([(each - mean) ** 2 for each in capped], weights)) / 2
