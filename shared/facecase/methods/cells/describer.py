"""Describes a face: the aligner aligns it, and the recognition network gives a vector for each cell."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from facecase.errors import ConfigError, FacecaseError, Unavailable
from facecase.methods import Description, weights
from facecase.methods.cells import shipped
from facecase.methods.cells.aligner import Aligner
from facecase.methods.cells.calibration import centred
from facecase.methods.cells.description import CELLS, SIDE, pack
from facecase.networks import models, runtime
from facecase.settings import Settings
from facecase.vision.face import Face

_COVERED = 0.035
"""A face with more than this share hidden is described by the adapted network."""


@dataclass(frozen=True)
class Network:
    """The aligner, and the sessions for bare and for covered faces. `key` names the published or the user's weights."""

    key: str
    aligner: Aligner
    for_bare: Any
    for_covered: Any
    takes_pairs: bool
    """Two pictures in one run read the weights only once. A user's model may take just one."""

    def cells(self, picture: np.ndarray, covered: bool = False) -> np.ndarray:
        """From an aligned picture to (49, length). Their sum is the network's embedding, but for a constant.

        A covered face has less to go on, so its cells are averaged with those of its mirror image.
        """
        if not covered:
            return _cells(self.for_bare, picture).reshape(CELLS, -1)
        pair, run = (picture, cv2.flip(picture, 1)), partial(_cells, self.for_covered)
        straight, mirrored = run(*pair) if self.takes_pairs else (run(each)[0] for each in pair)
        return (straight + mirrored[:, ::-1]).reshape(CELLS, -1) / 2


def _cells(session: Any, *pictures: np.ndarray) -> np.ndarray:
    """As (pictures, 7, 7, length)."""
    (cells,) = session.run(None, {"picture": np.array([cv2.cvtColor(each, cv2.COLOR_BGR2BGRA) for each in pictures])})
    return cells.reshape(SIDE, SIDE, len(pictures), -1).transpose(2, 0, 1, 3)


class CellDescriber:
    def __init__(self, network: Network, means: np.ndarray, bias: np.ndarray, usual_norm: float) -> None:
        self._network, self._means, self._bias, self._usual_norm = network, means, bias, usual_norm

    def describe(self, face: Face) -> Description:
        picture, hidden = self._network.aligner.look(face)
        cells = self._network.cells(picture, bool(hidden.mean() > _COVERED))
        return pack(centred(cells, self._means, self._bias), picture, hidden, self._usual_norm)


def load_network(settings: Settings, bytes_in: bool = False) -> Network:
    """The user's model, which takes 0 to 255 if `bytes_in` and else −1 to 1, or SFace."""
    providers, version = settings.providers, shipped.version()
    if settings.cells.model:
        path = Path(settings.cells.model).expanduser()
        key = _checksum(path)
        try:
            build = partial(_own_model, path, bytes_in)
            session = runtime.session(f"cells-{key}-{bytes_in}-{version}", build, providers)
        except FacecaseError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no base
            raise ConfigError(f"cells.model: cannot run {path}: {' '.join(str(error).split())}") from None
        return Network(key, Aligner(providers), session, session, takes_pairs=False)
    path, in_integers = models.require(models.SFACE, settings), set(providers) <= {"CPUExecutionProvider"}
    for_bare, for_covered = (
        runtime.session(
            f"sface-{adapted}-{in_integers}-{version}", partial(_sface, path, adapted, in_integers), providers
        )
        for adapted in (False, True)
    )
    return Network(models.SFACE.sha256[:16], Aligner(providers), for_bare, for_covered, takes_pairs=True)


def mean_embedding(settings: Settings, bytes_in: bool, pictures: Sequence[np.ndarray]) -> np.ndarray:
    """Of aligned pictures, by the model as its makers wrote it. The sum of `Network.cells` lacks its constant terms."""
    from facecase.methods.cells import arcface

    if settings.cells.model:
        path = Path(settings.cells.model).expanduser()
        key, build = f"{_checksum(path)}-{bytes_in}", lambda: arcface.whole(arcface.loaded(path), bytes_in)
    else:
        path = models.require(models.SFACE, settings)
        key, build = "sface", lambda: arcface.whole(runtime.dequantised(path), bytes_in=True)
    session = runtime.session(f"whole-{key}-{shipped.version()}", build, settings.providers)
    return np.mean([_cells(session, picture)[0].sum((0, 1)) for picture in pictures], 0)


def _sface(path: Path, adapted: bool, in_integers: bool) -> bytes:
    from facecase.methods.cells import graph, sface

    layers, head = sface.read(path)
    fitted = weights.load(shipped.ADAPTERS)
    layers = sface.adapted(layers, fitted) if adapted else layers
    ranges = fitted["adapted ranges" if adapted else "published ranges"]
    return graph.in_integers(layers, head, ranges) if in_integers else graph.in_floats(layers, head)


def _own_model(path: Path, bytes_in: bool) -> bytes:
    from facecase.methods.cells import arcface

    return arcface.with_cells(path, bytes_in)


def _checksum(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError as error:
        raise Unavailable(f"cells.model: cannot read {path}: {error.strerror}") from None
