"""A face as a detector finds it, as it is cut out and kept, and as it is aligned."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from facecase.events import Box

TEMPLATE = np.array(
    [[38.2946, 51.6963], [73.5318, 51.5014], [56.0252, 71.7366], [41.5493, 92.3655], [70.7299, 92.2041]], np.float32
)
"""ArcFace's places, in a 112×112 picture, for the eyes, the nose tip and the mouth corners, each pair left first."""

CROP_SIDE = 256
"""A crop is shrunk to this many pixels a side. No method reads finer detail."""

_CROP_MARGIN = 1.5


@dataclass(frozen=True, slots=True)
class Detection:
    """A face in a picture: `box` is x, y, width and height, `landmarks` is (5, 2) in the order of `TEMPLATE`."""

    box: tuple[float, float, float, float]
    landmarks: np.ndarray
    confidence: float

    @property
    def pixel_box(self) -> Box:
        x, y, width, height = self.box
        return round(x), round(y), round(width), round(height)

    @property
    def centre(self) -> tuple[float, float]:
        x, y, width, height = self.box
        return x + width / 2, y + height / 2

    def moved(self, scale: float, left: float, top: float) -> "Detection":
        """The same face in a picture that is `scale` times as large, where this picture starts at `left`, `top`."""
        x, y, width, height = self.box
        return Detection(
            (x * scale + left, y * scale + top, width * scale, height * scale),
            (self.landmarks * scale + (left, top)).astype(np.float32),
            self.confidence,
        )


@dataclass(frozen=True, slots=True)
class Face:
    """A face cut out with a margin: what is described, and what a case keeps.

    `image` is (height, width, 3) uint8 BGR, not rotated. `landmarks` is (5, 2) in its pixels. `width` is the width of
    the face in the source picture. `strip` marks a ready-cut eye strip, whose landmarks are nominal.
    """

    image: np.ndarray
    landmarks: np.ndarray
    width: float
    confidence: float
    strip: bool = False


def crop_box(detection: Detection, width: int, height: int) -> Box:
    """The part of a `width` × `height` picture that a face's crop covers."""
    x, y = detection.centre
    reach = max(detection.box[2:]) * _CROP_MARGIN / 2
    left, top = min(max(0, int(x - reach)), width - 1), min(max(0, int(y - reach)), height - 1)
    right, bottom = min(width, math.ceil(x + reach)), min(height, math.ceil(y + reach))
    return left, top, max(1, right - left), max(1, bottom - top)


def cut(image: np.ndarray, detection: Detection) -> Face:
    """Cuts a detected face out of a BGR picture."""
    left, top, width, height = crop = crop_box(detection, image.shape[1], image.shape[0])
    return cropped(detection, crop, lambda scale: shrink(image[top : top + height, left : left + width], scale).copy())


def cropped(detection: Detection, crop: Box, pixels: Callable[[float], np.ndarray]) -> Face:
    """The face in the box `crop`. `pixels` gives that box as BGR, at the scale that it is asked for."""
    scale = min(1.0, CROP_SIDE / max(crop[2:]))
    landmarks = detection.moved(scale, -crop[0] * scale, -crop[1] * scale).landmarks
    return Face(pixels(scale), landmarks, detection.box[2], detection.confidence)


def shrink(image: np.ndarray, scale: float) -> np.ndarray:
    """Resizes without aliasing. Exact halvings take OpenCV's fast path, and one linear step does the rest."""
    height, width = image.shape[:2]
    size = max(1, round(width * scale)), max(1, round(height * scale))
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        rows, columns = image.shape[0] // 2, image.shape[1] // 2
        image = cv2.resize(image[: 2 * rows, : 2 * columns], (columns, rows), interpolation=cv2.INTER_AREA)
    return image if image.shape[1::-1] == size else cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


def similarity(source: np.ndarray, target: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """The 2×3 rotation, scale and shift that takes `source` points nearest to `target` points, by least squares."""
    weights = np.ones(len(source)) if weights is None else weights
    a, b = source @ (1, 1j), target @ (1, 1j)
    a_mean, b_mean = weights @ a / weights.sum(), weights @ b / weights.sum()
    turn = weights @ ((b - b_mean) * (a - a_mean).conj()) / max(weights @ np.abs(a - a_mean) ** 2, 1e-9)
    shift = b_mean - turn * a_mean
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def aligned(face: Face, side: int = 112) -> np.ndarray:
    """The face on `TEMPLATE`, as (side, side, 3) uint8 BGR."""
    matrix = similarity(face.landmarks, TEMPLATE * (side / 112))
    return cv2.warpAffine(face.image, matrix, (side, side), flags=cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
