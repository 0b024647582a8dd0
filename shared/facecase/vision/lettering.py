"""Sets a name in a font that has its letters."""

import contextlib
import functools
from pathlib import Path

import matplotlib
import numpy as np
from anyascii import anyascii
from matplotlib import font_manager, ft2font
from PIL import ImageFont

_DEJAVU = str(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"))


def lettering(text: str, size: int) -> np.ndarray:
    """The text's ink, as (height, width) from 0 to 1. What no installed font has is spelled in Latin letters."""
    path = _font_with(frozenset(letter for letter in text if letter.isprintable() and not letter.isascii()))
    ink = _font(path or _DEJAVU, size).getmask(text if path else anyascii(text), "L")
    return np.array(ink, np.float32).reshape(ink.size[::-1]) / 255


@functools.lru_cache(64)
def _font(path: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size)


@functools.lru_cache(256)
def _font_with(letters: frozenset[str]) -> str | None:
    if _has(_DEJAVU, letters):
        return _DEJAVU
    return next((path for path in sorted(font_manager.findSystemFonts()) if _has(path, letters)), None)


def _has(path: str, letters: frozenset[str]) -> bool:
    with contextlib.suppress(OSError, RuntimeError):  # a font that FreeType cannot open has none
        font = ft2font.FT2Font(path)
        return font.scalable and all(font.get_char_index(ord(letter)) for letter in letters)
    return False
