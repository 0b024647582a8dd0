"""Uniform local binary patterns of 8 neighbours at radius 2 (Ojala, Pietikäinen and Mäenpää 2002)."""

import numpy as np

from facecase.host.kernel import kernel

LABELS = 59
"""58 patterns with at most two changes between 0 and 1, and one label for all the others."""

FLAT = 57
"""The label of a pixel with no darker neighbour."""

# A diagonal neighbour lies 1.41421 pixels along each axis. These are its bilinear weights, over the farthest pixel's.
_SIDE = np.float32(0.58579 / 0.41421)
_NEAR = np.float32((0.58579 / 0.41421) ** 2)


def _labels() -> np.ndarray:
    """The label of each 8-bit pattern, numbered as by scikit-image's `nri_uniform`."""
    labels = np.full(256, LABELS - 1, np.uint8)
    labels[0], labels[255] = 0, FLAT
    for ones in range(1, 8):
        for turn in range(8):
            run = (2**ones - 1) << -turn % 8
            labels[(run | run >> 8) & 255] = 8 * ones - 7 + turn
    return labels


_LABELS = _labels()


def histograms(image: np.ndarray, side: int) -> np.ndarray:
    """Counts of each label in squares of `side` pixels of a 2-D picture, as (rows, columns, `LABELS`) uint16.

    The 2 pixels along each edge only serve as neighbours.
    """
    return _count(_patterns(np.ascontiguousarray(image, np.float32)), _LABELS, side)


@kernel
def _patterns(image: np.ndarray) -> np.ndarray:
    """Bit 0 is the right neighbour, and the rest follow anticlockwise. Interpolating differences keeps ties exact."""
    patterns = np.empty((image.shape[0] - 4, image.shape[1] - 4), np.uint8)
    for y in range(patterns.shape[0]):
        top, above, level, below, bottom = image[y], image[y + 1], image[y + 2], image[y + 3], image[y + 4]
        for x in range(patterns.shape[1]):
            centre = level[x + 2]
            patterns[y, x] = (
                (level[x + 4] >= centre)
                | _diagonal(above[x + 3], above[x + 4], top[x + 3], top[x + 4], centre) << 1
                | (top[x + 2] >= centre) << 2
                | _diagonal(above[x + 1], above[x], top[x + 1], top[x], centre) << 3
                | (level[x] >= centre) << 4
                | _diagonal(below[x + 1], below[x], bottom[x + 1], bottom[x], centre) << 5
                | (bottom[x + 2] >= centre) << 6
                | _diagonal(below[x + 3], below[x + 4], bottom[x + 3], bottom[x + 4], centre) << 7
            )
    return patterns


@kernel
def _diagonal(near: float, beside: float, beyond: float, far: float, centre: float) -> bool:
    return bool(_NEAR * (near - centre) + _SIDE * ((beside - centre) + (beyond - centre)) >= centre - far)


@kernel
def _count(patterns: np.ndarray, labels: np.ndarray, side: int) -> np.ndarray:
    counts = np.zeros((patterns.shape[0] // side, patterns.shape[1] // side, LABELS), np.uint16)
    for y in range(counts.shape[0] * side):
        line, squares = patterns[y], counts[y // side]
        for x in range(side):  # square by square innermost, so that successive counts do not wait for each other
            for column in range(squares.shape[0]):
                squares[column, labels[line[np.uint32(column * side + x)]]] += 1
    return counts
