"""Where the eye strip lies on a face, and the `Face` that stands for a ready-cut strip."""

import cv2
import numpy as np

from facecase.vision.face import CROP_SIDE, TEMPLATE, Face, shrink

HEIGHT, WIDTH = 76, 256
PATCH = 32
GRID = (3, 8)
"""Rows and columns of patches. The rows overlap, as 76 is no multiple of 32."""

_SIDE, _ABOVE, _BELOW = 0.48, 0.52, 0.24
"""How far the strip reaches from the eyes, in units of the distance between them."""

_EYES = np.array([[_SIDE, _ABOVE], [1 + _SIDE, _ABOVE]])
_SIZE = np.array([1 + 2 * _SIDE, _ABOVE + _BELOW])
_APART = float(TEMPLATE[1, 0] - TEMPLATE[0, 0])
_X, _Y = TEMPLATE[0].tolist()
_FACE_WIDTH = 1.1
"""A face's width over its strip's."""

_USUAL_EYES = np.array([[0.25, 0.58], [0.75, 0.58]])
"""Where the eyes are first sought in a ready-cut strip, as shares of its width and height."""

EXTENT = (_X - _SIDE * _APART, _Y - _ABOVE * _APART, _X + (1 + _SIDE) * _APART, _Y + _BELOW * _APART)
"""The strip's left, top, right and bottom on `TEMPLATE`."""


def strip_face(image: np.ndarray) -> Face:
    """The `Face` of a BGR picture that is already cut to the eyes: temple to temple, eyebrows to lower lids."""
    width = image.shape[1] * _FACE_WIDTH
    image = shrink(image, min(1.0, CROP_SIDE / max(image.shape[:2]))).copy()
    eyes = _USUAL_EYES * image.shape[1::-1]
    landmarks = eyes[0] + (TEMPLATE - TEMPLATE[0]) * (eyes[1, 0] - eyes[0, 0]) / _APART
    landmarks[:2] = eyes
    return Face(image, landmarks.astype(np.float32), width, 1.0, strip=True)


def cut_strip(image: np.ndarray, eyes: np.ndarray, size: tuple[int, int], margin: tuple[int, int]) -> np.ndarray:
    """The strip around two `eyes` at `size` (width, height), with `margin` more pixels of its surroundings a side."""
    steps = axes(eyes).T * _SIZE / size
    origin = eyes[0] - _EYES[0] @ axes(eyes) + steps @ (0.5 - np.array(margin))
    return cv2.warpAffine(
        image,
        np.column_stack([steps, origin]),
        (size[0] + 2 * margin[0], size[1] + 2 * margin[1]),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )


def axes(eyes: np.ndarray) -> np.ndarray:
    """The step from the left eye to the right one, and the same step turned to point down the face."""
    x, y = eyes[1] - eyes[0]
    return np.array([[x, y], [-y, x]])


def log_light(picture: np.ndarray) -> np.ndarray:
    """The logarithm of a uint8 picture over its mean, in which an edge is as strong in shadow as in light."""
    mean = cv2.mean(picture)[0] + 4
    return cv2.LUT(np.ascontiguousarray(picture), np.log(np.arange(256, dtype=np.float32) / mean + 0.08))
