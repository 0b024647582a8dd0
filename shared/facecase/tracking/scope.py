"""Where in a camera's frames faces count, and from what size."""

import cv2
import msgspec
import numpy as np

from facecase.settings.pipeline import Zone

_FACES_ACROSS = 40
_LEAST_FACE = 20.0


class Scope(msgspec.Struct, frozen=True):
    """`size` is the frame's width and height. `zones` and `min_face` are the camera's settings."""

    size: tuple[int, int]
    zones: list[Zone] = []
    min_face: float | None = None

    @property
    def least_face(self) -> float:
        """The narrowest face to look for: by default 48 px in 1080p, and 24 px in a frame half as wide."""
        return self.min_face or max(_LEAST_FACE, max(self.size) / _FACES_ACROSS)

    def includes(self, x: float, y: float) -> bool:
        point = x / self.size[0], y / self.size[1]
        return not self.zones or any(
            cv2.pointPolygonTest(np.array(zone, np.float32), point, False) >= 0 for zone in self.zones
        )

    def mask(self, width: int, height: int) -> np.ndarray:
        """The zones drawn as 255 on a picture of the given size."""
        mask = np.full((height, width), 0 if self.zones else 255, np.uint8)
        for zone in self.zones:
            cv2.fillPoly(mask, [np.rint(np.array(zone) * (width, height)).astype(np.int32)], (255,))
        return mask
