"""Fits the network that finds the eyes and the hidden patches of a strip."""

import cv2
import numpy as np
import torch
from numpy.random import Generator
from tqdm import tqdm

from facecase.methods.eyestrip.eyes import features, find_eyes, thumbnail
from facecase.methods.eyestrip.strip import GRID, axes, cut_strip, strip_face
from facecase.methods.eyestrip.units import EYE_PATCHES
from facecase.synthetic.covers import cover
from facecase.vision.face import Face
from training.looks import acted, ready_cut, varied

_COVERS = {"": 0.4, "mask": 0.2, "sunglasses": 0.19, "object": 0.09, "hand": 0.06, "hat": 0.06}
_STARTS, _BATCH = 5, 256
_STEP_UNIT = 0.05


def fit_eyes(faces: list[Face], rng: Generator) -> dict[str, np.ndarray]:
    """The layers that `find_eyes` runs.

    Some training people wear real sunglasses, and no label says which. A first, brief fit, too short to learn them by
    heart, picks them out. The final fit takes the clear ones as covered, and leaves out the doubtful ones.
    """
    brief = _fit([(face, False) for face in faces] * 2, 3, rng)
    shaded = [eyes_hidden(face, brief) for face in faces]
    sure = [(face, chance > 0.7) for face, chance in zip(faces, shaded, strict=True) if not 0.3 < chance <= 0.7]
    return _fit(sure * 8 + [each for each in sure if each[1]] * 30, 14, rng)


def eyes_hidden(face: Face, network: dict[str, np.ndarray]) -> float:
    _, hidden = find_eyes(cv2.cvtColor(face.image, cv2.COLOR_BGR2GRAY), face.landmarks[:2], network)
    return float(hidden[EYE_PATCHES].mean())


def _fit(looks: list[tuple[Face, bool]], epochs: int, rng: Generator) -> dict[str, np.ndarray]:
    samples = [sample for face, shaded in tqdm(looks, "eyes", disable=None) for sample in _look(face, shaded, rng)]
    samples += [_eyeless(face, rng) for face, _ in looks[::3]]
    inputs, steps, hidden = (torch.from_numpy(np.array(column)) for column in zip(*samples, strict=True))
    mean = inputs[::10].float().mean(0)
    torch.manual_seed(0)
    layers = [torch.nn.Linear(len(mean), 128), torch.nn.Linear(128, 96), torch.nn.Linear(96, 4 + hidden.shape[1])]
    network = torch.nn.Sequential(layers[0], torch.nn.ReLU(), layers[1], torch.nn.ReLU(), layers[2])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.15)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, epochs * -(-len(inputs) // _BATCH), pct_start=0.1)
    for _ in range(epochs):
        for batch in torch.randperm(len(inputs)).split(_BATCH):
            output = network(inputs[batch].float() - mean)
            loss = torch.nn.functional.smooth_l1_loss(output[:, :4], steps[batch] / _STEP_UNIT, beta=0.3)
            loss += 3 * torch.nn.functional.binary_cross_entropy_with_logits(output[:, 4:], hidden[batch])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
    fitted = {}
    for depth, layer in enumerate(layers):
        fitted[f"weights{depth}"], fitted[f"bias{depth}"] = layer.weight.detach().numpy().T, layer.bias.detach().numpy()
    fitted["bias0"] -= mean.numpy() @ fitted["weights0"]
    fitted["weights2"][:, :4] *= _STEP_UNIT
    fitted["bias2"][:4] *= _STEP_UNIT
    return fitted


def _look(face: Face, shaded: bool, rng: Generator) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """One look of a face from several wrong starts: the features, the steps to the true eyes, and what is hidden."""
    image, eyes, alpha = face.image, face.landmarks[:2], np.zeros(face.image.shape[:2], np.float32)
    if shaded:
        _, alpha = cover(image, face.landmarks, "sunglasses", rng)
    else:
        image = acted(image, face.landmarks, rng)
    if kind := rng.choice(list(_COVERS), p=list(_COVERS.values())):
        landmarks = face.landmarks.copy()
        if kind == "sunglasses":  # a shorter face gets smaller lenses
            landmarks[2:] = eyes.mean(0) + (landmarks[2:] - eyes.mean(0)) * rng.uniform(0.5, 1)
        image, drawn = cover(image, landmarks, kind, rng)
        alpha = np.maximum(alpha, drawn)
    if rng.random() < 0.75:
        image = varied(image, face.landmarks, rng)
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    if rng.random() < 0.15:
        window, eyes = ready_cut(eyes, rng)
        grey, alpha = grey[window], alpha[window]
    if rng.random() < 0.5:
        grey, alpha = grey[:, ::-1].copy(), alpha[:, ::-1].copy()
        eyes = eyes[::-1] * (-1, 1) + (grey.shape[1] - 1, 0)
    samples = []
    for spread in rng.choice([0.02, 0.05, 0.1], _STARTS):
        start = eyes + (rng.normal(0, spread, 2) + rng.normal(0, 0.7 * spread, (2, 2))) @ axes(eyes)
        steps = (eyes - start) @ np.linalg.inv(axes(start))
        hidden = cv2.resize(cut_strip(alpha, start, (64, 24), (0, 0)), GRID[::-1], interpolation=cv2.INTER_AREA)
        sample = features(thumbnail(grey, start)).astype(np.float16)
        samples.append((sample, steps.ravel().astype(np.float32), (2 * hidden.ravel() - 0.4).clip(0, 1)))
    return samples


def _eyeless(face: Face, rng: Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Noise, a blank or the part of a photo below the nose, all hidden. Such strips would else match each other."""
    if rng.random() < 0.3:
        noise = rng.normal(rng.uniform(0, 255), rng.choice([0, 5, 30, 80]), (rng.integers(1, 80), rng.integers(1, 260)))
        image = cv2.merge([noise.clip(0, 255).astype(np.uint8)] * 3)
    else:
        below = face.image[min(int(face.landmarks[2, 1]), len(face.image) - 20) :]
        top, left = rng.integers((len(below) - 12, below.shape[1] // 2))
        image = np.rot90(below[top : top + rng.integers(15, 60), left : left + rng.integers(50, 150)], 2 * (top % 2))
    strip = strip_face(image)
    sample = features(thumbnail(cv2.cvtColor(strip.image, cv2.COLOR_BGR2GRAY), strip.landmarks[:2]))
    return sample.astype(np.float16), np.zeros(4, np.float32), np.ones(GRID[0] * GRID[1], np.float32)
