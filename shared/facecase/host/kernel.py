"""Compiles the project's Numba kernels."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

import numba

from facecase.host.cache import cache_folder

P = ParamSpec("P")
R = TypeVar("R")

_folder = cache_folder()
if _folder and not numba.config.CACHE_DIR:
    numba.config.CACHE_DIR = str(_folder / "numba")


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compiles on first use, releases the GIL, and lets sums be reordered so that they vectorise.

    Numba's cache misses edits in other files, so a kernel calls only kernels of its own file.
    """
    fast = {"reassoc", "contract", "nsz", "arcp"}
    return numba.njit(function, cache=_folder is not None, nogil=True, fastmath=fast, error_model="numpy")
