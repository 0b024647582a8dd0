"""Finds faces in the regions of a frame, each at no larger a scale than it needs."""

import math

import cv2
import numpy as np

from facecase.events import Box
from facecase.tracking.scope import Scope
from facecase.tracking.tracker import TrackedDetection
from facecase.vision.boxes import common, grown
from facecase.vision.detector import Detector
from facecase.vision.face import Detection, Face, crop_box, cropped, shrink
from facecase.vision.picture import Picture

_PATCH = 12
_GOOD_FIT = 0.8
_COVERED = 2.6
"""A covered face must be this many times wider than a bare one to be found."""
_FINER, _FINE_PIXELS = 1.6, 130_000
_LARGEST_FACE = 260
"""Detectors miss faces much wider than this, so a region that could hold one is searched again, smaller."""
_MOST_PIXELS = 4096 * 2304


def search(region: Picture, scope: Scope, detector: Detector, pixels: int | None) -> list[Detection]:
    """The faces in a region that the scope admits, in the frame's pixels. Their landmarks may be coarse.

    The region is shrunk to about `pixels`, but never so far as to lose the scope's smallest bare face. Someone far
    away moves only a small region, which is therefore searched finely enough for a small, covered face. Without
    `pixels` the search is a fine one, for such faces in a large region.
    """
    coarse = detector.least_width / scope.least_face
    least, pixels = (coarse, pixels) if pixels else (coarse * _FINER, _FINE_PIXELS)
    scale = min(max(least, math.sqrt(pixels / region.y.size)), coarse * _COVERED, max(coarse, 1.0))
    scale = min(scale, math.sqrt(_MOST_PIXELS / region.y.size) if scope.min_face else 1.0)
    found = _detect(region, scale, detector)
    if min(region.y.shape) * scale > 1.4 * _LARGEST_FACE:
        large = _detect(region, scale / 4, detector)
        found += [face for face in large if not any(_near(face, other) for other in found)]
    return [face for face in found if face.box[2] >= 0.7 * scope.least_face and scope.includes(*face.centre)]


def find_again(region: Picture, detection: Detection, detector: Detector, width: float) -> Detection | None:
    """Looks for a face where it was, scaled to `width` pixels."""
    around = region.part(grown(detection.box, detection.box[2] * 0.45))
    again = _detect(around, width / detection.box[2], detector)
    return next((face for face in again if _near(face, detection)), None)


def follow(region: Picture, last: TrackedDetection, shift: tuple[float, float]) -> Detection | None:
    """Moves a face by about `shift`, to where its tiny picture fits best. None where that fits nowhere well."""
    x, y, width, height = last.detection.box
    expected = round(x + shift[0] - width / 2), round(y + shift[1] - height / 2), round(2 * width), round(2 * height)
    if not common(expected, region.box):
        return None
    around = region.part(expected)
    cells = round(around.box[2] * _PATCH / width), round(around.box[3] * _PATCH / height)
    if min(cells) <= _PATCH:
        return None
    fits = cv2.matchTemplate(_tiny(around.y, cells), last.patch.reshape(_PATCH, _PATCH), cv2.TM_CCOEFF_NORMED)
    _, fit, _, (column, row) = cv2.minMaxLoc(fits)
    if fit < _GOOD_FIT:
        return None
    left, top = around.left + column * around.box[2] / cells[0], around.top + row * around.box[3] / cells[1]
    return last.detection.moved(1, left - x, top - y)


def cut(region: Picture, detection: Detection) -> Face:
    """Cuts a detected face out of a region. Only the crop is converted to colour."""
    crop = region.part(crop_box(detection, region.left + region.box[2], region.top + region.box[3]))
    return cropped(detection, crop.box, crop.bgr)


def patch(region: Picture, box: Box) -> np.ndarray:
    """A tiny grey picture of a box, as a vector with zero mean and unit length."""
    tiny = _tiny(region.part(box).y, (_PATCH, _PATCH)).ravel()
    tiny -= tiny.mean()
    return tiny / (math.sqrt(tiny @ tiny) + 1e-3)


def _tiny(luma: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    luma = shrink(luma, min(1.0, 2 * max(size[0] / luma.shape[1], size[1] / luma.shape[0])))
    return cv2.resize(cv2.resize(luma, (2 * size[0], 2 * size[1])), size).astype(np.float32)


def _detect(region: Picture, scale: float, detector: Detector) -> list[Detection]:
    return [face.moved(1 / scale, region.left, region.top) for face in detector.detect(region.bgr(scale))]


def _near(a: Detection, b: Detection) -> bool:
    return math.dist(a.centre, b.centre) < max(a.box[2], b.box[2]) / 2
