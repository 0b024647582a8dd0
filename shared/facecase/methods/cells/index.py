"""The cases in memory: a table of short sketches that every search scans, and the cells that only a shortlist needs."""

import math

import numpy as np

from facecase.methods import Description, Hit, Retrieval
from facecase.methods.cells import kernels
from facecase.methods.cells.calibration import STRENGTHS, Calibration
from facecase.methods.cells.description import SIDE, layout, occlusion, unpack
from facecase.methods.table import CaseTable

_LEAST_VISIBLE = 0.35
_GROWTH = 256


class CellIndex:
    def __init__(self, calibration: Calibration) -> None:
        self._calibration, self._length = calibration, calibration.means.shape[1]
        self._row = np.dtype([("sketch", "i1", (self._length,)), ("owner", "i8"), ("slot", "i8")], align=True)
        self._table = CaseTable((), self._row)
        self._records = np.zeros(0, layout(self._length))
        self._free_slots: list[int] = []

    def add(self, case: str, owner: str, description: Description) -> None:
        record = unpack(description, self._length)[0]
        self.remove(case)
        if not self._free_slots:
            size = len(self._records)
            self._records.resize(size + _GROWTH, refcheck=False)  # in place: the system moves pages, not bytes
            self._free_slots += reversed(range(size, size + _GROWTH))
        slot = self._free_slots.pop()
        self._records[slot] = record
        self._table.add(case, owner, np.array((kernels.sketch(record), hash(owner), slot), self._row))

    def remove(self, case: str) -> None:
        try:
            slot = int(self._table[case]["slot"])
        except KeyError:
            return
        self._records[slot] = 0
        self._free_slots.append(slot)
        self._table.remove(case)

    def refit(self) -> None:
        """Nothing here depends on who is enrolled."""

    def search(self, probe: Description, count: int = 5) -> Retrieval:
        record, table = unpack(probe, self._length), self._table
        places, likenesses = kernels.nearest(record, table.rows, self._records, self._calibration.spreads, count)
        strengths = np.interp(likenesses, self._calibration.likenesses, STRENGTHS)
        hits = []
        for place, strength in zip(places[:count].tolist(), strengths.tolist(), strict=False):
            owner = table.owners[place]
            hits.append(Hit(owner, table.cases[place], max(0.0, strength - math.log10(len(table.places(owner))))))
        hits.sort(key=lambda hit: -hit.strength)
        seen = occlusion(record)
        too_hidden = seen.visible_share < _LEAST_VISIBLE or ("eyes" in seen.hidden and "mouth" in seen.hidden)
        return Retrieval(hits, seen, "too hidden" if too_hidden else None)

    def agreement(self, probe: Description, case: str) -> np.ndarray:
        """A cell's cosine with the case's, where below zero counts as none."""
        records = unpack(probe, self._length)[0], self._records[self._table[case]["slot"]]
        first, second = (record["cells"].astype(np.float32) for record in records)
        cosines = (first * second).sum(1) / (np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1) + 1e-9)
        return np.where(records[0]["visible"] & records[1]["visible"], cosines.clip(0, 1), np.nan).reshape(SIDE, SIDE)
