"""The features of `eyestrip` in plain SciPy and NumPy: the peer of its benchmark, and the check on its kernels.

The filters are built here as taps, where the library builds them as frequency responses.
"""

import functools

import numpy as np
from scipy import ndimage, signal

from facecase.methods.eyestrip import contourlet, patches, weber

_SPLINE = np.outer(*[[1, 4, 6, 4, 1]] * 2) / 256
_FAN = np.array([[0, 1, 0], [-1, 0, -1], [0, 1, 0]]) / 4
_QUADRANT = np.array([[1, 0, -1], [0, 0, 0], [-1, 0, 1]]) / 4
_RING = np.array([[1, 1, 1], [1, -8, 1], [1, 1, 1]])


def decompose(picture: np.ndarray, added: bool) -> np.ndarray:
    bands = [signal.fftconvolve(np.pad(picture, len(taps) // 2, "wrap"), taps, "valid") for taps in _filters(added)]
    return np.array(bands)


def weber_histograms(band: np.ndarray, cell: int, gain: float, floor: float) -> np.ndarray:
    rows, columns = (band.shape[0] - 2) // cell, (band.shape[1] - 2) // cell
    inside = np.s_[1 : 1 + rows * cell, 1 : 1 + columns * cell]
    down, across = (ndimage.correlate1d(band, [-1, 0, 1], axis)[inside] for axis in (0, 1))
    excitation = np.arctan(gain * ndimage.correlate(band, _RING)[inside] / (np.abs(band[inside]) + floor))
    rise = (excitation / np.pi + 0.5) * (weber.EXCITATIONS - 1)
    turn = (np.arctan2(down, across) / np.pi + 1) * weber.ORIENTATIONS / 2
    level, direction = rise.astype(int).clip(0, weber.EXCITATIONS - 2), turn.astype(int)
    cells = np.arange(rows * columns).reshape(rows, columns).repeat(cell, 0).repeat(cell, 1)
    votes, counts = np.sqrt(np.hypot(down, across)), np.zeros(rows * columns * weber.BINS)
    for one_direction in (direction, direction + 1):
        for one_level in (level, level + 1):
            bins = cells * weber.BINS + one_direction % weber.ORIENTATIONS * weber.EXCITATIONS + one_level
            shares = (1 - np.abs(turn - one_direction)) * (1 - np.abs(rise - one_level))
            counts += np.bincount(bins.ravel(), (votes * shares).ravel(), len(counts))
    return counts.reshape(rows, columns, weber.BINS)


def patch_histograms(strip: np.ndarray) -> np.ndarray:
    """The default variant: Weber histograms of added sub-bands."""
    rows, columns = patches.MIRRORED
    padded = np.pad(strip, ((rows, rows), (columns, columns)), "symmetric")
    bands = decompose(np.log(padded / (padded.mean() + 4) + 0.08).astype(np.float32), added=True)
    bands = bands[:, rows - 1 : 1 - rows, columns - 1 : 1 - columns]
    cells = [weber_histograms(band, patches.CELL, patches.GAINS[n], patches.FLOOR) for n, band in enumerate(bands)]
    counts = np.einsum("ry,cx,byxn->rcbn", patches.ROW_SHARES, patches.COLUMN_SHARES, cells, optimize=True)
    totals = counts.sum(axis=3, keepdims=True)
    return np.sqrt(counts / (totals + totals.mean(axis=(0, 1)) + 1)).reshape(-1, len(bands) * weber.BINS)


@functools.cache
def _filters(added: bool) -> list[np.ndarray]:
    directions = [
        signal.convolve2d(_mapped(first * _FAN), _mapped(second * _QUADRANT)) for first in (1, -1) for second in (1, -1)
    ]
    passed, filters = np.ones((1, 1)), []
    for level in range(contourlet.LEVELS):
        high = signal.convolve2d(passed, _spread(signal.unit_impulse((5, 5), "mid") - _SPLINE, 2**level))
        wedges = [signal.convolve2d(high, _spread(direction, 2**level)) for direction in directions]
        filters += [np.sum(wedges, axis=0)] if added else wedges
        passed = signal.convolve2d(passed, _spread(_SPLINE, 2**level))
    return [taps.astype(np.float32) for taps in (*filters, passed)]


def _mapped(taps: np.ndarray) -> np.ndarray:
    """McClellan's transform: the prototype, with convolution by `taps` in place of its variable."""
    prototype = contourlet.ANALYSIS(contourlet.SHARPEN)
    result = np.full((1, 1), prototype.coef[-1])
    for coefficient in prototype.coef[-2::-1]:
        result = signal.convolve2d(result, taps)
        result += coefficient * signal.unit_impulse(result.shape, "mid")
    return result


def _spread(taps: np.ndarray, step: int) -> np.ndarray:
    """The filter upsampled: `step` − 1 zeros between its taps."""
    wide = np.zeros([(len(taps) - 1) * step + 1] * 2)
    wide[::step, ::step] = taps
    return wide
