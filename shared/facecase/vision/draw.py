"""Draws what was decided about a face onto its picture."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from facecase.events import Box, Decision
from facecase.vision.face import TEMPLATE, similarity
from facecase.vision.lettering import lettering

_COLOURS = {"known": (70, 140, 20), "unknown": (10, 100, 200), "unclear": (100, 100, 100), None: (190, 190, 190)}
_SHADE = np.array([60, 30, 220])
_LONGEST_NAME = 40


def annotate(
    image: np.ndarray,
    box: Box,
    landmarks: ArrayLike,
    decision: Decision | None,
    extent: tuple[float, float, float, float],
) -> None:
    """Draws in place on a BGR picture: the box and, once decided, the name and the hidden units.

    `box` and `landmarks` are in the picture's pixels, and `extent` is the method's. A face that is turned away
    has no landmarks.
    """
    x, y, width, height = box
    colour = _COLOURS[decision.status if decision else None]
    size = max(12, round(max(image.shape[:2]) / 70), min(width // 7, 96))
    if decision and (points := np.asarray(landmarks, np.float32)).size:
        _shade(image, points, np.array(decision.occlusion.visible), extent)
    cv2.rectangle(image, (x, y), (x + width, y + height), colour, max(1, size // 8))
    if decision:
        text = f"{decision.person[:_LONGEST_NAME]}  {decision.score:.2f}" if decision.person else decision.status
        text += "  (photo?)" if decision.live is False else ""
        _label(image, lettering(text, size), x - size // 16, y, colour)


def _shade(image: np.ndarray, landmarks: np.ndarray, visible: np.ndarray, extent: tuple[float, ...]) -> None:
    if visible.all():
        return
    unit = np.subtract(extent[2:], extent[:2]) / visible.shape[::-1]
    corners = (np.argwhere(visible == 0)[:, None, ::-1] + [[0, 0], [1, 0], [1, 1], [0, 1]]) * unit
    to_picture = cv2.invertAffineTransform(similarity(landmarks, TEMPLATE))
    squares = ((corners + extent[:2]) @ to_picture[:, :2].T + to_picture[:, 2]).round().astype(np.int32)
    left, top = squares.min(axis=(0, 1)).clip(0)
    right, bottom = squares.max(axis=(0, 1)).clip(0) + 1
    part = image[top:bottom, left:right]
    if part.size:
        hidden = np.zeros(part.shape[:2], np.uint8)
        for square in squares:
            cv2.fillConvexPoly(hidden, square - (left, top), 1)
        part[hidden > 0] = 0.6 * part[hidden > 0] + 0.4 * _SHADE


def _label(image: np.ndarray, ink: np.ndarray, left: int, bottom: int, colour: tuple[int, int, int]) -> None:
    """White on `colour`, moved as far as it must be to stay in the picture."""
    ink = np.pad(ink, max(2, len(ink) // 4))[: image.shape[0], : image.shape[1], None]
    height, width = ink.shape[:2]
    top, left = np.clip((bottom - height, left), 0, np.subtract(image.shape[:2], (height, width)))
    image[top : top + height, left : left + width] = 255 * ink + np.multiply(colour, 1 - ink)
