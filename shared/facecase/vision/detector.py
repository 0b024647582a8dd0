"""Chooses the face detector."""

import importlib
from typing import Protocol

import numpy as np

from facecase.networks import models
from facecase.settings import Settings
from facecase.vision.face import Detection
from facecase.vision.yunet import YuNet


class Detector(Protocol):
    least_width: float
    """The narrowest face, in pixels, that it finds reliably."""

    best_width: float
    """The width of face at which its landmarks are as good as they get."""

    surely_upright: float
    """The confidence from which a face that it finds does not lie sideways or upside down."""

    def detect(self, image: np.ndarray) -> list[Detection]:
        """The faces in a BGR picture of any size, at its own scale. Several threads may call it at once."""


def load_detector(settings: Settings) -> Detector:
    """YuNet for `cells` and wherever its file is at hand, else dlib, unless the settings name one."""
    choice = settings.detector
    if choice == "auto":
        choice = "yunet" if settings.method == "cells" or models.find(models.YUNET, settings) else "dlib"
    if choice == "yunet":
        return YuNet(models.require(models.YUNET, settings), settings.providers)
    return importlib.import_module("facecase.vision.hog").Hog(settings.landmarks)
