"""A contender's figures by kind, and the threshold to propose."""

import itertools
import math
from collections.abc import Mapping, Sequence

import msgspec
import numpy as np

from facecase.evaluation import metrics
from facecase.evaluation.metrics import Figure, Trial
from facecase.evaluation.trials import Trials
from facecase.methods import scores


class Probes(msgspec.Struct, frozen=True, tag_field="type", tag="probes"):
    """One kind of probe against all strangers. The figures at the threshold are None for a baseline."""

    method: str
    kind: str
    photos: int
    no_face: int
    cmc: list[float]
    rate: float
    rank1: Figure
    named_at_rate: Figure
    eer: Figure
    frr: Figure | None = None
    misnamed: Figure | None = None
    far: Figure | None = None
    tsr: Figure | None = None


class Strangers(msgspec.Struct, frozen=True, tag_field="type", tag="strangers"):
    """One kind of stranger. `left_out` says that they are probes with their own person left out."""

    method: str
    kind: str
    photos: int
    no_face: int
    left_out: bool
    far: Figure


class Threshold(msgspec.Struct, frozen=True, tag_field="type", tag="threshold"):
    """The present and the proposed threshold as scores, each with the share of all probes that it names right.

    `proven` says that every kind had `strangers_needed` photos, enough to show that it keeps to `stranger_rate`.
    """

    method: str
    people: int
    stranger_rate: float
    present: float
    named_at_present: float
    proposed: float
    named_at_proposed: float
    proven: bool
    strangers_needed: int


Line = Probes | Strangers | Threshold


def strangers_of(trials: Trials) -> Mapping[str, Sequence[Trial]]:
    return trials.strangers or trials.left_out


def pooled(by_kind: Mapping[str, Sequence[Trial]]) -> list[Trial]:
    return list(itertools.chain.from_iterable(by_kind.values()))


def report(trials: Trials, rate: float, stranger_rate: float) -> list[Line]:
    """`rate` is the share of strangers named at which contenders are compared, and `stranger_rate` the site's limit."""
    lines: list[Line] = []
    for kind, probes in trials.probes.items():
        figures = metrics.figures(probes, pooled(strangers_of(trials)), rate)
        if trials.threshold is None:
            figures = {name: figures[name] for name in ("rank1", "named_at_rate", "eer")}
        lines.append(Probes(trials.name, kind, len(probes), _no_face(probes), metrics.cmc(probes), rate, **figures))
    if trials.threshold is not None:
        for kind, strangers in strangers_of(trials).items():
            far = metrics.false_acceptance(strangers)
            lines.append(Strangers(trials.name, kind, len(strangers), _no_face(strangers), not trials.strangers, far))
        lines.append(_propose(trials, trials.threshold, stranger_rate))
    return lines


def _no_face(trials: Sequence[Trial]) -> int:
    return sum(not each.found for each in trials)


def _propose(trials: Trials, present: float, rate: float) -> Threshold:
    """The lowest threshold that every kind of stranger allows. Too few strangers can raise it, but never lower it."""
    limits, proven = [], bool(trials.strangers)
    for strangers in strangers_of(trials).values():
        theirs = np.array([each.score for each in strangers if each.found])
        limit = metrics.highest_to_refuse(theirs, rate)
        proven &= limit is not None
        limits.append(float(theirs.max(initial=-math.inf)) if limit is None else limit)
    proposed = round(scores.score(max(limits)) + 0.0001, 4)  # scores are rounded to that step
    if not proven:
        proposed = max(proposed, scores.score(present))
    right = metrics.right_scores(pooled(trials.probes))
    named = float(np.mean(right >= present)), float(np.mean([scores.score(each) >= proposed for each in right]))
    needed = math.ceil(math.log(0.05) / math.log1p(-rate))
    return Threshold(
        trials.name, trials.people, rate, scores.score(present), named[0], proposed, named[1], proven, needed
    )
