"""The non-subsampled contourlet transform (da Cunha, Zhou and Do 2006), with 3 levels of 4 directions.

Every filter is finite, and nothing is subsampled, so each sub-band is one circular convolution of the picture. The
tree of filters is multiplied out once for each size of picture and applied through the FFT.
"""

import functools
import math

import numpy as np
from numpy.polynomial import Polynomial
from scipy import fft

LEVELS = 3
DIRECTIONS = 4

_ROOT = math.sqrt(2)
ANALYSIS = Polynomial([0.5, 0.5]) * Polynomial([_ROOT, 1 - _ROOT])
"""The prototype of the directional filters."""

SHARPEN = Polynomial([0, 1.5, 0, -0.5])
"""The maximally flat step from −1 to 1 that steepens the edges of the fans."""


def decompose(picture: np.ndarray, added: bool = False) -> np.ndarray:
    """The sub-bands of a (height, width) float32 picture, which is taken as periodic: (13, height, width).

    The finest level's four directions come first and the low-pass band last. With `added`, each level's directions
    are summed, which gives (4, height, width).
    """
    return fft.irfft2(fft.rfft2(picture) * _analysis(picture.shape, added), picture.shape, overwrite_x=True)


@functools.lru_cache(maxsize=4)
def _analysis(shape: tuple[int, int], added: bool) -> np.ndarray:
    """Each sub-band's frequency response. The pyramid's low-pass is the cubic spline, and its high-pass the rest."""
    down, across = np.meshgrid(2 * np.pi * fft.fftfreq(shape[0]), 2 * np.pi * fft.rfftfreq(shape[1]), indexing="ij")
    passed = np.ones_like(down)
    filters = []
    for _ in range(LEVELS):
        low = ((1 + np.cos(down)) * (1 + np.cos(across)) / 4) ** 2
        wedges = [passed * (1 - low) * wedge for wedge in _wedges(down, across)]
        filters += [np.sum(wedges, axis=0)] if added else wedges
        passed, down, across = passed * low, 2 * down, 2 * across
    return np.array([*filters, passed], np.float32)


def _wedges(down: np.ndarray, across: np.ndarray) -> list[np.ndarray]:
    """Four directions: a pair of fan filters, each followed by the same pair upsampled on the quincunx lattice."""
    fan = SHARPEN((np.cos(down) - np.cos(across)) / 2)
    quadrant = SHARPEN((np.cos(down + across) - np.cos(down - across)) / 2)
    return [ANALYSIS(first * fan) * ANALYSIS(second * quadrant) for first in (1, -1) for second in (1, -1)]
