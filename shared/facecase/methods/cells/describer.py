"""Describes a face: the scout aligns it, and the recognition network gives a vector for each cell."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from facecase import models, networks
from facecase.errors import Unavailable
from facecase.face import Face
from facecase.methods import Description
from facecase.methods.cells import shipped
from facecase.methods.cells.description import CELLS, pack
from facecase.methods.cells.scout import Scout
from facecase.settings import Settings


class Network:
    """The scout and a recognition network. `key` names the published or the user's weights."""

    def __init__(self, key: str, variant: str, build: Callable[[], bytes], providers: Sequence[str]) -> None:
        self.key = key
        self.scout = Scout(providers)
        self._session = networks.session(f"cells-{key}-{variant}-{shipped.version()}", build, providers)

    def cells(self, picture: np.ndarray) -> np.ndarray:
        """From an aligned picture to (49, length). Their sum is the network's embedding, but for a constant."""
        return self._session.run(None, {"picture": picture[None]})[0].reshape(CELLS, -1)


class CellDescriber:
    def __init__(self, network: Network, means: np.ndarray) -> None:
        self._network, self._means = network, means

    def describe(self, face: Face) -> Description:
        picture, hidden = self._network.scout.look(face)
        return pack(self._network.cells(picture) - self._means, picture, hidden)


def load_network(settings: Settings, bytes_in: bool = False) -> Network:
    """The user's model, which takes 0 to 255 if `bytes_in` and else −1 to 1, or SFace."""
    if settings.cells.model:
        return _own_model(Path(settings.cells.model).expanduser(), bytes_in, settings.providers)
    path = models.require(models.SFACE, settings)
    in_integers = set(settings.providers) <= {"CPUExecutionProvider"}

    def build() -> bytes:
        from facecase.methods.cells import graph, sface

        layers, head = sface.read(path)
        with np.load(shipped.ADAPTERS) as adapters:
            layers = sface.adapted(layers, adapters)
            return graph.in_integers(layers, head, adapters["ranges"]) if in_integers else graph.in_floats(layers, head)

    return Network(models.SFACE.sha256[:16], "int8" if in_integers else "float", build, settings.providers)


def _own_model(path: Path, bytes_in: bool, providers: Sequence[str]) -> Network:
    def build() -> bytes:
        from facecase.methods.cells import arcface

        return arcface.with_cells(path, bytes_in)

    try:
        with path.open("rb") as file:
            key = hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError as error:
        raise Unavailable(f"cells.model: cannot read {path}: {error.strerror}") from None
    return Network(key, "bytes" if bytes_in else "signed", build, providers)
