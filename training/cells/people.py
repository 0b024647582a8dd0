"""The training photos, and the random ways in which they are varied."""

import zlib
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from facecase.synthetic import degrade
from facecase.vision.detector import Detector
from facecase.vision.face import Face

MIRRORED = [1, 0, 2, 4, 3]


@dataclass(frozen=True)
class Portrait:
    person: str
    face: Face

    @property
    def held_out(self) -> bool:
        """A quarter of the people are kept from the networks, to choose between designs and to calibrate on."""
        return zlib.crc32(self.person.encode()) % 4 == 0


def mirrored(face: Face) -> Face:
    landmarks = face.landmarks[MIRRORED] * (-1, 1) + np.array([face.image.shape[1] - 1, 0])
    return replace(face, image=cv2.flip(face.image, 1), landmarks=landmarks)


def steadied(face: Face, detector: Detector) -> Face:
    """The face with its landmarks averaged over several looks, which takes most of the detector's noise out."""
    looks = [face.landmarks]
    for scale in (0.8, 0.95, 1.1):
        for flip in (False, True):
            shown = mirrored(face) if flip else face
            for found in detector.detect(cv2.resize(shown.image, None, fx=scale, fy=scale)):
                seen = replace(shown, landmarks=(found.landmarks + 0.5) / scale - 0.5)
                landmarks = (mirrored(seen) if flip else seen).landmarks
                if np.abs(landmarks - face.landmarks).mean() < face.width / 10:
                    looks.append(landmarks)
    return replace(face, landmarks=np.mean(looks, 0))


def some_covers(percentages: dict[str, int], rng: Generator) -> list[str]:
    """Each key is kinds of cover with spaces between them."""
    return list(percentages)[rng.choice(len(percentages), p=np.array(list(percentages.values())) / 100)].split()


def some_fault(chance: float, rng: Generator) -> str | None:
    return str(rng.choice(degrade.KINDS)) if rng.random() < chance else None


def relit(image: np.ndarray, rng: Generator, amount: float) -> np.ndarray:
    """Another exposure, contrast and white balance."""
    levels = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.25 * amount))
    gains = np.exp(rng.normal(0, 0.18 * amount) + rng.normal(0, 0.06 * amount, 3))
    table = 255 * levels * gains + rng.normal(0, 8 * amount)
    return cv2.LUT(image, table.clip(0, 255).astype(np.uint8)[None])


def nudged(matrix: np.ndarray, rng: Generator, pixels: float) -> np.ndarray:
    """An alignment that is off by about `pixels` at the landmarks."""
    turn, scale = rng.normal(0, pixels / 50, 2)
    nudge = cv2.getRotationMatrix2D((60, 70), np.degrees(turn), np.exp(scale))
    nudge[:, 2] += rng.normal(0, pixels * 0.6, 2)
    return nudge @ np.vstack([matrix, (0, 0, 1)])
