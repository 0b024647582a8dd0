"""Fits the network that finds the eyes and the hidden patches of a strip."""

import cv2
import numpy as np
import torch
from numpy.random import Generator
from tqdm import tqdm

from facecase.face import Face
from facecase.methods.eyestrip.eyes import features, thumbnail
from facecase.methods.eyestrip.strip import GRID, axes, cut_strip
from facecase.vision.covers import cover
from training.eyestrip_looks import eyes_closed, varied

_COVERS = {"": 0.42, "mask": 0.2, "sunglasses": 0.16, "object": 0.1, "hand": 0.06, "hat": 0.06}
_LOOKS, _STARTS, _EPOCHS, _BATCH = 6, 5, 14, 256
_STEP_UNIT = 0.05


def fit_eyes(faces: list[Face], rng: Generator) -> dict[str, np.ndarray]:
    """The layers that `facecase.methods.eyestrip.eyes.find_eyes` runs."""
    samples = [
        sample for face in tqdm(faces, "eyes", disable=None) for _ in range(_LOOKS) for sample in _look(face, rng)
    ]
    inputs, steps, hidden = (torch.from_numpy(np.array(column)) for column in zip(*samples, strict=True))
    mean = inputs[::10].float().mean(0)
    torch.manual_seed(0)
    layers = [torch.nn.Linear(len(mean), 128), torch.nn.Linear(128, 96), torch.nn.Linear(96, 4 + hidden.shape[1])]
    network = torch.nn.Sequential(layers[0], torch.nn.ReLU(), layers[1], torch.nn.ReLU(), layers[2])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.15)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, _EPOCHS * -(-len(inputs) // _BATCH), pct_start=0.1)
    for _ in range(_EPOCHS):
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


def _look(face: Face, rng: Generator) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """One look of a face from several wrong starts: the features, the steps to the true eyes, and what is hidden."""
    image, eyes, alpha = face.image, face.landmarks[:2], np.zeros(face.image.shape[:2], np.float32)
    if rng.random() < 0.15:
        image = eyes_closed(image, face.landmarks, rng)
    if kind := rng.choice(list(_COVERS), p=list(_COVERS.values())):
        image, alpha = cover(image, face.landmarks, kind, rng)
    if rng.random() < 0.75:
        image = varied(image, face.landmarks, rng)
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    if rng.random() < 0.15:  # a ready-cut strip
        reach = rng.uniform((0.25, 0.2, 0.25, 0.15), (0.6, 0.55, 0.6, 0.4)) * np.linalg.norm(eyes[1] - eyes[0])
        left, top = np.maximum(eyes.min(0) - reach[:2], 0).astype(int)
        right, bottom = (eyes.max(0) + reach[2:]).astype(int)
        grey, alpha, eyes = grey[top:bottom, left:right], alpha[top:bottom, left:right], eyes - (left, top)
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
