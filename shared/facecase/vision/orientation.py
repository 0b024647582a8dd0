"""How a camera's frames are stretched and turned to give an upright picture with square pixels."""

from typing import Annotated

import msgspec

from facecase.settings.pipeline import Rotation

MOST_STRETCH = 4.0


class Orientation(msgspec.Struct, frozen=True):
    """A frame is made `stretch` times as wide for its height, and then turned `rotate` degrees clockwise."""

    rotate: Rotation = 0
    stretch: Annotated[float, msgspec.Meta(ge=1 / MOST_STRETCH, le=MOST_STRETCH)] = 1.0

    def __str__(self) -> str:
        stretched = f"made {max(self.stretch, 1 / self.stretch):.3g} times as {'wide' if self.stretch > 1 else 'high'}"
        steps = [stretched] * (self.stretch != 1) + [f"turned {self.rotate}° clockwise"] * (self.rotate != 0)
        return " and ".join(steps) or "as the camera sends it"

    def after(self, applied: "Orientation") -> tuple[int, float]:
        """The rotation and the stretch that give this orientation to a picture that has had `applied`."""
        stretch = self.stretch / applied.stretch
        return (self.rotate - applied.rotate) % 360, 1 / stretch if applied.rotate % 180 else stretch


def stretch_to(shape: float, width: float, height: float) -> float:
    """The stretch that gives a frame this width for its height. It is 1 where the difference would not show."""
    stretch = min(max(shape * height / width, 1 / MOST_STRETCH), MOST_STRETCH)
    return 1.0 if 0.97 < stretch < 1.03 else stretch
