"""A small network that looks at a face before it is described: it corrects the alignment and finds what is hidden.

A detector guesses the landmarks under a mask, and the face then lies askew on the template. The aligner was fitted to
place a covered face where the bare one would lie.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from facecase.methods.cells import shipped
from facecase.networks import runtime
from facecase.vision.face import TEMPLATE, Face, similarity

VIEW_SIDE = 128
"""The aligner's view: the template's 112 pixels and a margin. It sees this at half size, and maps it at an eighth."""

MAP_SIDE = 28
"""The side of the map of what is hidden, which covers the template."""

_MARGIN = (VIEW_SIDE - 112) / 2
_CROP = np.array([[1, 0, -_MARGIN], [0, 1, -_MARGIN], [0, 0, 1]])
_MOST_LOOKS = 3
_SMALL_SHIFT = 6
"""After a larger correction, in pixels, the aligner looks again."""

VIEW_TEMPLATE = TEMPLATE + _MARGIN
ANCHORS = np.array([[44.0, 64.0], [84.0, 84.0]])
"""Two points of a well aligned view. The aligner says how far from there they lie in the view that it is given."""


class Aligner:
    def __init__(self, providers: Sequence[str] = ()) -> None:
        self._session = runtime.session(f"aligner-{shipped.version()}", shipped.ALIGNER.read_bytes, providers)

    def look(self, face: Face) -> tuple[np.ndarray, np.ndarray]:
        """The aligned face, (112, 112, 3) uint8 BGR, and how hidden each part of it is, from 0 to 1."""
        to_view = similarity(face.landmarks, VIEW_TEMPLATE)
        for _ in range(_MOST_LOOKS):
            seen = view(face.image, to_view).transpose(2, 0, 1)[None].astype(np.float32)
            shifts, hidden = self._session.run(None, {"view": seen})
            correction = np.vstack([similarity(ANCHORS + shifts.reshape(2, 2), ANCHORS), (0, 0, 1)])
            to_view = correction[:2] @ np.vstack([to_view, (0, 0, 1)])
            if np.abs(shifts).max() < _SMALL_SHIFT:
                break
        # Black beyond the photo, as the network was taught. Smeared edges would make tight crops look alike.
        picture = cv2.warpAffine(face.image, _CROP[:2] @ np.vstack([to_view, (0, 0, 1)]), (112, 112))
        to_map = _enlarging(MAP_SIDE / 112)[:2] @ _CROP @ correction @ _enlarging(8)
        return picture, _warp(hidden[0, 0], to_map, MAP_SIDE)


def view(image: np.ndarray, to_view: np.ndarray) -> np.ndarray:
    """What the aligner is shown."""
    return cv2.resize(_warp(image, to_view, VIEW_SIDE), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _warp(image: np.ndarray, matrix: np.ndarray, side: int) -> np.ndarray:
    return cv2.warpAffine(image, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE)


def _enlarging(times: float) -> np.ndarray:
    """Where resizing takes a pixel's centre."""
    return np.array([[times, 0, (times - 1) / 2], [0, times, (times - 1) / 2], [0, 0, 1]])
