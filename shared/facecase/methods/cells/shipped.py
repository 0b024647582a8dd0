"""The files that training/cells writes."""

import zlib
from pathlib import Path

from facecase.methods import weights

_FOLDER = Path(__file__).parents[1] / "fitted"
ALIGNER = _FOLDER / "cells-aligner.onnx"
CALIBRATION = _FOLDER / "cells-calibration.npz"
ADAPTERS = "cells-adapters"
"""Their name in `facecase.methods.weights`."""

_CODE_VERSION = 4
"""Raise this when a change to the code changes descriptions or the prepared networks."""


def version() -> str:
    """Changes whenever the same face would be described differently."""
    return f"{_CODE_VERSION}-{zlib.crc32(ALIGNER.read_bytes()):08x}-{weights.checksum(ADAPTERS)}"
