"""Makes a clear face into one that a camera might see, with the landmarks that the detector then finds."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from facecase.synthetic.covers import cover
from facecase.synthetic.degrade import degrade
from facecase.vision.detector import Detector
from facecase.vision.face import Face


def spoil(
    face: Face, covers: list[str], fault: str | None, detector: Detector, rng: Generator
) -> tuple[Face, np.ndarray] | None:
    """The face under `covers.KINDS` and one of `degrade.KINDS`, and how hidden each pixel is. None if it is lost."""
    image, hidden = face.image, np.zeros(face.image.shape[:2], np.float32)
    for kind in covers:
        image, alpha = cover(image, face.landmarks, kind, rng)
        hidden = np.maximum(hidden, alpha)
    if fault:
        image = degrade(image, min(face.width, max(image.shape) / 2), fault, rng)
    nose = face.landmarks[2].tolist()
    found = [each for each in detector.detect(image) if math.dist(each.centre, nose) < each.box[2] / 2]
    if not found:
        return None
    return replace(face, image=image, landmarks=found[0].landmarks, confidence=found[0].confidence), hidden
