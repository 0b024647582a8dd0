"""The photo check: whether a face is a live person's, or a print or a screen that is held up."""

import math
from collections.abc import Callable, Sequence

import cv2
import numpy as np

from facecase.events import Box
from facecase.networks import models
from facecase.settings import Settings
from facecase.vision.boxes import fitted
from facecase.vision.face import Detection, shrink
from facecase.vision.minifas import SIDE, MiniFasNet
from facecase.vision.photos import Photo

PHOTO_BELOW = 0.1
"""A face is flagged where its chance of being live is under this."""

_NEAR, _WIDE = 2.7, 4.0
"""How many times the face's size each network was trained to see."""
_LEAST_WIDTH = 30
_LEAST_REACH = 1.5
_LEAST_COLOUR = 4.0
_MOST_SIDE = 320


class PhotoCheck:
    """Several threads may use it at once."""

    def __init__(self, near: MiniFasNet, wide: MiniFasNet) -> None:
        self._near, self._wide = near, wide

    def chance_live(
        self, face: Detection, size: tuple[int, int], pixels: Callable[[Box, float], np.ndarray]
    ) -> float | None:
        """None where the face is too small, too tightly cropped or too grey to judge.

        `size` is the picture's width and height. `pixels` gives a box of it as BGR at a scale, and is asked only for
        boxes within `setting`.
        """
        if not can_judge(face, size):
            return None

        def square(reach: float) -> np.ndarray:
            box = setting(face, size, reach)
            return cv2.resize(pixels(box, min(1.0, _MOST_SIDE / box[2])), (SIDE, SIDE))

        if _colour(near := square(_NEAR)) < _LEAST_COLOUR:
            return None
        chance = self._near.chance_live(near)
        if chance >= 2 * PHOTO_BELOW:  # the other network cannot bring the mean under the bar
            return chance
        return (chance + self._wide.chance_live(square(_WIDE))) / 2

    def is_live(self, photo: Photo, face: Detection) -> bool | None:
        size = photo.width, photo.height

        def pixels(box: Box, scale: float) -> np.ndarray:
            image, has = photo.at_least(scale)
            left, top, width, height = (round(each * has) for each in box)
            return shrink(image[top : top + height, left : left + width], min(1.0, scale / has))

        chance = self.chance_live(face, size, pixels)
        return None if chance is None else chance >= PHOTO_BELOW


def load_photo_check(settings: Settings) -> PhotoCheck | None:
    """None unless both model files are at hand."""
    near, wide = (models.at_hand(model, settings) for model in (models.MINIFAS_NEAR, models.MINIFAS_WIDE))
    return PhotoCheck(*(MiniFasNet(path, settings.providers) for path in (near, wide))) if near and wide else None


def can_judge(face: Detection, size: Sequence[int]) -> bool:
    """Whether the face is large enough, and its picture shows enough around it."""
    return face.box[2] >= _LEAST_WIDTH and min(size) >= _LEAST_REACH * _side(face)


def setting(face: Detection, size: Sequence[int], reach: float = _WIDE) -> Box:
    """The square around a face that the check looks at, moved and shrunk as far as it must be to fit the picture."""
    side = min(reach * _side(face), *size)
    return fitted(face.centre, side, side, size)


def _side(face: Detection) -> float:
    return math.sqrt(face.box[2] * face.box[3])


def _colour(image: np.ndarray) -> float:
    """In grey levels, how much red and blue vary that green does not explain. A tinted grey picture has none either."""
    pixels = image.reshape(-1, 3)[::3]
    pixels = pixels[pixels.max(1) < 250]
    if len(pixels) < 100:
        return 0.0
    spread = np.cov(pixels.T)
    explained = (spread[0, 1] ** 2 + spread[2, 1] ** 2) / (spread[1, 1] + 1e-6)
    return math.sqrt(max(0.0, spread[0, 0] + spread[2, 2] - explained))
