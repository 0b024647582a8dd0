"""What was measured of a network on people who are not enrolled: its mean cells, and how alike strangers look to it."""

import os
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facecase.errors import ConfigError
from facecase.methods.cells.description import CELLS, Traits

STRENGTHS = np.array([0, 0.1, 0.3, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 30])


@dataclass(frozen=True)
class Calibration:
    """What `calibrating` measured of one network.

    `means` holds the mean of each cell, and `bias` the direction of the mean embedding: see `centred`.
    `usual_norm` is the median length of a clear face's centred sum.
    `probe traits @ spreads @ case traits` is a pair's *spread*: the cosine that one pair of strangers in a thousand
    reaches when seen as these two are. `likenesses` holds the cosine over the spread at each of `STRENGTHS`.
    """

    network: str
    bytes_in: bool
    means: np.ndarray
    bias: np.ndarray
    usual_norm: float
    spreads: np.ndarray
    likenesses: np.ndarray

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez(file, **vars(self))


def centred(cells: np.ndarray, means: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """Cells less their means, and with nothing left along `bias`.

    Much of the mean is peculiar to the photos that it was taken from. Subtracting it alone would shift the faces from
    every other camera the same way, and so make them all resemble each other.
    """
    cells = cells - means
    return cells - (cells @ bias)[..., None] * bias


def load(path: str | os.PathLike[str]) -> Calibration:
    try:
        with np.load(Path(path).expanduser()) as arrays:
            if "means" in arrays and "bias" not in arrays:
                raise ConfigError(
                    f"cells.calibration: {path} was written by an earlier release, and lacks part of the guard"
                    " against wrong names: write it again with `facecase calibrate`"
                )
            return Calibration(
                str(arrays["network"]),
                bool(arrays["bytes_in"]),
                arrays["means"].reshape(CELLS, -1),
                arrays["bias"].reshape(arrays["means"].size // CELLS),
                float(arrays["usual_norm"]),
                arrays["spreads"].reshape(len(Traits._fields), len(Traits._fields)),
                arrays["likenesses"].reshape(STRENGTHS.shape),
            )
    except OSError as error:
        raise ConfigError(f"cells.calibration: cannot read {path}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
        raise ConfigError(f"cells.calibration: {path} is not a file that `facecase calibrate` wrote") from None
