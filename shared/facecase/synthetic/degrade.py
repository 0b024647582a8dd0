"""Spoils a picture as cameras do, for fitting and measuring. The picture keeps its size, so landmarks stay put."""

import cv2
import numpy as np
from numpy.random import Generator

KINDS = ("small", "blurred", "shaken", "compressed", "dim", "grey")


def degrade(image: np.ndarray, width: float, kind: str, rng: Generator) -> np.ndarray:
    """A copy of a BGR picture, whose face is `width` pixels wide, with a random amount of one of `KINDS`."""
    if kind == "small":
        return _through_sensor(image, rng.uniform(20, 56) / width, int(rng.integers(60, 95)))
    if kind == "blurred":
        return cv2.GaussianBlur(image, (0, 0), width * rng.uniform(0.008, 0.035))
    if kind == "shaken":
        reach, angle = max(1, round(width * rng.uniform(0.02, 0.06))), rng.uniform(0, np.pi)
        x, y = round(reach * np.cos(angle)), round(reach * np.sin(angle))
        streak = cv2.line(np.zeros((2 * reach + 1,) * 2, np.float32), (reach - x, reach - y), (reach + x, reach + y), 1)
        return cv2.filter2D(image, -1, streak / streak.sum())
    if kind == "compressed":
        return _through_sensor(image, rng.uniform(48, 100) / width, int(rng.integers(12, 45)))
    if kind == "dim":
        gains = (rng.uniform(0.2, 0.7) * rng.uniform(0.8, 1.2, 3)).astype(np.float32)
        noise = rng.standard_normal((*image.shape[:2], 1), np.float32) * rng.uniform(1, 6)
        return (image * gains + noise).clip(0, 255).astype(np.uint8)
    if kind == "grey":
        return cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    raise ValueError(f"kind must be one of {', '.join(KINDS)}, not {kind!r}")


def _through_sensor(image: np.ndarray, scale: float, jpeg_quality: int) -> np.ndarray:
    small = cv2.resize(image, None, fx=min(scale, 1), fy=min(scale, 1), interpolation=cv2.INTER_AREA)
    stored = cv2.imdecode(cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, jpeg_quality])[1], cv2.IMREAD_COLOR)
    assert stored is not None
    return cv2.resize(stored, image.shape[1::-1], interpolation=cv2.INTER_LINEAR)
