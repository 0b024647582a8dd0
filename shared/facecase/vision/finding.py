"""Finds the faces of a photo, from a few pixels wide to filling it, and chooses among them."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import cv2
import numpy as np

from facecase.errors import ConfigError, Refused
from facecase.vision.detector import Detector
from facecase.vision.face import Detection, Face, cut, shrink
from facecase.vision.photos import FIRST_SIDE, Photo
from facecase.vision.yunet import strongest

Choice = Literal["largest", "central", "ask"] | int
"""Which face of a photo is meant. A number counts from the left, starting at 1. `ask` takes only a lone face."""

_SMALLEST_FACE = 24
_FACES_ACROSS = 32
"""The first look finds faces so small that this many would fit across the photo, or smaller."""

_MOST_SIDE = 4096
_TILE = 1024
_DETAIL = 96
"""A face is cut from a decoding in which it is this wide, where the photo has the pixels."""

_GOOD_WIDTHS = (1.0, 2.5)
"""Landmarks are taken from a face whose width lies between these multiples of the detector's best."""

_WHOLE_WIDTHS = (2, 3, 4)
"""A face may fill its photo, which is tried with a margin at these multiples of the best width, until one is found."""

_BACKGROUND = 0.45
"""A face narrower than this share of the largest is in the background."""

_UPRIGHT = 0.89
_LEAD = 0.03
"""Confidences. YuNet also finds faces that lie sideways or upside down, with useless landmarks, but is less sure."""


class Ambiguous(Refused):
    """A photo shows several faces, and none is evidently its subject."""


@dataclass(frozen=True, slots=True)
class Found:
    """A face, and where it is in the photo's own pixels.

    `turned` is how many degrees clockwise the photo was turned to make `face` upright. `detection` is not turned.
    """

    detection: Detection
    face: Face
    turned: int = 0

    @property
    def width(self) -> float:
        return self.face.width


def find_faces(photo: Photo, detector: Detector) -> list[Found]:
    """Every face, largest first. A photo whose faces lie sideways or upside down is turned upright for them."""
    found = _upright_faces(photo, detector)
    confidence = _confidence(each.detection for each in found)
    if confidence >= detector.surely_upright:
        return found
    confidences = {
        degrees: _confidence(each for each, _ in _survey(photo.turned(degrees), detector, finely=False))
        for degrees in (90, 180, 270)
    }
    degrees = max(confidences, key=lambda each: confidences[each])
    if confidences[degrees] <= confidence:
        return found
    upright = photo.turned(degrees)
    turned = _upright_faces(upright, detector)
    if _confidence(each.detection for each in turned) < max(_UPRIGHT, confidence + _LEAD):
        return found
    return [Found(_turned(each.detection, upright, 360 - degrees), each.face, degrees) for each in turned]


def _confidence(detections: Iterable[Detection]) -> float:
    return max((each.confidence for each in detections), default=0.0)


