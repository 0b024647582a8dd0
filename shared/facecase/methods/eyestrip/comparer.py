"""How alike two faces are in the discriminant space of the training people, before any case has moved it."""

from collections.abc import Sequence

import numpy as np

from facecase.methods import Comparison, Description, cohort, weights
from facecase.methods.eyestrip import discriminant
from facecase.methods.eyestrip.units import Units
from facecase.settings.eyestrip import EyeStrip

STRANGER_SPREAD = 0.1
"""The cosine of two strangers spreads less, but look-alikes from one camera reach as far as this would take them."""


class StripComparer:
    def __init__(self, options: EyeStrip) -> None:
        fitted = weights.load(options.variant)
        self._axes, prior = fitted["face_axes"], fitted["spread"]
        self._space = discriminant.fit(np.zeros((0, len(prior)), np.float32), [], prior)

    def compare(self, first: Description, second: Description) -> Comparison:
        vectors, seen = zip(*(faded_vector(Units.unpack(each), self._axes) for each in (first, second)), strict=True)
        ours, theirs = self._space.project(np.array(vectors))
        cosine = np.vdot(ours, theirs) / (np.linalg.norm(ours) * np.linalg.norm(theirs) + 1e-9)
        strength = cohort.pair_strength(float(cosine) * max(seen) / STRANGER_SPREAD)
        return Comparison(strength, strength)

    def average(self, descriptions: Sequence[Description], weights: Sequence[float]) -> None:
        """Strengths have not been measured on averaged patches."""


def face_vectors(values: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Each of several (patches, numbers) channels along the training people's `axes`, with a length of 1."""
    vectors = values.reshape(len(values), -1) @ axes
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)


def faded_vector(units: Units, axes: np.ndarray) -> tuple[np.ndarray, float]:
    """A face with its hidden patches faded, and how much of it is seen: 1 where none is hidden."""
    trust = units.trust
    return face_vectors(units.values * trust[:, None], axes), float(np.sqrt(np.mean(trust**2)))
