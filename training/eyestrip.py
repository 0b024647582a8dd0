"""Fits the weights that ship with `eyestrip`: python -m training.eyestrip --data DIR

Only DIR/faces/train is read. The eye finder comes first, since the discriminants are fitted on the strips that it cuts.
"""

import argparse
import itertools
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from facecase.methods import weights
from facecase.methods.eyestrip.comparer import face_vectors
from facecase.methods.eyestrip.discriminant import fisher_axes, scatter
from facecase.methods.eyestrip.eyes import find_eyes
from facecase.methods.eyestrip.patches import patch_histograms
from facecase.methods.eyestrip.strip import HEIGHT, WIDTH, cut_strip
from facecase.methods.eyestrip.units import UNIT
from facecase.settings.eyestrip import EyeStrip
from facecase.synthetic.covers import cover
from facecase.vision.face import Face
from training.eyestrip_eyes import fit_eyes
from training.looks import acted, ready_cut, training_faces, varied

_LOOKS = 4
_FACE_AXES = 320
_SYMMETRY = 0.5
_UNIT_RIDGE, _FACE_RIDGE = 0.05, 0.2


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--data", type=Path, required=True, help="the folder that holds faces/train")
    faces = training_faces(options.parse_args().data / "faces" / "train")
    weights.save("eyes", fit_eyes([face for _, face in faces], np.random.default_rng(0)))
    people, strips = training_strips(faces, np.random.default_rng(1))
    for addition, texture in itertools.product((True, False), ("weber", "lbp")):
        variant = EyeStrip(addition, texture)
        weights.save(variant.variant, fit_axes(people, strips, variant))


def training_strips(faces: list[tuple[str, Face]], rng: Generator) -> tuple[np.ndarray, list[np.ndarray]]:
    """Each strip's person, and the strips: a channel of several looks of each face, each followed by its mirror."""
    network, strips = weights.load("eyes"), []
    for (_, face), look in itertools.product(faces, range(_LOOKS)):
        image, eyes = face.image, face.landmarks[:2]
        if look:
            image = acted(image, face.landmarks, rng)
            if rng.random() < 0.2:
                image, _ = cover(image, face.landmarks, "mask", rng)
            image = varied(image, face.landmarks, rng)
            if rng.random() < 0.15:
                window, eyes = ready_cut(eyes, rng)
                image = image[window]
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        eyes, _ = find_eyes(grey, eyes + rng.normal(0, 1, (2, 2)), network)
        channel = grey if rng.random() < 0.4 else image[..., rng.integers(3)].copy()
        strip = cut_strip(channel, eyes, (WIDTH, HEIGHT), (0, 0))
        strips += [strip, cv2.flip(strip, 1)]
    return np.unique([person for person, _ in faces], return_inverse=True)[1].repeat(2 * _LOOKS), strips


def fit_axes(people: np.ndarray, strips: list[np.ndarray], variant: EyeStrip) -> dict[str, np.ndarray]:
    """Two discriminant analyses: one that all patches share, and one over the whole strip's units."""
    rows = (patch_histograms(strip, variant) for strip in tqdm(strips, variant.variant, disable=None))
    histograms = np.fromiter(rows, (np.float32, patch_histograms(strips[0], variant).shape), len(strips))
    mean = histograms.mean(axis=0)
    histograms -= mean
    unit_axes = _discriminant(list(histograms.swapaxes(0, 1)), people, UNIT, _UNIT_RIDGE)
    values = histograms @ unit_axes
    face_axes = _discriminant([values.reshape(len(values), -1)], people, _FACE_AXES, _FACE_RIDGE)
    # An axis on which a strip and its mirror image differ holds mostly pose and light.
    points = face_vectors(values, face_axes)
    face_axes *= 1 + _SYMMETRY * (points[::2] * points[1::2]).mean(axis=0) / points.var(axis=0)
    spread = face_vectors(values, face_axes).var(axis=0)
    return {"mean": mean.ravel(), "unit_axes": unit_axes, "face_axes": face_axes, "spread": spread}


def _discriminant(parts: list[np.ndarray], people: np.ndarray, count: int, ridge: float) -> np.ndarray:
    """Fisher's axes for the pooled scatter of several centred (strips, numbers) `parts`."""
    within = np.sum([scatter(part, people)[1] for part in parts], axis=0)
    within += ridge * np.trace(within) / len(within) * np.eye(len(within))
    total = np.sum([part.T @ part for part in parts], axis=0)
    return fisher_axes(total, within / (len(parts) * len(people)), count)


if __name__ == "__main__":
    main()
