"""From a probe's scores against every case to strengths. The owners that it does not match stand in for strangers."""

import math

import numpy as np
from scipy.special import stdtr

from facecase.methods import Hit
from facecase.methods.table import CaseTable

FREEDOM = 20
"""Strangers' scores have the tail of Student's t with this many degrees of freedom."""

_PRIOR_OWNERS = 4
"""How many owners it takes to outweigh what is expected of strangers."""


def hits(table: CaseTable, scores: np.ndarray, count: int, *, standard: bool = True) -> list[Hit]:
    """The `count` best owners, best first, from one finite score a row, higher for a nearer case.

    `standard` scores are scaled so that strangers are expected about 0, with a spread of 1. Where the cohort lies
    higher or wider, as in a studio, that raises the bar. It never lowers it, since the cases may come from other
    cameras than the best one does. Scores on any other scale are judged by the cohort alone, which takes three owners.
    """
    best = table.best(scores, count)
    if not best:
        return []
    cohort, others = np.delete(scores, table.places(table.owners[best[0]])), table.owner_count - 1
    mean, variance = (float(cohort.mean()), float(cohort.var())) if others else (0.0, 0.0)
    if standard:
        trust = others / (others + _PRIOR_OWNERS)
        mean, variance, freedom = max(0.0, trust * mean), max(1.0, 1 + trust * (variance - 1)), FREEDOM
    elif others > 1 and variance > 0:
        variance, freedom = variance * (others + 1) / (others - 1), min(others - 1, FREEDOM)
    else:
        return [Hit(table.owners[place], table.cases[place], 0.0) for place in best]
    chances = stdtr(freedom, (mean - scores[best].astype(np.float64)) / math.sqrt(variance))
    found = [
        Hit(table.owners[place], table.cases[place], _strength(chance, table.case_count(table.owners[place])))
        for place, chance in zip(best, chances.tolist(), strict=True)
    ]
    return sorted(found, key=lambda hit: -hit.strength)


def pair_strength(score: float) -> float:
    """The strength of one `standard` score, with no cohort to judge it by."""
    return _strength(float(stdtr(FREEDOM, -score)), 1)


def _strength(chance: float, cases: int) -> float:
    """Each of an owner's cases gives a stranger one more try."""
    return -math.log10(-math.expm1(cases * math.log1p(-min(max(chance, 1e-99), 1 - 1e-12))))
