"""Where in a camera's frames faces count, and from what size."""

from typing import Annotated

import cv2
import msgspec
import numpy as np

from facecase.settings.pipeline import Zone, Zones
from facecase.vision.orientation import Orientation

_FACES_ACROSS = 40
_LEAST_FACE = 20.0


class Scope(msgspec.Struct, frozen=True):
    """`zones`, `min_face`, `bodies` and `photo_check` are the camera's settings.

    `size` is the frame's width and height once it has its `orientation`. `orientations` are all that it may have.
    """

    size: tuple[int, int]
    zones: Zones = []
    min_face: float | None = None
    bodies: bool = True
    photo_check: bool = True
    orientation: Orientation = Orientation()
    orientations: Annotated[list[Orientation], msgspec.Meta(max_length=8)] = []

    @property
    def least_face(self) -> float:
        """The narrowest face to look for: by default 48 px in 1080p, and 24 px in a frame half as wide."""
        return self.min_face or max(_LEAST_FACE, max(self.size) / _FACES_ACROSS)

    def includes(self, x: float, y: float) -> bool:
        return not self.zones or any(self._holds(zone, x, y) for zone in self._polygons())

    def zones_at(self, x: float, y: float) -> list[str]:
        """The names of the zones that hold a point, in the order of the settings."""
        named = self.zones if isinstance(self.zones, dict) else {}
        return [name for name, zone in named.items() if self._holds(zone, x, y)]

    def mask(self, width: int, height: int) -> np.ndarray:
        """The zones drawn as 255 on a picture of the given size."""
        mask = np.full((height, width), 0 if self.zones else 255, np.uint8)
        for zone in self._polygons():
            cv2.fillPoly(mask, [np.rint(np.array(zone) * (width, height)).astype(np.int32)], (255,))
        return mask

    def _polygons(self) -> list[Zone]:
        return list(self.zones.values()) if isinstance(self.zones, dict) else self.zones

    def _holds(self, zone: Zone, x: float, y: float) -> bool:
        return cv2.pointPolygonTest(np.array(zone, np.float32), (x / self.size[0], y / self.size[1]), False) >= 0
