"""Fits the reference that the `lbp` method ships: python -m training.lbp FOLDER, with one subfolder a person."""

import argparse
from dataclasses import asdict, replace
from pathlib import Path

import cv2
import numpy as np
import scipy.linalg
import torch
from numpy.random import Generator
from sklearn.utils.extmath import randomized_svd
from tqdm import tqdm

from facecase.methods import weights
from facecase.methods.lbp import REFERENCE
from facecase.methods.lbp.descriptors import movement, multi, picture, posed, unit_means
from facecase.methods.lbp.layout import LAYOUTS
from facecase.methods.lbp.reference import Likeness, Visibility, centred, shares, steadied
from facecase.synthetic.covers import cover
from facecase.vision.face import Face
from training.cells.people import mirrored
from training.looks import training_faces, varied

_COVERS = {"": 0.3, "mask": 0.22, "sunglasses": 0.2, "object": 0.1, "scarf": 0.08, "hand": 0.06, "hat": 0.04}
_LOOKS = 8
_MISALIGNMENTS = (0.8, 2.0, 3.5)
_COMPONENTS, _TEXTURES, _EPOCHS, _BATCH = 64, 16, 6, 256
_FACTORS = 64


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path)
    people, faces = zip(*training_faces(options.parse_args().folder), strict=True)
    rng = np.random.default_rng(0)
    visibility = fit_sight(list(faces), rng)
    likeness = fit_likeness(list(faces), np.unique(people, return_inverse=True)[1], visibility, rng)
    weights.save(REFERENCE, asdict(visibility) | asdict(likeness))


def fit_sight(faces: list[Face], rng: Generator) -> Visibility:
    """Learns from covered, spoilt and misplaced faces, in each unit's principal components."""
    samples = (each for face in tqdm(faces, "covers", disable=None) for _ in range(_LOOKS) for each in _look(face, rng))
    units, steps, covered = map(np.array, zip(*samples, strict=True))
    mean = np.sqrt(units[::7], dtype=np.float32).mean(0)
    variances, axes = np.linalg.eigh(_covariances(centred(units[::7], mean)))
    basis = axes[..., -_COMPONENTS:] / variances[:, None, -_COMPONENTS:] ** 0.35
    components = np.concatenate([_through(centred(part, mean), basis) for part in np.array_split(units, 40)])
    textures, texture_bias, covers, cover_bias, visible = _fit_covers(components, (2.5 * covered - 0.4).clip(0, 1))

    emphasis = 3 / np.sqrt((steps**2).mean(1, keepdims=True) + 4)  # small steps decide where refinement ends
    components *= (shares(visible) * emphasis)[..., None]
    inputs = components.reshape(len(components), -1)
    ridge = 0.2 * len(inputs) * np.eye(inputs.shape[1])
    solved = np.linalg.solve(inputs.T @ inputs + ridge, inputs.T @ (steps * emphasis)).astype(np.float32)
    return Visibility(mean, basis @ textures, texture_bias, covers, cover_bias, basis @ solved.reshape(36, -1, 4))


def _look(face: Face, rng: Generator) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """One look of a face from several wrong poses: its units, the step to the right pose, and how covered each is."""
    face = mirrored(face) if rng.random() < 0.5 else face
    image, alpha = face.image, np.zeros(face.image.shape[:2], np.float32)
    if kind := rng.choice(list(_COVERS), p=list(_COVERS.values())):
        image, alpha = cover(image, face.landmarks, kind, rng)
    if rng.random() < 0.6:
        image = varied(image, face.landmarks, rng)
    grey, pose = posed(replace(face, image=image))
    alpha = cv2.resize(alpha, grey.shape[::-1])
    samples = []
    for spread in _MISALIGNMENTS:
        step = rng.normal(0, spread, 4).astype(np.float32)
        wrong = np.linalg.inv(movement(step)) @ pose
        samples.append((multi(picture(grey, wrong)), step, unit_means(alpha, wrong)))
    return samples


