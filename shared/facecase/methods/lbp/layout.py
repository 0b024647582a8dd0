"""A description's bytes: the units, then one byte a unit that says if it is visible, then the photo's conditions.

The paper's descriptors have no scale on which two faces alone can be judged, so a whole `fitted` description follows.
"""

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
    appendix: int = 0
    """The bytes of a description that follow its row."""

    @property
    def size(self) -> int:
        return self.side**2 * (self.numbers + 1) + CONDITIONS

    def pack(self, units: np.ndarray, visible: np.ndarray, conditions: np.ndarray, fitted: bytes = b"") -> Description:
        signed = np.rint(conditions * CONDITION_SCALE).astype(np.int8)
        return Description(
            units.tobytes() + visible.astype(np.uint8).tobytes() + signed.tobytes() + fitted.ljust(self.appendix, b"\0")
        )

    def row(self, description: Description) -> np.ndarray:
        return self._bytes(description)[: self.size].copy()

    def fitted_row(self, description: Description) -> np.ndarray:
        """The same face as a row of `FITTED`."""
        return self._bytes(description)[-FITTED.size :].copy()

    def _bytes(self, description: Description) -> np.ndarray:
        if len(description.data) != (size := self.size + self.appendix):
            raise ValueError(f"a description of this method has {size} bytes, not {len(description.data)}")
        return np.frombuffer(description.data, np.uint8)

    def units(self, rows: np.ndarray) -> np.ndarray:
        return rows[..., : self.side**2 * self.numbers].reshape(*rows.shape[:-1], self.side**2, self.numbers)

    def visible(self, rows: np.ndarray) -> np.ndarray:
        return rows[..., self.side**2 * self.numbers : -CONDITIONS] > 0

    def conditions(self, rows: np.ndarray) -> np.ndarray:
        return rows[..., -CONDITIONS:].view(np.int8) / np.float32(CONDITION_SCALE)


FITTED = Layout(6, 64)
LAYOUTS = {
    "fitted": FITTED,
    "single": Layout(8, 59, FITTED.size),
    "multi": Layout(6, 295, FITTED.size),
    "projected": Layout(6, 150, FITTED.size),
}
