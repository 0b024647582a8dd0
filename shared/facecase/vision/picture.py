"""A video frame, or a part of one, as the decoder gives it. Colour is converted only where it is needed."""

from functools import cache

import cv2
import msgspec
import numpy as np

from facecase.events import Box
from facecase.vision.face import shrink

MOST_SIDE = 8192

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


class Picture(msgspec.Struct, frozen=True):
    """YUV 4:2:0 planes of uint8, whose top left pixel is at `left`, `top` in the frame."""

    y: np.ndarray
    u: np.ndarray
    v: np.ndarray
    full_range: bool
    bt709: bool
    left: int = 0
    top: int = 0

    @classmethod
    def of(cls, image: np.ndarray) -> "Picture":
        """From (height, width, 3) uint8 BGR, in video's usual range. An odd side gains a pixel."""
        if any(side % 2 for side in image.shape[:2]):
            image = cv2.copyMakeBorder(image, 0, image.shape[0] % 2, 0, image.shape[1] % 2, cv2.BORDER_REPLICATE)
        height, width = image.shape[:2]
        planes = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)
        u, v = planes[height:].reshape(2, height // 2, width // 2)
        return cls(planes[:height], u, v, full_range=False, bt709=False)

    @property
    def box(self) -> Box:
        return self.left, self.top, self.y.shape[1], self.y.shape[0]

    def part(self, box: Box) -> "Picture":
        """What it holds of `box`, which is in the frame's pixels and overlaps it. Nothing is copied."""
        x, y, width, height = box[0] - self.left, box[1] - self.top, box[2], box[3]
        left, top, right, bottom = max(x, 0) // 2, max(y, 0) // 2, (x + width + 1) // 2, (y + height + 1) // 2
        return msgspec.structs.replace(
            self,
            y=self.y[2 * top : 2 * bottom, 2 * left : 2 * right],
            u=self.u[top:bottom, left:right],
            v=self.v[top:bottom, left:right],
            left=self.left + 2 * left,
            top=self.top + 2 * top,
        )

    def resized(self, across: float, down: float) -> "Picture":
        """A frame of its own, so many times as wide and as high."""
        width, height = max(1, round(self.y.shape[1] * across)), max(1, round(self.y.shape[0] * down))
        half, scale = ((width + 1) // 2, (height + 1) // 2), min(1.0, max(across, down))
        sizes = (self.y, (width, height)), (self.u, half), (self.v, half)
        y, u, v = (cv2.resize(shrink(plane, scale), size) for plane, size in sizes)
        return Picture(y, u, v, self.full_range, self.bt709)

    def oriented(self, rotate: int, stretch: float) -> "Picture":
        """Made `stretch` times as wide for its height, then turned clockwise. A side grows, so no detail is lost."""
        picture = self
        if stretch != 1:
            across, down = max(stretch, 1.0), max(1 / stretch, 1.0)
            room = min(1.0, MOST_SIDE / max(self.y.shape[1] * across, self.y.shape[0] * down))
            picture = self.resized(across * room, down * room)
        if rotate:
            y, u, v = (cv2.rotate(plane, _TURNS[rotate]) for plane in (picture.y, picture.u, picture.v))
            picture = Picture(y, u, v, self.full_range, self.bt709)
        return picture

    def bgr(self, scale: float = 1.0) -> np.ndarray:
        """As (height, width, 3) uint8 BGR, `scale` times as large."""
        luma = shrink(self.y, scale)
        u, v = cv2.resize(self.u, luma.shape[::-1]), cv2.resize(self.v, luma.shape[::-1])
        return cv2.transform(cv2.merge([luma, u, v]), _to_bgr(self.full_range, self.bt709))


@cache
def _to_bgr(full_range: bool, bt709: bool) -> np.ndarray:
    red, blue = (0.2126, 0.0722) if bt709 else (0.299, 0.114)
    luma = np.array([blue, 1 - red - blue, red])
    to_yuv = np.array([luma, ((1, 0, 0) - luma) / (2 - 2 * blue), ((0, 0, 1) - luma) / (2 - 2 * red)])
    spans, zeros = ((255, 255, 255), (0, 128, 128)) if full_range else ((219, 224, 224), (16, 128, 128))
    matrix = np.linalg.inv(to_yuv) * 255 / spans
    return np.column_stack([matrix, -matrix @ zeros]).astype(np.float32)
