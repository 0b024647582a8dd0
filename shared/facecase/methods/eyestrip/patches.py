"""The paper's features of one channel of a strip: contourlet sub-bands, then a histogram for each patch of each."""

import cv2
import numpy as np

from facecase.methods.eyestrip.contourlet import DIRECTIONS, decompose
from facecase.methods.eyestrip.strip import GRID, HEIGHT, PATCH, WIDTH, log_light
from facecase.methods.eyestrip.weber import weber_histograms
from facecase.methods.lbp import patterns
from facecase.settings.eyestrip import EyeStrip

MIRRORED = (10, 16)
"""Rows and columns mirrored onto each side. They keep opposite edges apart, and give the FFT a size it likes."""

GAINS = (5, 10, 16, 60)
"""For each level and the low-pass band. They bring the excitation of a typical face to the bend of the arctangent."""

FLOOR = 0.2
CELL = 4
_SOFT_EDGE = 16


def _shares(pixels: int, patches: int) -> np.ndarray:
    """How much each cell along one side counts in each patch. Edges are ramps, so small shifts matter little."""
    centres = np.linspace(PATCH / 2, pixels - PATCH / 2, patches)
    apart = np.abs(np.arange(CELL / 2, pixels, CELL) - centres[:, None])
    return (0.5 + (PATCH / 2 - apart) / _SOFT_EDGE).clip(0, 1).astype(np.float32)


ROW_SHARES, COLUMN_SHARES = _shares(HEIGHT, GRID[0]), _shares(WIDTH, GRID[1])


def patch_histograms(strip: np.ndarray, options: EyeStrip) -> np.ndarray:
    """From a (76, 256) uint8 channel, one row a patch: the square roots of its histograms, band after band."""
    rows, columns = MIRRORED
    bands = decompose(
        log_light(cv2.copyMakeBorder(strip, rows, rows, columns, columns, cv2.BORDER_REFLECT)), options.addition
    )
    gains = GAINS if options.addition else [*np.repeat(GAINS[:-1], DIRECTIONS), GAINS[-1]]
    counts = []
    for band, gain in zip(bands, gains, strict=True):
        if options.texture == "weber":
            cells = weber_histograms(band[rows - 1 : 1 - rows, columns - 1 : 1 - columns], CELL, gain, FLOOR)
        else:
            cells = patterns.histograms(band[rows - 2 : 2 - rows, columns - 2 : 2 - columns], CELL)
        counts.append(COLUMN_SHARES @ (ROW_SHARES @ cells.reshape(len(cells), -1)).reshape(GRID[0], *cells.shape[1:]))
    histograms = np.stack(counts, axis=2)
    # Half of the divisor is the band's mean over the patches, so a patch of bare skin stays fainter than an eye.
    totals = histograms.sum(axis=3, keepdims=True)
    return np.sqrt(histograms / (totals + totals.mean(axis=(0, 1)) + 1)).reshape(GRID[0] * GRID[1], -1)
