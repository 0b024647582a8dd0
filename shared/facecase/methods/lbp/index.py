"""Retrieves the nearest cases on the visible units, and lets them vote."""

import itertools
from collections import defaultdict

import numpy as np

from facecase.events import Occlusion, Part
from facecase.methods import Description, Hit, Retrieval, cohort
from facecase.methods.lbp.comparer import similarities
from facecase.methods.lbp.distances import least_threshold, local_distances, masked_distances
from facecase.methods.lbp.layout import FITTED, LAYOUTS
from facecase.methods.table import CaseTable
from facecase.settings.lbp import Lbp

_LEAST_VISIBLE = 0.3
_MOST_VALIDATION = 100

_PARTS: dict[Part, tuple[slice, slice | list[int]]] = {
    "forehead": np.s_[0:6, 4:20],
    "eyes": np.s_[8:12, [5, 6, 7, 16, 17, 18]],
    "nose": np.s_[14:19, 9:15],
    "mouth": np.s_[20:24, 8:16],
}
"""Where each part lies on the units, divided 24 × 24."""

_LEAST_COHORT = 10
"""The paper's descriptors are judged against the other people enrolled. With fewer, `fitted` units give strengths."""


class LbpIndex:
    def __init__(self, options: Lbp) -> None:
        self._options = options
        self._layout = LAYOUTS[options.descriptor]
        self._table = CaseTable((self._layout.size,), np.uint8)
        self._appendices = CaseTable((self._layout.appendix,), np.uint8)
        self._threshold = options.unit_threshold or np.inf
        self.search(
            Description(bytes(self._layout.size + self._layout.appendix))
        )  # compiles the kernel before the first face comes

    def add(self, case: str, owner: str, description: Description) -> None:
        self._table.add(case, owner, self._layout.row(description))
        self._appendices.add(case, owner, self._layout.fitted_row(description)[: self._layout.appendix])

    def remove(self, case: str) -> None:
        self._table.remove(case)
        self._appendices.remove(case)

    def refit(self) -> None:
        """Where the paper's rule is given no threshold, bare cases serve in turn as validation photos for the rest."""
        if self._options.inhibition != "paper" or self._options.unit_threshold or len(rows := self._table.rows) < 2:
            return
        bare = np.flatnonzero(self._layout.visible(rows).all(1))
        self._threshold = least_threshold(
            np.delete(local_distances(rows, self._layout.units(rows[place])), place, 0)
            for place in bare[:: 1 + len(bare) // _MOST_VALIDATION]
        )

    def search(self, probe: Description, count: int = 5) -> Retrieval:
        row = self._layout.row(probe)
        visible, totals, shared = self._compare(row)
        fitted = self._options.descriptor == "fitted"
        scores = similarities(self._table.rows, row, totals, shared) if fitted else _nearness(totals, shared)
        hits = cohort.hits(self._table, scores, max(count, self._options.neighbours), standard=fitted)
        if not fitted and self._table.owner_count < _LEAST_COHORT:
            hits = self._by_fitted_units(hits, self._layout.fitted_row(probe))
        if self._options.neighbours > 1:
            hits = voted(hits, self._table.owners, scores, self._options.neighbours)
        reason = "too much of the face is hidden" if visible.mean() < _LEAST_VISIBLE else None
        return Retrieval(hits[:count], occlusion(visible.reshape(self._layout.side, -1)), reason)

    def agreement(self, probe: Description, case: str) -> np.ndarray:
        row, stored = self._layout.row(probe), self._table[case]
        shown = self._compare(row)[0] & (self._layout.visible(stored) | (self._options.inhibition != "fitted"))
        zero = 128.0 if self._options.descriptor in ("fitted", "projected") else 0.0
        ours, theirs = self._layout.units(row) - zero, self._layout.units(stored) - zero
        cosines = np.vecdot(ours, theirs) / np.sqrt(np.vecdot(ours, ours) * np.vecdot(theirs, theirs) + 1e-9)
        return np.where(shown, cosines.clip(0, 1), np.nan).reshape(self._layout.side, -1)

    def _by_fitted_units(self, hits: list[Hit], row: np.ndarray) -> list[Hit]:
        """The hits in their order, with the strengths that `fitted` units give their owners."""
        rows = self._appendices.rows
        scores = similarities(rows, row, *masked_distances(rows, FITTED.units(row), FITTED.visible(row)))
        strengths = {hit.owner: hit.strength for hit in cohort.hits(self._appendices, scores, _LEAST_COHORT)}
        return _descending([Hit(hit.owner, hit.case, strengths[hit.owner]) for hit in hits])

    def _compare(self, row: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The probe's visible units, and for each case the masked distance and the number of units in it."""
        rows, units = self._table.rows, self._layout.units(row)
        if self._options.inhibition == "fitted":
            visible = self._layout.visible(row)
            return visible, *masked_distances(rows, units, visible)
        distances = local_distances(rows, units)
        visible = distances.min(0) < self._threshold if len(rows) else np.ones(len(units), bool)
        return visible, distances.astype(np.float32) @ visible, np.full(len(rows), visible.sum())


def _nearness(totals: np.ndarray, shared: np.ndarray) -> np.ndarray:
    """Minus the distance per unit. A case that shares few of the probe's units is put last."""
    distances = totals / np.maximum(shared, 1)
    return -np.where(shared > shared.max(initial=0) / 2, distances, distances.max(initial=0))


def voted(hits: list[Hit], owners: list[str], scores: np.ndarray, neighbours: int) -> list[Hit]:
    """Orders hits by weighted kNN with the triangular kernel (Hechenbichler and Schliep 2004).

    A neighbour's weight is its lead over the first case left out. No hit stays stronger than one that outvoted it.
    """
    nearest = np.argsort(-scores)[: neighbours + 1]
    votes: defaultdict[str, float] = defaultdict(float)
    for place in nearest[:-1]:
        votes[owners[place]] += scores[place] - scores[nearest[-1]]
    return _descending(sorted(hits, key=lambda hit: -votes[hit.owner]))


def _descending(hits: list[Hit]) -> list[Hit]:
    """Keeps the order, and lowers any hit that is stronger than one before it."""
    strengths = itertools.accumulate((hit.strength for hit in hits), min)
    return [Hit(hit.owner, hit.case, strength) for hit, strength in zip(hits, strengths, strict=True)]


def occlusion(visible: np.ndarray) -> Occlusion:
    """From a square grid of booleans."""
    fine = visible.repeat(24 // len(visible), 0).repeat(24 // len(visible), 1)
    hidden = [part for part, area in _PARTS.items() if fine[area].mean() < 0.5]
    return Occlusion(visible.astype(int).tolist(), round(float(visible.mean()), 2), hidden)
