"""Puts a method through a split, with the steps that `identify` takes and an index of its own."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from facecase.cases.decision import decide
from facecase.errors import Refused
from facecase.evaluation.metrics import RANKS, Trial
from facecase.evaluation.samples import Split
from facecase.evaluation.shots import Shooting, Shot
from facecase.methods import Description, scores
from facecase.methods.examiner import Examiner, Probe
from facecase.settings import Settings

_ANY_STRENGTH = -sys.float_info.max
_MOST_TURNS = 50
"""People are left out in at most this many turns, since each needs a refit. Up to this many, each has their own."""


@dataclass
class Trials:
    """One contender's answers, by kind. `threshold` is the strength that a name needs, and None for a baseline.

    `left_out` is for a split without strangers: it holds the probes, answered as if their person were not enrolled.
    """

    name: str
    people: int
    threshold: float | None
    probes: dict[str, list[Trial]] = field(default_factory=lambda: defaultdict(list))
    left_out: dict[str, list[Trial]] = field(default_factory=lambda: defaultdict(list))
    strangers: dict[str, list[Trial]] = field(default_factory=lambda: defaultdict(list))


class _Gallery:
    """The enrolled people, in an index."""

    def __init__(self, settings: Settings, examiner: Examiner, shots: Iterator[Shot[Probe]]) -> None:
        self._method, self._index = examiner.method, examiner.method.index()
        self._cases: dict[str, dict[str, Description]] = {}
        for number, shot in enumerate(shots):
            if shot.seen:
                self._cases.setdefault(shot.person, {})[str(number)] = shot.seen.description
        self.names = {person: person for person in self._cases}
        self.needed = scores.needed_strength(settings, self._method, len(self.names))
        self._enrol(list(self.names))
        self._index.refit()

    def answer(self, shot: Shot[Probe]) -> Trial:
        if not shot.seen:
            return Trial(shot.person)
        retrieval = shot.seen.retrieve(lambda description: self._index.search(description, RANKS))
        decisions = (decide(retrieval, self.names, at, self._method.name) for at in (_ANY_STRENGTH, self.needed))
        clear, named = (decision.status == "known" for decision in decisions)
        return Trial.of(shot.person, {hit.owner: hit.strength for hit in retrieval.hits}, clear, named)

    def as_strangers(self, shots: Sequence[Shot[Probe]]) -> list[Trial]:
        """Each shot's answer while its person's cases are out of the index.

        Passing over the person's hit would not do, since a strength depends on who else is enrolled.
        """
        people, answers = sorted({shot.person for shot in shots}), dict[int, Trial]()
        for turn in range(min(len(people), _MOST_TURNS)):
            away = set(people[turn::_MOST_TURNS])
            enrolled = sorted(away & self._cases.keys())
            for case in (case for person in enrolled for case in self._cases[person]):
                self._index.remove(case)
            self._index.refit()
            answers |= {at: self.answer(shot) for at, shot in enumerate(shots) if shot.person in away}
            self._enrol(enrolled)
        self._index.refit()
        return [answers[at] for at in range(len(shots))]

    def _enrol(self, people: Sequence[str]) -> None:
        for person in people:
            for case, description in self._cases[person].items():
                self._index.add(case, person, description)


def try_method(settings: Settings, split: Split, shooting: Shooting) -> Trials:
    """A trial's score is a strength."""
    examiner = Examiner(settings)
    gallery = _Gallery(settings, examiner, shooting.shots(split.gallery, examiner, examiner.describe, covered=False))
    if not gallery.names:
        raise Refused("no face was found in the gallery")
    trials = Trials(examiner.method.name, len(gallery.names), gallery.needed)
    probes = list(shooting.shots(split.probes, examiner, examiner.describe))
    for shot in probes:
        trials.probes[shot.kind].append(gallery.answer(shot))
    for shot in shooting.shots(split.strangers, examiner, examiner.describe):
        trials.strangers[shot.kind].append(gallery.answer(shot))
    if not trials.strangers:
        for shot, trial in zip(probes, gallery.as_strangers(probes), strict=True):
            trials.left_out[shot.kind].append(trial)
    return trials
