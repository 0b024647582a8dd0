"""The figures of open-set identification, with their confidence intervals."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from scipy import stats

RANKS = 10
_RESAMPLES = 400


class Trial(NamedTuple):
    """How one photo was answered.

    `rank` is the place of its own person among the candidates, or 0, and `own` that person's score. `best` is the
    highest score. `clear` says that only the threshold stands between the best candidate and a name, and `named` that
    the present one was met. A photo in which no face was `found` has no scores.
    """

    person: str
    rank: int = 0
    own: float = -math.inf
    best: float = -math.inf
    clear: bool = False
    named: bool = False
    found: bool = False

    @classmethod
    def of(cls, person: str, candidates: Mapping[str, float], clear: bool, named: bool = False) -> "Trial":
        """`candidates` holds the people's scores, best first."""
        rank = list(candidates).index(person) + 1 if person in candidates else 0
        best = max(candidates.values(), default=-math.inf)
        return cls(person, rank if rank <= RANKS else 0, candidates.get(person, -math.inf), best, clear, named, True)

    @property
    def score(self) -> float:
        """The highest threshold at which the photo gets a name, right or wrong."""
        return self.best if self.clear else -math.inf


class Figure(msgspec.Struct, frozen=True):
    """A share, and its 95% confidence interval."""

    value: float
    low: float
    high: float


def cmc(probes: Sequence[Trial]) -> list[float]:
    """The share of probes whose person is among the best 1, 2, … `RANKS` candidates."""
    return (np.bincount([each.rank for each in probes], minlength=RANKS + 1)[1:].cumsum() / len(probes)).tolist()


def right_scores(probes: Sequence[Trial]) -> np.ndarray:
    """Each probe's score where its best candidate is right, else −inf."""
    return np.array([each.score if each.rank == 1 else -math.inf for each in probes])


def named_at(right: np.ndarray, strangers: np.ndarray, rate: float) -> float:
    """The share of probes named right by the lowest threshold that names no more than `rate` of the strangers."""
    return float(np.mean(right > np.sort(strangers)[::-1][int(rate * len(strangers) + 1e-9)]))


def error_curve(right: np.ndarray, strangers: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rising thresholds up to +inf, with the false acceptance and false rejection rates at each."""
    thresholds = np.setdiff1d(np.concatenate([right, strangers, [math.inf]]), [-math.inf])
    far = 1 - np.searchsorted(np.sort(strangers), thresholds) / len(strangers)
    return thresholds, far, np.searchsorted(np.sort(right), thresholds) / len(right)


def equal_error(right: np.ndarray, strangers: np.ndarray) -> float:
    """The lowest rate that false acceptances and false rejections can both keep to: where their curves cross."""
    _, far, frr = error_curve(right, strangers)
    return float(np.maximum(far, frr).min())


def figures(probes: Sequence[Trial], strangers: Sequence[Trial], rate: float) -> dict[str, Figure]:
    """Every figure, as docs/evaluate.md defines them.

    One person's photos are alike, so the intervals come from resampling people. Resampling sees no doubt in a share of
    0 or 1, so each is widened to hold Wilson's interval.
    """
    right, theirs = right_scores(probes), np.array([each.score for each in strangers])
    own, best = np.array([each.own for each in probes]), np.array([each.best for each in strangers])
    first = np.array([each.rank == 1 for each in probes])
    named, accepted = np.array([each.named for each in probes]), np.array([each.named for each in strangers])

    def measure(p: np.ndarray, s: np.ndarray) -> dict[str, tuple[float, int]]:
        rejected = ~(named & first)[p]
        return {
            "rank1": (first[p].mean(), len(p)),
            "named_at_rate": (named_at(right[p], theirs[s], rate), len(p)),
            "eer": (equal_error(own[p], best[s]), min(len(p), len(s))),
            "frr": (rejected.mean(), len(p)),
            "misnamed": ((named & ~first)[p].mean(), len(p)),
            "far": (accepted[s].mean(), len(s)),
            "tsr": (1 - (rejected.sum() + accepted[s].sum()) / (len(p) + len(s)), len(p) + len(s)),
        }

    resamples = [measure(p, s) for p, s in zip(_resamples(probes, 1), _resamples(strangers, 2), strict=True)]
    whole = measure(np.arange(len(probes)), np.arange(len(strangers)))
    return {name: _figure(*whole[name], [each[name][0] for each in resamples]) for name in whole}


def false_acceptance(strangers: Sequence[Trial]) -> Figure:
    """The share of strangers' photos that the settings' threshold named."""
    named = np.array([each.named for each in strangers])
    return _figure(named.mean(), len(named), [named[picks].mean() for picks in _resamples(strangers, 2)])


def highest_to_refuse(strangers: np.ndarray, rate: float) -> float | None:
    """The score that a threshold must exceed to name under `rate` of such strangers, with 95% confidence.

    None where there are too few strangers to show that of any threshold.
    """
    allowed = int(stats.binom.ppf(0.05, len(strangers), rate)) - 1
    return float(np.sort(strangers)[::-1][allowed]) if allowed >= 0 else None


def _resamples(trials: Sequence[Trial], seed: int) -> list[np.ndarray]:
    people, person = np.unique([each.person for each in trials], return_inverse=True)
    draws = np.random.default_rng(seed).multinomial(len(people), np.full(len(people), 1 / len(people)), _RESAMPLES)
    return [np.repeat(np.arange(len(trials), dtype=np.int32), times[person]) for times in draws]


def _figure(value: float, count: int, resampled: list[float]) -> Figure:
    wilson = stats.binomtest(round(value * count), count).proportion_ci(method="wilson")
    low, high = np.quantile(resampled, [0.025, 0.975])
    return Figure(*(round(float(each), 5) for each in (value, min(low, wilson.low), max(high, wilson.high))))
