"""Compares two described faces, and averages several descriptions of one."""

from collections.abc import Sequence

import numpy as np

from facecase.methods import Comparison, Description
from facecase.methods.cells import kernels, strengths
from facecase.methods.cells.calibration import STRENGTHS, Calibration
from facecase.methods.cells.description import averaged, layout, unpack


class CellComparer:
    def __init__(self, calibration: Calibration) -> None:
        self._length, self._spreads = calibration.means.shape[1], calibration.spreads
        self._curve = np.stack([STRENGTHS, calibration.likenesses])
        blank = Description(bytes(layout(self._length).itemsize))  # so that no visitor waits for the kernels
        self.compare(blank, blank)

    def compare(self, first: Description, second: Description) -> Comparison:
        ours, theirs = unpack(first, self._length)[0], unpack(second, self._length)[0]
        cosine = kernels.cosine(ours, theirs, np.empty((2, self._length), np.int16))
        return Comparison(*strengths.pair(ours, theirs, cosine, 0.0, self._spreads, self._curve))

    def average(self, descriptions: Sequence[Description], weights: Sequence[float]) -> Description:
        return averaged(np.concatenate([unpack(each, self._length) for each in descriptions]), np.array(weights))
