"""The fitted numbers that ship with the methods. Matrices are stored in 8 bits, with a scale for each column."""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

_FOLDER = Path(__file__).parent / "fitted"


def load(name: str) -> dict[str, np.ndarray]:
    with np.load(_FOLDER / f"{name}.npz") as stored:
        return {key: stored[key] * stored.get(f"{key}.scale", 1) for key in stored if "." not in key}


def save(name: str, arrays: Mapping[str, np.ndarray]) -> None:
    stored: dict[str, Any] = {key: array.astype(np.float32) for key, array in arrays.items()}
    for key, array in arrays.items():
        if array.ndim >= 2:
            scale = (np.abs(array).max(axis=-2, keepdims=True) / 127 + 1e-12).astype(np.float32)
            stored[key], stored[f"{key}.scale"] = (array / scale).round().astype(np.int8), scale
    np.savez_compressed(_FOLDER / f"{name}.npz", **stored)


def checksum(*names: str) -> str:
    """Changes whenever one of the named files is fitted again."""
    return f"{zlib.crc32(b''.join((_FOLDER / f'{name}.npz').read_bytes() for name in names)):08x}"