def _fit_covers(components: np.ndarray, hidden: np.ndarray) -> list[np.ndarray]:
    """The two layers of `Visibility.visible`, and what they see in the training samples."""
    torch.manual_seed(0)
    inputs, targets = torch.from_numpy(components), torch.from_numpy(hidden)
    textures, texture_bias = 0.05 * torch.randn(36, _COMPONENTS, _TEXTURES), torch.zeros(36, _TEXTURES)
    covers, cover_bias = 0.02 * torch.randn(36 * _TEXTURES, 36), torch.zeros(36)
    layers = [layer.requires_grad_() for layer in (textures, texture_bias, covers, cover_bias)]

    def logits(batch: torch.Tensor) -> torch.Tensor:
        return (torch.einsum("nuc,uct->nut", batch, textures) + texture_bias).relu().flatten(1) @ covers + cover_bias

    optimiser = torch.optim.AdamW(layers, weight_decay=0.3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, _EPOCHS * -(-len(inputs) // _BATCH))
    for _ in range(_EPOCHS):
        for batch in torch.randperm(len(inputs)).split(_BATCH):
            optimiser.zero_grad()
            torch.nn.functional.binary_cross_entropy_with_logits(logits(inputs[batch]), targets[batch]).backward()
            optimiser.step()
            schedule.step()
    with torch.no_grad():
        visible = torch.cat([torch.sigmoid(-logits(batch)) for batch in inputs.split(_BATCH)])
    return [array.detach().numpy() for array in (*layers, visible)]


def fit_likeness(faces: list[Face], people: np.ndarray, visibility: Visibility, rng: Generator) -> Likeness:
    """Regularised discriminant axes for each unit, then the factors that vary most between photos of one person."""

    def units_of(face: Face) -> np.ndarray:
        grey, pose = posed(face)
        return steadied(grey, visibility.refined(grey, pose))

    looks = (
        (face, mirrored(face), replace(face, image=varied(face.image, face.landmarks, rng)))
        for face in tqdm(faces, "likeness", disable=None)
    )
    units = np.array([[units_of(look) for look in three] for three in looks]).swapaxes(0, 1)
    centre = np.sqrt(units[:2], dtype=np.float32).mean((0, 1))
    plain, flipped, spoilt = centred(units, centre)
    everyone = np.concatenate([plain, flipped])
    own = np.concatenate([_within(plain, people), _within(flipped, people)])
    changes = np.concatenate([own, 0.4 * (plain - spoilt)])

    noise = _covariances(changes)
    noise += np.eye(noise.shape[1]) * np.trace(noise, axis1=1, axis2=2)[:, None, None] / noise.shape[1]
    kept = LAYOUTS["fitted"].numbers
    axes = np.array(
        [scipy.linalg.eigh(*pair)[1][:, -kept:] for pair in zip(_covariances(everyone), noise, strict=True)]
    )

    nuisance = _through(np.concatenate([changes, 0.4 * everyone]), axes)
    factors = randomized_svd(nuisance.reshape(len(nuisance), -1), _FACTORS, random_state=0)[2].T
    spreads = (_through(everyone, axes).reshape(len(everyone), -1) @ factors).std(0)
    return Likeness(centre, axes, factors.reshape(36, kept, _FACTORS), spreads)


def _within(units: np.ndarray, people: np.ndarray) -> np.ndarray:
    """Each photo less its person's mean."""
    sums = np.zeros((people.max() + 1, *units.shape[1:]), np.float32)
    np.add.at(sums, people, units)
    return units - sums[people] / np.bincount(people)[people, None, None].astype(np.float32)


def _covariances(units: np.ndarray) -> np.ndarray:
    """One matrix a unit, from centred (samples, units, numbers)."""
    return np.array([unit.T @ unit for unit in units.swapaxes(0, 1)]) / len(units)


def _through(units: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Each unit of each sample on its own axes."""
    return np.ascontiguousarray((units.swapaxes(0, 1) @ axes).swapaxes(0, 1))


if __name__ == "__main__":
    main()
