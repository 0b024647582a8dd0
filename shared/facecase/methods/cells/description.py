"""How a described face is laid out in bytes: one small vector a cell, and which cells can be seen."""

import functools
import itertools
from typing import NamedTuple

import cv2
import numpy as np

from facecase.events import Occlusion, Part
from facecase.methods import Description
from facecase.vision.quality import sharpness

SIDE = 7
CELLS = SIDE * SIDE
HIDDEN_CELL = 0.6
"""A cell counts as hidden when more than this share of it is."""

_FAINT = np.array([0.5, 0.9])
"""A face is wholly faint up to the first of these shares of the usual norm, and not at all from the second."""

_HIDDEN_PART = 0.5
_PARTS: dict[Part, list[tuple[slice, slice]]] = {
    "forehead": [np.s_[5:9, 9:19]],
    "eyes": [np.s_[12:15, 8:12], np.s_[12:15, 16:20]],
    "nose": [np.s_[16:20, 12:16]],
    "mouth": [np.s_[21:25, 10:18]],
}
"""Where each part lies on the aligner's map."""


class Traits(NamedTuple):
    """What makes strangers look more or less alike, each from 0 to about 1. `one` is always 1.

    A face is `faint` where the network gives a short vector, as it does when it finds little to tell people apart by.
    """

    one: float
    hidden: float
    eyes: float
    mouth: float
    blur: float
    grey: float
    faint: float


@functools.cache
def layout(length: int) -> np.dtype:
    """For vectors of `length` numbers. `total` is the sum of the cells."""
    fields = [
        ("traits", "<f4", (len(Traits._fields),)),
        ("total", "<i2", (length,)),
        ("visible", "u1", (CELLS,)),
        ("parts", "u1", (len(_PARTS),)),
        ("cells", "i1", (CELLS, length)),
    ]
    return np.dtype(fields, align=True)


def visible_cells(hidden: np.ndarray) -> np.ndarray:
    """From a square map of what is hidden, one boolean a cell."""
    return cv2.resize(hidden, (SIDE, SIDE), interpolation=cv2.INTER_AREA).ravel() <= HIDDEN_CELL


def pack(cells: np.ndarray, picture: np.ndarray, hidden: np.ndarray, usual_norm: float) -> Description:
    """From the centred (49, length) vectors of an aligned picture, the aligner's map, and `Calibration.usual_norm`."""
    record = np.zeros(1, layout(cells.shape[1]))
    visible = visible_cells(hidden)
    parts = {part: np.mean([hidden[area].mean() for area in areas]) > _HIDDEN_PART for part, areas in _PARTS.items()}
    _set_cells(record, cells)
    blur, grey = _blur_and_greyness(picture, hidden)
    faint = np.interp(np.linalg.norm(cells.sum(0)), _FAINT * usual_norm, (1, 0))
    record["visible"], record["parts"] = visible, list(parts.values())
    record["traits"] = Traits(1, 1 - visible.mean(), parts["eyes"], parts["mouth"], blur, grey, float(faint))
    return Description(record.tobytes())


def averaged(records: np.ndarray, weights: np.ndarray) -> Description:
    """The weighted mean of records of one face. A cell or a part is hidden where most of the weight says so."""
    record, shares = np.zeros(1, records.dtype), weights / weights.sum()
    lengths = np.linalg.norm(records["total"], axis=1) + 1e-9
    _set_cells(record, np.tensordot((shares / lengths).astype(np.float32), records["cells"], 1))
    record["traits"] = shares @ records["traits"]
    record["visible"], record["parts"] = shares @ records["visible"] >= 0.5, shares @ records["parts"] > 0.5
    return Description(record.tobytes())


def _set_cells(record: np.ndarray, cells: np.ndarray) -> None:
    record["cells"] = np.rint(cells * (127 / max(np.abs(cells).max(), 1e-9)))
    record["total"] = record["cells"].sum(1)


def unpack(description: Description, length: int) -> np.ndarray:
    """An array of one record."""
    if len(description.data) != layout(length).itemsize:
        raise ValueError(f"a description of this method has {layout(length).itemsize} bytes")
    return np.frombuffer(description.data, layout(length))


def sketch(description: Description, length: int) -> np.ndarray:
    """The direction of the whole face, in int8."""
    total = unpack(description, length)["total"][0].astype(np.float32)
    return np.rint(total * (127 / max(np.abs(total).max(), 1))).astype(np.int8)


def occlusion(record: np.ndarray) -> Occlusion:
    visible, hidden = record["visible"], list(itertools.compress(_PARTS, record["parts"].tobytes()))
    return Occlusion(visible.reshape(SIDE, SIDE).tolist(), round(visible.tobytes().count(1) / CELLS, 2), hidden)


def _blur_and_greyness(picture: np.ndarray, hidden: np.ndarray) -> tuple[float, float]:
    """Judged on the skin alone, since a cover's pattern and colour say nothing of the camera."""
    inner = np.s_[24:104, 24:88]
    skin = (cv2.resize(cv2.dilate(hidden, np.ones((3, 3))), (112, 112))[inner] < 0.2).astype(np.uint8)
    colour = cv2.mean(picture[inner], skin)[:3]
    greyness = max(0.0, 1 - (max(colour) - min(colour)) / (0.08 * max(colour) + 1e-6))
    return (1 - sharpness(picture[inner], skin)) ** 2, greyness
