"""What a description holds: each patch of each colour channel, and how hidden the patch is."""

from typing import NamedTuple

import numpy as np

from facecase.events import Occlusion, Part
from facecase.methods import Description
from facecase.methods.eyestrip.strip import GRID

UNIT = 48
"""Numbers kept of a patch's histograms."""

SHAPE = (3, GRID[0] * GRID[1], UNIT)
EYE_PATCHES = np.ix_([1, 2], [1, 2, 5, 6])

_LAYOUT = np.dtype([("values", "<f2", SHAPE), ("hidden", "<f2", GRID)])


class Units(NamedTuple):
    """`values` has `SHAPE`. `hidden` is the chance, on `GRID`, that a patch is hidden."""

    values: np.ndarray
    hidden: np.ndarray

    def pack(self) -> Description:
        return Description(np.array((self.values, self.hidden), _LAYOUT).tobytes())

    @classmethod
    def unpack(cls, description: Description) -> "Units":
        if len(description.data) != _LAYOUT.itemsize or not np.isfinite(np.frombuffer(description.data, "<f2")).all():
            raise ValueError("not a description made by eyestrip")
        record = np.frombuffer(description.data, _LAYOUT)[0]
        return cls(record["values"].astype(np.float32), record["hidden"].astype(np.float32).clip(0, 1))

    @property
    def visible(self) -> np.ndarray:
        return self.hidden < 0.5

    @property
    def trust(self) -> np.ndarray:
        """Each patch's weight. A hidden one keeps a little, so that a face wrongly judged covered is still ranked."""
        return 1 - 0.85 * self.hidden.ravel()

    def occlusion(self) -> Occlusion:
        """The strip shows neither nose nor mouth, so they are never reported."""
        hidden: list[Part] = []
        if self.visible[0].mean() <= 0.25:
            hidden.append("forehead")
        if self.hidden[EYE_PATCHES].mean() > 0.5:
            hidden.append("eyes")
        return Occlusion(self.visible.astype(int).tolist(), round(float(self.visible.mean()), 2), hidden)
