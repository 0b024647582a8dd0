"""A face as it is stored: a JPEG with its landmarks."""

import hashlib
from typing import Annotated

import cv2
import msgspec
import numpy as np

from facecase.face import Face, aligned

_QUALITY = 95
_DUPLICATE_CORRELATION = 0.97

_Coordinate = Annotated[float, msgspec.Meta(ge=-1e4, le=1e4)]
Landmarks = Annotated[list[tuple[_Coordinate, _Coordinate]], msgspec.Meta(min_length=5, max_length=5)]
Width = Annotated[float, msgspec.Meta(ge=0, le=1e6)]
Confidence = Annotated[float, msgspec.Meta(ge=-1e3, le=1e3)]


class Crop(msgspec.Struct, frozen=True):
    """The fields of `Face`, with the picture encoded."""

    jpeg: bytes
    landmarks: Landmarks
    width: Width
    confidence: Confidence
    strip: bool = False

    @classmethod
    def of(cls, face: Face) -> "Crop":
        jpeg = cv2.imencode(".jpg", face.image, (cv2.IMWRITE_JPEG_QUALITY, _QUALITY))[1].tobytes()
        return cls(jpeg, face.landmarks.tolist(), float(face.width), float(face.confidence), face.strip)

    def face(self) -> Face:
        """Raises `ValueError` where the picture is damaged."""
        image = cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_COLOR) if self.jpeg else None
        if image is None:
            raise ValueError("the crop is not a JPEG")
        return Face(image, np.array(self.landmarks, np.float32), self.width, self.confidence, self.strip)


def near_duplicates(one: Face, other: Face) -> bool:
    """Whether two faces are one picture but for size, compression, brightness or a moment between frames."""
    first, second = (
        cv2.resize(cv2.cvtColor(aligned(face)[16:, 8:104], cv2.COLOR_BGR2GRAY), (16, 16), interpolation=cv2.INTER_AREA)
        for face in (one, other)
    )
    return cv2.matchTemplate(first, second, cv2.TM_CCOEFF_NORMED).item() >= _DUPLICATE_CORRELATION


def fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
