"""Finds the eyes more steadily than a detector does, and says which patches of the strip are hidden.

One small network looks at a thumbnail of the strip and gives both. It sees little of the lower face, so a mask does
not move the eyes, and it ends at the same place whichever detector began. `training.eyestrip_eyes` fits it.
"""

from collections.abc import Mapping

import cv2
import numpy as np

from facecase.methods.eyestrip.strip import GRID, axes, cut_strip, log_light
from facecase.methods.eyestrip.weber import weber_histograms

_SIZE, _MARGIN, _CELL = (64, 24), (9, 9), 8
_ROUNDS = 3
_FLIP = np.array([-1, 1])


def find_eyes(grey: np.ndarray, eyes: np.ndarray, network: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """From a rough place of the `eyes`, (2, 2), a better one, and the chance that each patch is hidden, as `GRID`."""
    for _ in range(_ROUNDS):
        thumb = thumbnail(grey, eyes)
        layer = np.stack([features(thumb), features(thumb[:, ::-1])])
        for depth in range(len(network) // 2):
            layer = (np.maximum(layer, 0) if depth else layer) @ network[f"weights{depth}"] + network[f"bias{depth}"]
        seen, mirrored = layer
        steps = (seen[:4].reshape(2, 2) + mirrored[:4].reshape(2, 2)[::-1] * _FLIP) / 2
        eyes = eyes + steps.clip(-0.2, 0.2) @ axes(eyes)
    odds = (seen[4:].reshape(GRID) + mirrored[4:].reshape(GRID)[:, ::-1]) / 2
    return eyes, (1 + np.tanh(odds / 2)) / 2


def thumbnail(grey: np.ndarray, eyes: np.ndarray) -> np.ndarray:
    """The strip and its surroundings at 82×42."""
    double = cut_strip(grey, eyes, (2 * _SIZE[0], 2 * _SIZE[1]), (2 * _MARGIN[0], 2 * _MARGIN[1]))
    return cv2.resize(double, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def features(thumb: np.ndarray) -> np.ndarray:
    """What the network reads: coarse Weber histograms, and the light in squares of 4 pixels."""
    light = log_light(thumb)
    counts = weber_histograms(light, _CELL, gain=1.0, floor=0.3)
    shades = cv2.resize(light[1:-1, 1:-1], None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    return np.concatenate([np.sqrt(counts / (counts.sum(axis=2, keepdims=True) + 5)).ravel() * 3, shades.ravel()])
