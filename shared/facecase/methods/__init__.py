"""What the three methods share: describe a face as units, then retrieve the cases that agree on the visible ones."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import msgspec
import numpy as np

from facecase.events import Occlusion
from facecase.settings import Settings

if TYPE_CHECKING:  # it loads OpenCV, and the web process imports this module
    from facecase.vision.face import Face


class Description(msgspec.Struct, frozen=True):
    """A face's units, in a layout that only its method reads."""

    data: bytes


class Hit(msgspec.Struct, frozen=True):
    """One owner's best case for a probe.

    `strength` is −log10 of the chance that a stranger's face, seen as well or badly as this probe, matches this owner
    at least as well, however many cases the owner has. Every method is calibrated to this one scale. `caution` is what
    was taken off it because covered or poor faces are easily mistaken for each other. `crowding` is what was
    taken off because other enrolled people resemble both faces. `Comparer.compare` knows nothing of those.
    """

    owner: str
    case: str
    strength: float
    caution: float = 0.0
    crowding: float = 0.0

    @property
    def resemblance(self) -> float:
        """The strength to go by where a match withholds a name or erases a face, so that caution would do harm."""
        return self.strength + self.caution


class Comparison(msgspec.Struct, frozen=True):
    """How alike two faces are, whoever is enrolled. Both numbers are on the scale of `Hit`'s."""

    strength: float
    resemblance: float


class Retrieval(msgspec.Struct, frozen=True):
    """The best owners, best first. `reason` is set where the method cannot judge the face, which is then unclear."""

    hits: list[Hit]
    occlusion: Occlusion
    reason: str | None = None
    ruled_out: float = 0.0
    """The strength of the best hit that was left out because of a review."""


class Describer(Protocol):
    def describe(self, face: "Face") -> Description:
        """Describes any face, however poor. Several threads may call it at once."""


class Comparer(Protocol):
    """Works on descriptions alone, and holds no face. Several threads may use it at once.

    Both calls raise `ValueError` for bytes that are not a description of this method.
    """

    def compare(self, first: Description, second: Description) -> Comparison:
        """The order does not matter. Strangers are taken to be people in general, not look-alikes from one site."""

    def average(self, descriptions: Sequence[Description], weights: Sequence[float]) -> Description | None:
        """One description from several of one face, with a positive weight each. None if the method cannot average."""


class Index(Protocol):
    """Cases in memory. The caller serialises `add`, `remove` and `search`."""

    def add(self, case: str, owner: str, description: Description) -> None:
        """Adds a case, in a time that does not grow with the index. The next `search` finds it."""

    def remove(self, case: str) -> None:
        """Removes a case and wipes what was held of it. The next `search` does not find it."""

    def refit(self) -> None:
        """Does the slow work that follows changes. `search` may run in another thread meanwhile."""

    def search(self, probe: Description, count: int = 5) -> Retrieval:
        """The `count` best owners. An empty index still reports the occlusion.

        Raises `ValueError` for bytes that are not a description of this method, as `add` does.
        """

    def agreement(self, probe: Description, case: str) -> np.ndarray:
        """How well each unit agrees with the case's, from 0 to 1, on the occlusion's grid. NaN where one is hidden."""


@dataclass(frozen=True)
class Method:
    """A method under given settings. Making one loads no model.

    `key` changes whenever descriptions stop being comparable. `extent` is the left, top, right and bottom of the grid
    of units, in the coordinates of `vision.face.TEMPLATE`. A face narrower than `least_width` pixels is unclear.
    The threshold treats a smaller case base as one of `least_people`.
    """

    name: str
    key: str
    extent: tuple[float, float, float, float]
    least_width: float
    least_people: int
    describer: Callable[[], Describer]
    index: Callable[[], Index]
    comparer: Callable[[], Comparer]
    sketch: Callable[[Description], np.ndarray] | None = None
    """Gives a short int8 vector whose cosines pick out the faces worth comparing, where the method has one."""


def load(settings: Settings) -> Method:
    """The method that `settings.method` names."""
    return importlib.import_module(f"facecase.methods.{settings.method}").method(settings)