def _turned(detection: Detection, photo: Photo, degrees: int) -> Detection:
    """Where a face is once its photo has been turned clockwise."""
    width, height = photo.width, photo.height
    for _ in range(degrees // 90):
        (x, y, across, down), points = detection.box, detection.landmarks
        landmarks = np.stack([height - points[:, 1], points[:, 0]], 1)
        detection = replace(detection, box=(height - y - down, x, down, across), landmarks=landmarks)
        width, height = height, width
    return detection


def from_the_left(faces: list[Found], photo: Photo) -> list[Found]:
    """The faces in the order in which a `Choice` counts them: from the left of the upright picture."""
    return sorted(faces, key=lambda each: _turned(each.detection, photo, each.turned).centre)


def _upright_faces(photo: Photo, detector: Detector) -> list[Found]:
    surveyed = _survey(photo, detector)
    if not surveyed:
        return []
    image, scale = photo.at_least(_DETAIL / min(detection.box[2] for detection, _ in surveyed))
    settled = (_settle(image, detection.moved(scale, 0, 0), seen / scale, detector) for detection, seen in surveyed)
    found = []
    for detection in strongest([each for each in settled if each]):
        in_photo = detection.moved(1 / scale, 0, 0)
        found.append(Found(in_photo, replace(cut(image, detection), width=in_photo.box[2])))
    return sorted(found, key=lambda each: -each.width)


def choose(faces: list[Found], photo: Photo, choice: Choice | None = None) -> Found:
    """The face that `choice` means. Without one, the photo's evident subject: raises `Ambiguous`, never guessing."""
    if not isinstance(choice, int) and choice not in (None, "largest", "central", "ask"):
        raise ConfigError(f'face must be "largest", "central" or a number from 1, not {choice!r}')
    if not faces:
        raise Refused("no face found")
    if isinstance(choice, int):
        if not 1 <= choice <= len(faces):
            raise Refused(f"there is no face {choice}: the photo shows {len(faces)}")
        return from_the_left(faces, photo)[choice - 1]
    middle = photo.width / 2, photo.height / 2
    largest = max(faces, key=lambda each: each.width)
    central = min(faces, key=lambda each: math.dist(each.detection.centre, middle))
    if choice in ("largest", "central"):
        return largest if choice == "largest" else central
    # A larger face off the middle may be a passer-by's, so even a small central one is in doubt then.
    least = _BACKGROUND * largest.width * (1 if central is largest else 0.5)
    others = [each for each in faces if each is not largest and each.width >= least]
    if central is largest:
        others = [each for each in others if not _is_cut_off(each, photo)]
    if others or (choice == "ask" and len(faces) > 1):
        raise Ambiguous(f"it shows {len(faces)} faces: choose with --face largest, central or N (1 is the leftmost)")
    return largest


def _is_cut_off(found: Found, photo: Photo) -> bool:
    """Whether a third of the face or more lies outside the photo."""
    x, y, width, height = found.detection.box
    inside = (min(x + width, photo.width) - max(x, 0)) * (min(y + height, photo.height) - max(y, 0))
    return inside < 2 / 3 * width * height


def _survey(photo: Photo, detector: Detector, finely: bool = True) -> list[tuple[Detection, float]]:
    """Each face in the photo's pixels, with the scale at which it was seen.

    One look serves most photos. Finer ones follow only while nothing, or something barely large enough, is found.
    """
    scale = min(1.0, max(FIRST_SIDE, _FACES_ACROSS * detector.least_width) / photo.side)
    finest = min(max(1.0, detector.least_width / _SMALLEST_FACE), _MOST_SIDE / photo.side) if finely else scale
    image = photo.pixels(scale)
    seen = [(each.moved(1 / scale, 0, 0), scale) for each in detector.detect(image)]
    side = max(image.shape[:2])
    window = -side / 4, -side / 4, image.shape[1] + side / 4, image.shape[0] + side / 4
    for widths in _WHOLE_WIDTHS:
        if not seen or (widths == _WHOLE_WIDTHS[0] and side > _WHOLE_WIDTHS[-1] * detector.best_width):
            whole = widths * detector.best_width / side
            seen += [(each.moved(1 / scale, 0, 0), scale * whole) for each in _look(image, window, whole, detector)]
    while scale < finest and min((each.box[2] for each, _ in seen), default=0) * scale < 1.5 * detector.least_width:
        scale = finest if 2.5 * scale >= finest else 2 * scale
        seen += [(each.moved(1 / scale, 0, 0), scale) for each in _tiled(photo.pixels(scale), detector)]
    scales = {id(each): scale for each, scale in seen}
    return [(each, scales[id(each)]) for each in strongest([each for each, _ in seen])]


def _tiled(image: np.ndarray, detector: Detector) -> list[Detection]:
    """Detects tile by tile, to bound memory. A face too large for the tiles' overlap was seen at a coarser scale."""
    overlap = round(4 * detector.least_width)
    found = []
    for y, x in itertools.product(range(0, image.shape[0], _TILE), range(0, image.shape[1], _TILE)):
        top, left = max(0, y - overlap), max(0, x - overlap)
        for each in detector.detect(image[top : y + _TILE + overlap, left : x + _TILE + overlap]):
            each = each.moved(1, left, top)
            if x <= each.centre[0] < x + _TILE and y <= each.centre[1] < y + _TILE and each.box[2] < 1.5 * overlap:
                found.append(each)
    return found


def _settle(image: np.ndarray, detection: Detection, seen: float, detector: Detector) -> Detection | None:
    """Looks again at a face seen too small, too large or too near the photo's edge for good landmarks.

    Gives None for what proves to be no face when it is seen closer.
    """
    width, (x, y) = detection.box[2], detection.centre
    least, most = (detector.best_width * times for times in _GOOD_WIDTHS)
    room = min(x, y, image.shape[1] - x, image.shape[0] - y)
    if least <= width * seen <= most and room > 0.7 * width:
        return detection
    reach = max(detection.box[2:]) * 0.9
    again = _look(image, (x - reach, y - reach, x + reach, y + reach), 1.5 * least / width, detector)
    same = [each for each in again if math.dist(each.centre, (x, y)) < width / 2 and each.box[2] > width / 2]
    if same:
        return max(same, key=lambda each: each.confidence)
    return None if seen < 0.5 and width * seen < least else detection


def _look(image: np.ndarray, window: tuple[float, ...], scale: float, detector: Detector) -> list[Detection]:
    """Detects in a window (left, top, right, bottom) resized by `scale`. The window may reach beyond the picture."""
    left, top, right, bottom = (round(edge) for edge in window)
    height, width = image.shape[:2]
    part = image[max(0, top) : max(0, bottom), max(0, left) : max(0, right)]
    if not part.size:
        return []
    above, below, before, after = (round(max(0, gap) * scale) for gap in (-top, bottom - height, -left, right - width))
    padded = cv2.copyMakeBorder(shrink(part, scale), above, below, before, after, cv2.BORDER_CONSTANT)
    origin = max(0, left) - before / scale, max(0, top) - above / scale
    return [each.moved(1 / scale, *origin) for each in detector.detect(padded)]
