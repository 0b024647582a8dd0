"""Linear discriminant analysis that works from any number of cases, because it starts from the training people."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

_KEPT = 256
_WITHIN = 0.5
"""The share of a vector's variance that lies between photos of one training person."""

_PRIOR_CENTRE, _PRIOR_WITHIN, _PRIOR_BETWEEN = 10, 200, 200
"""What the training people weigh: in people for the centre, cases for the scatter within, people for that between."""


def scatter(vectors: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of each label's vectors, and the sum of the outer products of the vectors about those means."""
    _, groups, counts = np.unique(labels, return_inverse=True, return_counts=True)
    shares = sparse.csr_array(((1 / counts[groups]).astype(np.float32), (groups, np.arange(len(groups)))))
    means = shares @ vectors
    residuals = vectors - means[groups]
    return means, residuals.T @ residuals


def fisher_axes(between: np.ndarray, within: np.ndarray, count: int) -> np.ndarray:
    """The `count` directions that best part people, as columns scaled to a variance of 1 `within`."""
    _, axes = linalg.eigh(between.astype(np.float64), within.astype(np.float64))
    return axes[:, : -count - 1 : -1].astype(np.float32)


@dataclass(frozen=True)
class Discriminant:
    """A space in which cases are compared."""

    centre: np.ndarray
    axes: np.ndarray

    def project(self, vectors: np.ndarray) -> np.ndarray:
        """The last axis of `vectors` in this space."""
        flat = (vectors - self.centre).reshape(-1, len(self.centre))
        return (flat @ self.axes).reshape(*vectors.shape[:-1], self.axes.shape[1])


def fit(vectors: np.ndarray, owners: list[str], prior: np.ndarray) -> Discriminant:
    """Fits on (cases, size) `vectors`, which may be none. `prior` is the training people's variance along each axis."""
    size = len(prior)
    means, within = scatter(vectors, np.array(owners)) if owners else (vectors, np.zeros((size, size)))
    centre = means.sum(axis=0) / (len(means) + _PRIOR_CENTRE)
    between = (means - centre).T @ (means - centre) + _PRIOR_BETWEEN * np.diag(prior)
    within = within + _PRIOR_WITHIN * _WITHIN / size * np.eye(size)
    axes = fisher_axes(
        between / (len(means) + _PRIOR_BETWEEN), within / (len(vectors) - len(means) + _PRIOR_WITHIN), _KEPT
    )
    return Discriminant(centre, axes)
