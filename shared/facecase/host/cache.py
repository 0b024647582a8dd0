"""The folder for what can be made again: compiled kernels and prepared networks. It holds nothing about people."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path | None:
    """The user's cache folder, or None where it cannot be written."""
    folder = platformdirs.user_cache_path("facecase")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None
