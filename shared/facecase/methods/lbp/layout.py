"""A description's bytes: the units, then one byte a unit that says if it is visible, then the photo's conditions."""

from dataclasses import dataclass

import numpy as np

from facecase.methods import Description

CONDITIONS = 8
"""This many of the strongest factors, as a vector of length `CONDITION_SCALE`, stand for pose, light and camera."""

CONDITION_SCALE = 127
UNIT_SCALE = 200
"""The length of a unit of the `fitted` descriptor."""


@dataclass(frozen=True)
class Layout:
    """For `side` × `side` units of `numbers` bytes. Its methods take one row of bytes or a table of them."""

    side: int
    numbers: int

    @property
    def size(self) -> int:
        return self.side**2 * (self.numbers + 1) + CONDITIONS

    def pack(self, units: np.ndarray, visible: np.ndarray, conditions: np.ndarray) -> Description:
        signed = np.rint(conditions * CONDITION_SCALE).astype(np.int8)
        return Description(units.tobytes() + visible.astype(np.uint8).tobytes() + signed.tobytes())

    def row(self, description: Description) -> np.ndarray:
        if len(description.data) != self.size:
            raise ValueError(f"a description of this method has {self.size} bytes, not {len(description.data)}")
        return np.frombuffer(description.data, np.uint8).copy()

    def units(self, rows: np.ndarray) -> np.ndarray:
        return rows[..., : self.side**2 * self.numbers].reshape(*rows.shape[:-1], self.side**2, self.numbers)

    def visible(self, rows: np.ndarray) -> np.ndarray:
        return rows[..., self.side**2 * self.numbers : -CONDITIONS] > 0

    def conditions(self, rows: np.ndarray) -> np.ndarray:
        return rows[..., -CONDITIONS:].view(np.int8) / np.float32(CONDITION_SCALE)


LAYOUTS = {"fitted": Layout(6, 64), "single": Layout(8, 59), "multi": Layout(6, 295), "projected": Layout(6, 150)}
