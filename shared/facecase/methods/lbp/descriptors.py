"""The aligned picture of a face, and the paper's three descriptors of it, each as (units, numbers) uint8."""

import functools

import cv2
import numpy as np

from facecase.methods.lbp import EXTENT
from facecase.methods.lbp.patterns import LABELS, histograms
from facecase.vision.face import TEMPLATE, Face, shrink, similarity

SIDE = 96
"""Pixels a side under the units. The picture has 2 more all round, which only serve as neighbours."""

_SCALE = SIDE / (EXTENT[2] - EXTENT[0])
_POINTS = (TEMPLATE - EXTENT[:2]) * _SCALE + 2
_REACH = 40
"""A typical distance of a unit from the middle, in pixels."""

_SMOOTHING = 0.8
_PROJECTED = 150


def posed(face: Face) -> tuple[np.ndarray, np.ndarray]:
    """The face in grey, no larger than is needed, and its pose: the 3×3 matrix from there to the aligned picture."""
    pose = np.vstack([similarity(face.landmarks, _POINTS), (0, 0, 1)])
    scale = float(np.clip(np.hypot(*pose[0, :2]), 0.01, 1))
    pose[:, :2] /= scale
    return shrink(cv2.cvtColor(face.image, cv2.COLOR_BGR2GRAY), scale), pose


def movement(step: np.ndarray) -> np.ndarray:
    """The 3×3 matrix that grows, turns, and shifts right and down an aligned picture, each by so many pixels."""
    (grow, turn), (right, down), middle = step[:2] / _REACH, step[2:], (SIDE + 3) / 2
    return np.array(
        [[1 + grow, -turn, right - middle * (grow - turn)], [turn, 1 + grow, down - middle * (grow + turn)], [0, 0, 1]]
    )


def unit_means(image: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """The mean of a float picture under each of the 36 units, with 0 beyond its edges."""
    under = cv2.warpAffine(image, pose[:2] - ((0, 0, 2), (0, 0, 2)), (SIDE, SIDE))
    return cv2.resize(under, (6, 6), interpolation=cv2.INTER_AREA).ravel()


def picture(grey: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """The aligned, equalised picture. A little smoothing keeps a camera's noise out of the patterns."""
    upright = cv2.warpAffine(grey, pose[:2], (SIDE + 4, SIDE + 4), borderMode=cv2.BORDER_REPLICATE)
    return cv2.equalizeHist(cv2.GaussianBlur(upright, (5, 5), _SMOOTHING))


def single(picture: np.ndarray) -> np.ndarray:
    """8×8 units of one histogram each: 3,776 numbers."""
    return histograms(picture, SIDE // 8).reshape(64, LABELS).astype(np.uint8)


def multi(picture: np.ndarray) -> np.ndarray:
    """6×6 units, each the histograms of its four quarters and then of the whole: 10,620 numbers.

    A unit that is all one pattern counts 255 of it rather than 256.
    """
    quarters = histograms(picture, SIDE // 12).astype(np.uint8).reshape(6, 2, 6, 2 * LABELS)
    units = np.empty((6, 6, 5 * LABELS), np.uint8)
    units[..., : 2 * LABELS], units[..., 2 * LABELS : 4 * LABELS] = quarters[:, 0], quarters[:, 1]
    halves = (quarters[:, 0] + quarters[:, 1]).reshape(36, 2, LABELS)
    units[..., 4 * LABELS :] = cv2.add(halves[:, 0], halves[:, 1]).reshape(6, 6, LABELS)
    return units.reshape(36, -1)


def projected(picture: np.ndarray) -> np.ndarray:
    """Each unit of `multi` under one Gaussian random projection to 150 numbers, about 128: 5,400 numbers."""
    return as_bytes(multi(picture).astype(np.float32) @ _projection())


def as_bytes(values: np.ndarray) -> np.ndarray:
    """Rounds signed values to uint8 about 128, which keeps the distances between them."""
    return (values + 128.5).clip(0, 255).astype(np.uint8)


@functools.cache
def _projection() -> np.ndarray:
    """Scaled by 1/√k, which preserves distances. NumPy never changes what `RandomState` draws from a seed."""
    return (np.random.RandomState(2017).standard_normal((5 * LABELS, _PROJECTED)) / _PROJECTED**0.5).astype(np.float32)
