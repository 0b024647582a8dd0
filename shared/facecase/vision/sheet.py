"""A contact sheet: small pictures in rows, each over a few lines of text."""

from collections.abc import Sequence

import numpy as np

from facecase.vision.face import shrink
from facecase.vision.lettering import lettering

_SIDE, _GAP, _LINE, _COLUMNS = 160, 8, 16, 8


def thumbnail(image: np.ndarray) -> np.ndarray:
    """A BGR picture at the size that it has on a sheet."""
    return shrink(image, _SIDE / max(image.shape[:2]))


def contact_sheet(tiles: Sequence[tuple[np.ndarray | None, Sequence[str]]]) -> np.ndarray:
    """From one or more thumbnails with their lines, a BGR picture. A line that is too long loses its beginning."""
    across, down = _SIDE + _GAP, _SIDE + _GAP + _LINE * max(len(lines) for _, lines in tiles)
    rows, columns = -(-len(tiles) // _COLUMNS), min(len(tiles), _COLUMNS)
    sheet = np.full((rows * down + _GAP, columns * across + _GAP, 3), 255, np.uint8)
    for number, (image, lines) in enumerate(tiles):
        top, left = number // _COLUMNS * down + _GAP, number % _COLUMNS * across + _GAP
        if image is not None:
            sheet[top : top + image.shape[0], left : left + image.shape[1]] = image
        for row, line in enumerate(filter(str.strip, lines)):
            ink, y = lettering(line, _LINE - 4)[:_LINE, -_SIDE:], top + _SIDE + 2 + row * _LINE
            sheet[y : y + ink.shape[0], left : left + ink.shape[1]] = 255 * (1 - ink[..., None])
    return sheet
