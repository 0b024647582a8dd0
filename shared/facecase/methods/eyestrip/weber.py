"""Histograms of the Weber local descriptor (Chen et al. 2010): differential excitation by orientation."""

import numpy as np

from facecase.host.kernel import kernel

ORIENTATIONS = 8
EXCITATIONS = 3
BINS = ORIENTATIONS * EXCITATIONS

_PI = np.float32(np.pi)


def weber_histograms(band: np.ndarray, cell: int, gain: float, floor: float) -> np.ndarray:
    """Describes the inside of a float32 `band` that has a border of one pixel: (rows, columns, `BINS`) square cells.

    A pixel's excitation is arctan(`gain` · Σ(neighbour − centre) / (|centre| + `floor`)). The pixel is shared linearly
    between the two nearest excitations and the two nearest orientations, and votes with the root of its gradient, so
    that flat skin, whose orientation is noise, counts little.
    """
    rows, columns = (band.shape[0] - 2) // cell, (band.shape[1] - 2) // cell
    counts = np.zeros((rows, columns, ORIENTATIONS + 1, EXCITATIONS), np.float32)
    _count(np.ascontiguousarray(band), cell, np.float32(gain), np.float32(floor), counts.reshape(rows, -1))
    counts[:, :, 0] += counts[:, :, -1]
    return counts[:, :, :-1].reshape(rows, columns, BINS)


@kernel
def _angle(y: np.float32, x: np.float32) -> np.float32:
    """arctan2 to within 0.0007, as a polynomial that vectorises."""
    ratio = min(abs(x), abs(y)) / max(abs(x), abs(y), np.float32(1e-20))
    square = ratio * ratio
    angle = ratio * (np.float32(0.995354) + square * (np.float32(-0.288679) + square * np.float32(0.079331)))
    angle = _PI / np.float32(2) - angle if abs(y) > abs(x) else angle
    angle = _PI - angle if x < 0 else angle
    return -angle if y < 0 else angle


@kernel
def _count(band: np.ndarray, cell: int, gain: np.float32, floor: np.float32, counts: np.ndarray) -> None:
    width = (band.shape[1] - 2) // cell * cell
    first_bin = (np.arange(width) // cell * (BINS + EXCITATIONS)).astype(np.int32)
    bins = np.empty(width, np.uint32)
    votes, turns, rises = np.empty(width, np.float32), np.empty(width, np.float32), np.empty(width, np.float32)
    for y in range(len(counts) * cell):
        above, row, below = band[y], band[y + 1], band[y + 2]
        for x in range(width):
            centre = row[x + 1]
            around = (
                above[x] + above[x + 1] + above[x + 2] + row[x] + row[x + 2] + below[x] + below[x + 1] + below[x + 2]
            )
            across, down = row[x + 2] - row[x], below[x + 1] - above[x + 1]
            excitation = _angle(gain * (around - np.float32(8) * centre), abs(centre) + floor)
            rise = (excitation / _PI + np.float32(0.5)) * np.float32(EXCITATIONS - 1)
            turn = (_angle(down, across) / _PI + np.float32(1)) * np.float32(ORIENTATIONS / 2)
            level = np.int32(min(rise, np.float32(EXCITATIONS - 2)))
            direction = np.int32(min(turn, np.float32(ORIENTATIONS - 1)))
            bins[x] = first_bin[x] + np.int32(direction * EXCITATIONS) + level
            rises[x], turns[x] = max(rise - np.float32(level), np.float32(0)), turn - np.float32(direction)
            votes[x] = np.sqrt(np.sqrt(across * across + down * down))
        cells = counts[y // cell]
        for x in range(width):
            turned = votes[x] * turns[x]
            kept = votes[x] - turned
            cells[bins[x]] += kept - kept * rises[x]
            cells[bins[x] + 1] += kept * rises[x]
            cells[bins[x] + EXCITATIONS] += turned - turned * rises[x]
            cells[bins[x] + EXCITATIONS + 1] += turned * rises[x]
