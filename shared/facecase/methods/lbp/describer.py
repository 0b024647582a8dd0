"""Aligns a face on its visible units, and describes it."""

import cv2
import numpy as np

from facecase.methods import Description
from facecase.methods.lbp import descriptors
from facecase.methods.lbp.layout import CONDITIONS, FITTED, LAYOUTS, UNIT_SCALE
from facecase.methods.lbp.patterns import FLAT, LABELS
from facecase.methods.lbp.reference import of_length_one, reference, steadied
from facecase.settings.lbp import Lbp
from facecase.vision.face import Face

_PAPER = {"single": descriptors.single, "multi": descriptors.multi, "projected": descriptors.projected}

_MOST_FLAT = 192
"""Of a unit's 256 pixels. With more it is burnt out or black."""


class LbpDescriber:
    def __init__(self, options: Lbp) -> None:
        self._options = options
        self._layout = LAYOUTS[options.descriptor]
        self._visibility, self._likeness = reference()
        descriptors.multi(np.zeros((descriptors.SIDE + 4,) * 2, np.uint8))  # compiles the kernels before the first face

    def describe(self, face: Face) -> Description:
        grey, pose = descriptors.posed(face)
        if self._options.refine:
            pose = self._visibility.refined(grey, pose)
        picture = descriptors.picture(grey, pose)
        histograms = descriptors.multi(picture)
        inside = descriptors.unit_means(np.ones(grey.shape, np.float32), pose)
        blank = histograms[:, -LABELS + FLAT] > _MOST_FLAT
        seen = self._visibility.visible(histograms) * inside * ~blank * (not face.strip)
        vectors, factors = self._likeness.of(steadied(grey, pose), seen > 0.5)
        conditions = of_length_one(factors[:CONDITIONS])
        fitted = FITTED.pack(descriptors.as_bytes(vectors * UNIT_SCALE), seen > 0.5, conditions)
        if not (paper := _PAPER.get(self._options.descriptor)):
            return fitted
        visible = cv2.resize(seen.reshape(6, 6), (self._layout.side,) * 2) > 0.5
        return self._layout.pack(paper(picture), visible, conditions, fitted.data)
