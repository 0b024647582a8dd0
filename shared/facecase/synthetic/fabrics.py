"""Random colours and patterns for drawn covers, as square float32 BGR pictures from 0 to 255."""

import cv2
import numpy as np
from numpy.random import Generator

_WHITE, _SURGICAL_BLUE, _BLACK, _GREY = (238, 236, 235), (232, 205, 165), (30, 27, 27), (125, 122, 120)


def colour(rng: Generator) -> np.ndarray:
    """One of the usual colours of masks, or any other."""
    if rng.random() < 0.35:
        return rng.uniform(10, 245, 3).astype(np.float32)
    usual = rng.choice([_WHITE, _SURGICAL_BLUE, _BLACK, _GREY], p=[0.32, 0.28, 0.3, 0.1])
    return (usual * rng.uniform(0.8, 1.08) + rng.normal(0, 5, 3)).clip(0, 255).astype(np.float32)


def clouds(side: int, blobs: int, rng: Generator) -> np.ndarray:
    """Smooth noise in one channel, around 0 with a spread near 1, `blobs` across."""
    return cv2.resize(rng.standard_normal((blobs, blobs), np.float32), (side, side), interpolation=cv2.INTER_CUBIC)


def mottle(side: int, rng: Generator) -> np.ndarray:
    """A colour with blotches of other colours."""
    blobs = int(rng.integers(6, 50))
    blotches = rng.uniform(0, 255, 3) + rng.normal(0, rng.uniform(8, 60), (blobs, blobs, 3))
    return cv2.resize(blotches.astype(np.float32), (side, side), interpolation=cv2.INTER_CUBIC)


def cloth(side: int, rng: Generator) -> np.ndarray:
    """Plain, mottled, striped, checked, spotted or lettered."""
    pattern = rng.choice(["plain", "mottled", "stripes", "checks", "spots", "letters"], p=[0.58, *[0.084] * 5])
    if pattern == "mottled":
        return mottle(side, rng)
    picture = np.full((side, side, 3), colour(rng), np.uint8)
    inks = [colour(rng).tolist() for _ in range(rng.integers(1, 4))]
    if pattern in ("stripes", "checks"):
        gap, slant = int(rng.integers(5, 22)), int(rng.integers(-side, side))
        for index, start in enumerate(range(-side, 2 * side, gap)):
            ink = inks[index % len(inks)]
            cv2.line(picture, (0, start), (side, start + slant), ink, gap // 3, cv2.LINE_AA)
            if pattern == "checks":
                cv2.line(picture, (start, 0), (start - slant, side), ink, gap // 3, cv2.LINE_AA)
    elif pattern == "spots":
        radius = int(rng.integers(1, 7))
        for index, centre in enumerate(rng.integers(0, side, (700 // radius**2 + 40, 2)).tolist()):
            cv2.circle(picture, centre, radius, inks[index % len(inks)], -1)
    elif pattern == "letters":
        for row in range(0, side, int(rng.integers(14, 40))):
            word = "".join(map(chr, rng.integers(65, 91, 9)))
            cv2.putText(picture, word, (int(rng.integers(20, 60)), row), cv2.FONT_HERSHEY_SIMPLEX, 0.5, inks[0], 2)
    return picture.astype(np.float32)
