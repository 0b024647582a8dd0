"""The files that training/cells writes."""

import zlib
from pathlib import Path

FOLDER = Path(__file__).with_name("weights")
SCOUT = FOLDER / "scout.onnx"
ADAPTERS = FOLDER / "adapters.npz"
CALIBRATION = FOLDER / "calibration.npz"

_CODE_VERSION = 2
"""Raise this when a change to the code changes descriptions or the prepared networks."""


def version() -> str:
    """Changes whenever the same face would be described differently."""
    return f"{_CODE_VERSION}-{zlib.crc32(SCOUT.read_bytes() + ADAPTERS.read_bytes()):08x}"
