"""From a face to its units."""

import cv2
import numpy as np

from facecase.methods import Description, weights
from facecase.methods.eyestrip.eyes import find_eyes
from facecase.methods.eyestrip.patches import patch_histograms
from facecase.methods.eyestrip.strip import HEIGHT, WIDTH, cut_strip
from facecase.methods.eyestrip.units import SHAPE, Units
from facecase.settings.eyestrip import EyeStrip
from facecase.vision.face import Face


class StripDescriber:
    def __init__(self, options: EyeStrip) -> None:
        self._options = options
        self._network = weights.load("eyes")
        fitted = weights.load(options.variant)
        self._mean, self._axes = fitted["mean"].reshape(SHAPE[1], -1), fitted["unit_axes"]

    def describe(self, face: Face) -> Description:
        eyes, hidden = find_eyes(cv2.cvtColor(face.image, cv2.COLOR_BGR2GRAY), face.landmarks[:2], self._network)
        channels = cv2.split(cut_strip(face.image, eyes, (WIDTH, HEIGHT), (0, 0)))
        if all(np.array_equal(channels[0], other) for other in channels[1:]):  # grey: one transform serves all three
            channels = channels[:1]
        histograms = np.array([patch_histograms(channel, self._options) for channel in channels])
        return Units(np.broadcast_to((histograms - self._mean) @ self._axes, SHAPE), hidden).pack()
