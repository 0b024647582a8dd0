"""Squared Euclidean distances between units. `rows` is (cases, bytes) uint8, laid out as `Layout` says."""

from collections.abc import Iterable

import numpy as np

from facecase.host.kernel import kernel


@kernel
def local_distances(rows: np.ndarray, units: np.ndarray) -> np.ndarray:
    """The paper's matrix L: from each of a probe's (units, numbers) to the same unit of each case."""
    count, numbers = units.shape
    distances = np.empty((len(rows), count), np.int32)
    for case in range(len(rows)):
        for unit in range(count):
            distances[case, unit] = _distance(rows[case, unit * numbers : (unit + 1) * numbers], units[unit])
    return distances


@kernel
def masked_distances(rows: np.ndarray, units: np.ndarray, visible: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each case, the distance summed over the units that both it and the probe show, and how many those are."""
    count, numbers = units.shape
    totals, shared, probe = np.zeros(len(rows), np.float32), np.zeros(len(rows), np.float32), units.ravel()
    for case in range(len(rows)):
        row, first = rows[case], 0
        for unit in range(count + 1):  # each run of shared units is one long loop
            if unit == count or not (visible[unit] and row[count * numbers + unit]):
                if unit > first:
                    start, end = first * numbers, unit * numbers
                    totals[case] += _distance(row[start:end], probe[start:end])
                    shared[case] += unit - first
                first = unit + 1
    return totals, shared


@kernel
def _distance(a: np.ndarray, b: np.ndarray) -> int:
    total = np.int32(0)
    for index in range(len(b)):  # the casts keep the sum narrow enough for packed multiplies
        difference = np.int32(np.int32(a[index]) - np.int32(b[index]))
        total = np.int32(total + np.int32(difference * difference))
    return int(total)


def least_threshold(validation: Iterable[np.ndarray]) -> float:
    """The paper's threshold: the lowest that hides no unit of any unoccluded photo, given each one's matrix L."""
    return max((float(distances.min(0).max()) + 1 for distances in validation), default=np.inf)
