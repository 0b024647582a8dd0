"""The cases in memory: a table of sign bits that every search scans, and the cells that only a shortlist needs."""

import math
import operator

import numpy as np

from facecase.methods import Description, Hit, Retrieval
from facecase.methods.cells import kernels, strengths
from facecase.methods.cells.calibration import STRENGTHS, Calibration
from facecase.methods.cells.description import SIDE, layout, occlusion, unpack
from facecase.methods.table import CaseTable

_LEAST_VISIBLE = 0.35
_TELLING_STRENGTH = 4.0
"""With eyes, nose and mouth hidden, a match this strong still counts, but its lack does not make a stranger."""

_GROWTH = 256
_STRENGTH = operator.attrgetter("strength")


class CellIndex:
    def __init__(self, calibration: Calibration) -> None:
        self._length, self._spreads = calibration.means.shape[1], calibration.spreads
        self._curve = np.stack([STRENGTHS, calibration.likenesses])
        self._table = CaseTable((), [("signs", "u8", (math.ceil(self._length / 32),))])
        self._briefs = np.zeros(0, [("owner", "i8"), ("sketch", "i1", (self._length,))])
        self._records = np.zeros(0, layout(self._length))
        blank = Description(bytes(layout(self._length).itemsize))  # so that no visitor waits for the kernels
        self.add("", "", blank)
        self.search(blank)
        self.remove("")

    def add(self, case: str, owner: str, description: Description) -> None:
        record = unpack(description, self._length)[0]
        self.remove(case)
        if (place := len(self._table)) == len(self._records):
            for array in (self._records, self._briefs):
                array.resize(place + _GROWTH, refcheck=False)  # in place: the system moves pages, not bytes
        row = np.zeros((), self._table.rows.dtype)
        self._records[place], self._briefs["owner"][place] = record, hash(owner)
        kernels.summarise(record, self._briefs["sketch"][place], row["signs"])
        self._table.add(case, owner, row)

    def remove(self, case: str) -> None:
        try:
            place = self._table.place(case)
        except KeyError:
            return
        self._table.remove(case)
        last = len(self._table)
        for array in (self._records, self._briefs):  # they follow the table's rows
            array[place] = array[last]
            array[last] = 0

    def refit(self) -> None:
        """Nothing is kept that depends on who else is enrolled."""

    def search(self, probe: Description, count: int = 5) -> Retrieval:
        record = unpack(probe, self._length)
        hits = self._hits(record, count) if self._table else []
        seen = occlusion(record)
        faceless = seen.hidden[-3:] == ["eyes", "nose", "mouth"] and not (hits and hits[0].strength > _TELLING_STRENGTH)
        too_hidden = faceless or seen.visible_share < _LEAST_VISIBLE
        return Retrieval(hits, seen, "too hidden" if too_hidden else None)

    def _hits(self, record: np.ndarray, count: int) -> list[Hit]:
        table, held = self._table, (self._briefs, self._records)
        shortlist = kernels.search(record, table.rows, *held, count)
        places, cosines = strengths.best_cases(record, *shortlist, *held, self._spreads)
        if not len(places):
            return []
        # One owner's cases are alike, so they are worth more than one face, but less than their number.
        others = math.sqrt((len(table) - table.case_count(table.owners[places[0]])) * (table.owner_count - 1))
        found = strengths.judged(record, places, cosines, self._records, others, self._spreads, self._curve)
        hits = []
        for place, (strength, resemblance, alone) in zip(places[:count].tolist(), found[:count].tolist(), strict=True):
            owner = table.owners[place]
            tries = math.log10(table.case_count(owner))  # each case gives a stranger one more
            caution, crowding = resemblance - strength, alone - strength
            hits.append(Hit(owner, table.cases[place], max(0.0, strength - tries), caution, crowding))
        return sorted(hits, key=_STRENGTH, reverse=True)

    def agreement(self, probe: Description, case: str) -> np.ndarray:
        """A cell's cosine with the case's, where below zero counts as none."""
        records = unpack(probe, self._length)[0], self._records[self._table.place(case)]
        first, second = (record["cells"].astype(np.float32) for record in records)
        cosines = (first * second).sum(1) / (np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1) + 1e-9)
        return np.where(records[0]["visible"] & records[1]["visible"], cosines.clip(0, 1), np.nan).reshape(SIDE, SIDE)
