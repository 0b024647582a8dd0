"""Generated video: photos that come and go before a still background, for the demo, the tests and the benchmarks."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from facecase.vision.boxes import common


@dataclass(frozen=True)
class Appearance:
    """A BGR photo in view from `start` to `end` seconds, centred on `place`, swaying by `sway` pixels."""

    image: np.ndarray
    start: float
    end: float
    place: tuple[int, int]
    sway: float = 20.0


def backdrop(width: int, height: int) -> np.ndarray:
    """A wall and a floor."""
    image = np.empty((height, width, 3), np.uint8)
    image[:] = np.linspace((196, 204, 208), (150, 160, 168), height)[:, None]
    image[height * 5 // 6 :] = (84, 104, 128)
    return image


def frames(
    background: np.ndarray, appearances: Iterable[Appearance], seconds: float, rate: int
) -> Iterator[np.ndarray]:
    appearances = list(appearances)
    for number in range(round(seconds * rate)):
        time, frame = number / rate, background.copy()
        for each in appearances:
            if each.start <= time < each.end:
                phase = 2 * (time - each.start)
                x, y = each.place[0] + each.sway * math.sin(phase), each.place[1] + each.sway / 4 * math.sin(2 * phase)
                _paste(frame, each.image, round(x - each.image.shape[1] / 2), round(y - each.image.shape[0] / 2))
        yield frame


def _paste(frame: np.ndarray, image: np.ndarray, left: int, top: int) -> None:
    if inside := common((left, top, image.shape[1], image.shape[0]), (0, 0, frame.shape[1], frame.shape[0])):
        x, y, width, height = inside
        frame[y : y + height, x : x + width] = image[y - top : y - top + height, x - left : x - left + width]
