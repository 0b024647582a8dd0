"""Puts a method through a split, with the steps that `identify` takes and an index of its own."""

import sys
from collections import defaultdict
from dataclasses import dataclass, field

import msgspec

from facecase.cases.decision import decide
from facecase.errors import Refused
from facecase.evaluation.metrics import RANKS, Trial
from facecase.evaluation.samples import Split
from facecase.evaluation.shots import Shooting
from facecase.methods import Retrieval, scores
from facecase.methods.examiner import Examiner
from facecase.settings import Settings

_ANY_STRENGTH = -sys.float_info.max


@dataclass
class Trials:
    """One contender's answers, by kind. `threshold` is the strength that a name needs, and None for a baseline.

    `left_out` holds the probes as strangers: answered with their own person taken out of the candidates.
    """

    name: str
    people: int
    threshold: float | None
    probes: dict[str, list[Trial]] = field(default_factory=lambda: defaultdict(list))
    left_out: dict[str, list[Trial]] = field(default_factory=lambda: defaultdict(list))
    strangers: dict[str, list[Trial]] = field(default_factory=lambda: defaultdict(list))


def try_method(settings: Settings, split: Split, shooting: Shooting) -> Trials:
    """A trial's score is a strength."""
    examiner = Examiner(settings)
    method, index, names = examiner.method, examiner.method.index(), {}
    for number, shot in enumerate(shooting.shots(split.gallery, examiner, examiner.describe, covered=False)):
        if shot.seen:
            index.add(str(number), shot.person, shot.seen.description)
            names[shot.person] = shot.person
    if not names:
        raise Refused("no face was found in the gallery")
    index.refit()
    needed = scores.needed_strength(settings, method, len(names))

    def judge(person: str, retrieval: Retrieval | None) -> Trial:
        if retrieval is None:
            return Trial(person)
        clear, named = (decide(retrieval, names, at, method.name).status == "known" for at in (_ANY_STRENGTH, needed))
        return Trial.of(person, {hit.owner: hit.strength for hit in retrieval.hits}, clear, named)

    trials = Trials(method.name, len(names), needed)
    for samples, answers in ((split.probes, trials.probes), (split.strangers, trials.strangers)):
        for shot in shooting.shots(samples, examiner, examiner.describe):
            retrieval = shot.seen.retrieve(lambda description: index.search(description, RANKS)) if shot.seen else None
            answers[shot.kind].append(judge(shot.person, retrieval))
            if answers is trials.probes:
                trials.left_out[shot.kind].append(judge(shot.person, retrieval and _without(shot.person, retrieval)))
    return trials


def _without(person: str, retrieval: Retrieval) -> Retrieval:
    return msgspec.structs.replace(retrieval, hits=[hit for hit in retrieval.hits if hit.owner != person])
