"""The orientations that a camera's settings and the shape of its frames leave open."""

from typing import get_args

from facecase.settings.pipeline import Camera, Rotation
from facecase.vision.orientation import Orientation, stretch_to

_WIDEST_CAMERA = 2.3
"""A frame that is wider than this for its height may hold every second line only, as 704×288 does."""


def orientations(camera: Camera, width: int, height: int) -> list[Orientation]:
    """The first is used until faces show that another is right."""
    rotations = get_args(Rotation) if camera.rotate is None else [camera.rotate]
    return [Orientation(rotate, stretch) for stretch in _stretches(camera, width, height) for rotate in rotations]


def _stretches(camera: Camera, width: int, height: int) -> list[float]:
    if camera.aspect is None:
        return [1.0, 2.0] if width < height else [1.0, 0.5] if width > _WIDEST_CAMERA * height else [1.0]
    across, down = map(float, camera.aspect.split(":"))
    stretch = stretch_to(across / down, width, height)
    if camera.rotate in (90, 270) and stretch != 1:  # a frame that has the shape before it is turned is not squeezed
        stretch = stretch_to(down / across, width, height)
    return [stretch]
