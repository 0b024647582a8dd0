"""The nearest case to a probe, in a discriminant space that is fitted again as cases change."""

import threading
from collections import Counter

import numpy as np

from facecase.methods import Description, Retrieval, cohort, weights
from facecase.methods.eyestrip import discriminant
from facecase.methods.eyestrip.comparer import STRANGER_SPREAD, faded_vector
from facecase.methods.eyestrip.strip import GRID
from facecase.methods.eyestrip.units import SHAPE, Units
from facecase.methods.table import CaseTable
from facecase.settings.eyestrip import EyeStrip

_CHUNK = 512

_SEVERAL_CASES = 0.15
"""A strength allows each case of an owner as one more try for a stranger. They are alike, so this gives that back."""


class StripIndex:
    """Faces are scaled to one length in the discriminant space, so the nearest by Euclid has the largest product.

    A case keeps its vector from before that space, and its scale in it. A refit thus rewrites one number a case.
    """

    def __init__(self, options: EyeStrip) -> None:
        fitted = weights.load(options.variant)
        self._axes, self._prior = fitted["face_axes"], fitted["spread"]
        self._vectors = CaseTable((SHAPE[0], len(self._prior)), np.float32)
        self._details = CaseTable(
            (), [("values", "f2", SHAPE[1:]), ("visible", "?", GRID), ("seen", "f4"), ("scale", "f4")]
        )
        self._space = discriminant.fit(self._vectors.rows[:, 0], [], self._prior)
        self._changed: set[str] = set()
        self._lock = threading.Lock()

    def add(self, case: str, owner: str, description: Description) -> None:
        units = Units.unpack(description)
        vector, seen = faded_vector(units, self._axes)
        with self._lock:
            details = units.values.mean(axis=0), units.visible, seen, _scales(vector[None], self._space)[0]
            self._vectors.add(case, owner, vector)
            self._details.add(case, owner, np.array(details, self._details.rows.dtype))
            self._changed.add(case)

    def remove(self, case: str) -> None:
        with self._lock:
            self._vectors.remove(case)
            self._details.remove(case)
            self._changed.add(case)

    def refit(self) -> None:
        with self._lock:
            if not self._changed:
                return
            vectors, cases, owners = self._vectors.rows.copy(), self._vectors.cases.copy(), self._vectors.owners.copy()
            self._changed.clear()
        space = discriminant.fit(vectors.mean(axis=1), owners, self._prior)
        owned = Counter(owners)
        credits = [1 + _SEVERAL_CASES * (1 - 1 / owned[owner]) for owner in owners]
        scales = dict(zip(cases, _scales(vectors, space) * credits, strict=True))
        with self._lock:
            added = [case for case in self._vectors.cases if case in self._changed]
            scales |= {case: _scales(self._vectors[case][None], space)[0] for case in added}
            self._details.rows["scale"] = [scales[case] for case in self._vectors.cases]
            self._space = space

    def search(self, probe: Description, count: int = 5) -> Retrieval:
        units = Units.unpack(probe)
        vector, seen = faded_vector(units, self._axes)
        with self._lock:
            space, table, details = self._space, self._vectors, self._details.rows
            point = space.project(vector)
            back = point / (np.linalg.norm(point) + 1e-9) @ space.axes.T
            products = table.rows.reshape(len(table), back.size) @ back.ravel() - (back @ space.centre).sum()
            # Two faces that both lack patches have fewer numbers to differ in, so their likeness counts for less.
            likeness = products * details["scale"] * np.maximum(details["seen"], seen)
            hits = cohort.hits(table, likeness / STRANGER_SPREAD, count)
        occlusion = units.occlusion()
        return Retrieval(hits, occlusion, "the eyes are covered" if "eyes" in occlusion.hidden else None)

    def agreement(self, probe: Description, case: str) -> np.ndarray:
        units = Units.unpack(probe)
        with self._lock:
            kept = self._details[case].copy()
        ours, theirs = units.values.mean(axis=0), kept["values"].astype(np.float32)
        cosines = (ours * theirs).sum(axis=1) / (np.linalg.norm(ours, axis=1) * np.linalg.norm(theirs, axis=1) + 1e-9)
        return np.where(units.visible & kept["visible"], cosines.clip(0, 1).reshape(GRID), np.nan)


def _scales(vectors: np.ndarray, space: discriminant.Discriminant) -> np.ndarray:
    """What brings each case to a length of 1 in `space`."""
    chunks = np.array_split(vectors, len(vectors) // _CHUNK + 1)
    return 1 / (np.concatenate([np.linalg.norm(space.project(chunk), axis=(1, 2)) for chunk in chunks]) + 1e-9)
