"""How alike faces are by their `fitted` units, which have the same scale whoever is enrolled."""

from collections.abc import Sequence

import numpy as np

from facecase.methods import Comparison, Description, cohort
from facecase.methods.lbp.distances import masked_distances
from facecase.methods.lbp.layout import FITTED, LAYOUTS, UNIT_SCALE
from facecase.settings.lbp import Lbp

_STRANGERS_MEAN, _STRANGERS_SPREAD = 0.2, 0.19
"""Of the discounted similarity, on one fixed camera. On photos from anywhere they are 0 and 0.15."""

_SAME_CONDITIONS = 1.5
"""Strangers in the very same pose and light look 1 + this many times as alike."""


class LbpComparer:
    def __init__(self, options: Lbp) -> None:
        self._layout = LAYOUTS[options.descriptor]

    def compare(self, first: Description, second: Description) -> Comparison:
        row, rows = self._layout.fitted_row(first), self._layout.fitted_row(second)[None]
        score = similarities(rows, row, *masked_distances(rows, FITTED.units(row), FITTED.visible(row)))[0]
        strength = cohort.pair_strength(float(score))
        return Comparison(strength, strength)

    def average(self, descriptions: Sequence[Description], weights: Sequence[float]) -> None:
        """Strengths have not been measured on averaged histograms."""


def similarities(rows: np.ndarray, row: np.ndarray, totals: np.ndarray, shared: np.ndarray) -> np.ndarray:
    """A standard score for each of `rows`, from its masked distance to `row` and the number of units in that.

    The units' cosines are summed so that strangers spread alike however few units there are.
    """
    similarity = (shared - totals / (2 * UNIT_SCALE**2)) / np.sqrt(np.maximum(shared, 1))
    alike = np.maximum(FITTED.conditions(rows) @ FITTED.conditions(row), 0)
    return (similarity / (1 + _SAME_CONDITIONS * alike * alike * alike) - _STRANGERS_MEAN) / _STRANGERS_SPREAD
