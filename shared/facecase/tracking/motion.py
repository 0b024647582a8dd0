"""Finds the parts of a frame that have changed since they were last looked at."""

import cv2
import numpy as np

from facecase.events import Box
from facecase.tracking.scope import Scope
from facecase.vision.boxes import grown

_CELLS_A_FACE = 5
_LEAST_CHANGE = 9
_NOISE_FACTOR = 5
_LEAST_CELLS = 3
_MARGIN = np.ones((7, 7), np.uint8)


class Motion:
    """Compares a coarse copy of each frame with a reference that is renewed only where a change is reported.

    So the slowest change adds up until it is seen, and one that is not asked about is still there next time.
    """

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        cell = scope.least_face / _CELLS_A_FACE
        self._size = max(1, round(scope.size[0] / cell)), max(1, round(scope.size[1] / cell))
        self._zones = cv2.dilate(scope.mask(*self._size), _MARGIN)
        self._reference: np.ndarray | None = None

    def changes(self, luma: np.ndarray) -> list[Box]:
        """Boxes around what changed, with a margin that may reach past the frame. At first, the whole frame."""
        columns, rows = self._size
        coarse = cv2.resize(cv2.resize(luma, (2 * columns, 2 * rows)), self._size, interpolation=cv2.INTER_AREA)
        if self._reference is None:
            self._reference = coarse
            return [(0, 0, *self.scope.size)]

        # Flicker and a change of exposure scale the whole frame, and sensor noise raises its usual difference.
        now, before = coarse[::7, ::7].ravel() + np.float32(1), self._reference[::7, ::7].ravel() + np.float32(1)
        gain = _median(before / now)
        gain = gain if 0.8 < gain < 1.25 else 1.0
        least = max(_LEAST_CHANGE, _NOISE_FACTOR * min(_median(np.abs(now * gain - before)), 4))
        levelled = cv2.convertScaleAbs(coarse, alpha=gain, beta=gain - 1) if gain != 1 else coarse
        changed = self._zones * (cv2.absdiff(levelled, self._reference) > round(least))
        if cv2.countNonZero(changed) < _LEAST_CELLS:
            return []

        boxes = []
        across, down = self.scope.size[0] / columns, self.scope.size[1] / rows
        for outline in cv2.findContours(cv2.dilate(changed, _MARGIN), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            x, y, width, height = cv2.boundingRect(outline)
            area = np.s_[y : y + height, x : x + width]
            if cv2.countNonZero(changed[area]) >= _LEAST_CELLS:
                self._reference[area] = levelled[area]
                boxes.append(grown((x * across, y * down, width * across, height * down), 0))
        return boxes


def _median(values: np.ndarray) -> float:
    middle = len(values) // 2
    return float(np.partition(values, middle)[middle])
