"""What faces in general look like to `multi`: statistics fitted by training/lbp.py, holding no picture or person."""

import functools
from dataclasses import dataclass, fields

import numpy as np

from facecase.methods import weights
from facecase.methods.lbp import REFERENCE
from facecase.methods.lbp.descriptors import movement, multi, picture

_ROUNDS = 4
_LONGEST_STEP = 6.0
_RIDGE = 0.1
_NUDGES = [movement(np.array(step)) for step in ((2, 0, 2, 2), (2, 0, -2, -2), (-2, 0, 2, -2), (-2, 0, -2, 2))]


def centred(units: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Square roots even out the noise of large and small counts."""
    return np.sqrt(units, dtype=np.float32) - mean


def steadied(grey: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """`multi`, averaged over a few poses around this one, so that what is left of a misalignment matters less."""
    return np.array([multi(picture(grey, nudge @ pose)) for nudge in _NUDGES], np.float32).mean(0)


def shares(visible: np.ndarray) -> np.ndarray:
    """How much each unit has to say about the alignment. The visible ones make up for the others, within reason."""
    return visible / np.maximum(visible.mean(-1, keepdims=True), 0.3)


@dataclass(frozen=True)
class Visibility:
    """Tells which units show a face, and from those how the picture should move to lie right."""

    mean: np.ndarray  # (36, 295)
    textures: np.ndarray  # (36, 295, textures)
    texture_bias: np.ndarray  # (36, textures)
    covers: np.ndarray  # (36 × textures, 36)
    cover_bias: np.ndarray  # (36,)
    steps: np.ndarray  # (36, 295, 4)

    def visible(self, units: np.ndarray) -> np.ndarray:
        """The chance that each unit is not covered, judged by its own texture and that of the others."""
        textures = np.vecmat(centred(units, self.mean), self.textures) + self.texture_bias
        return 0.5 - 0.5 * np.tanh((textures.clip(0).ravel() @ self.covers + self.cover_bias) / 2)

    def refined(self, grey: np.ndarray, pose: np.ndarray) -> np.ndarray:
        for _ in range(_ROUNDS):
            units = multi(picture(grey, pose))
            step = shares(self.visible(units)) @ np.vecmat(centred(units, self.mean), self.steps)
            pose = movement(step.clip(-_LONGEST_STEP, _LONGEST_STEP)) @ pose
        return pose


@dataclass(frozen=True)
class Likeness:
    """Keeps of each unit what differs between people, less what pose, light and camera do to the whole face."""

    centre: np.ndarray  # (36, 295)
    axes: np.ndarray  # (36, 295, 64)
    factors: np.ndarray  # (36, 64, factors), the strongest first
    factor_spreads: np.ndarray  # (factors,)

    @functools.cached_property
    def _overlaps(self) -> np.ndarray:
        return (self.factors.mT @ self.factors).reshape(len(self.factors), -1)

    def of(self, units: np.ndarray, visible: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each `steadied` unit as a vector of length 1, and the amount of each factor in the visible ones."""
        vectors, seen = np.vecmat(centred(units, self.centre), self.axes), visible.astype(np.float32)
        count = len(self.factor_spreads)
        overlap = (seen @ self._overlaps).reshape(count, count) + _RIDGE * np.eye(count, dtype=np.float32)
        amounts = np.linalg.solve(overlap, seen @ np.vecmat(vectors, self.factors))
        return of_length_one(vectors - self.factors @ amounts), amounts / self.factor_spreads


def of_length_one(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6)


@functools.cache
def reference() -> tuple[Visibility, Likeness]:
    arrays = weights.load(REFERENCE)
    visibility, likeness = ([arrays[each.name] for each in fields(kind)] for kind in (Visibility, Likeness))
    return Visibility(*visibility), Likeness(*likeness)
