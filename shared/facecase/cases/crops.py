"""A face as it is stored: a JPEG with its landmarks. Whoever only passes one on needs no OpenCV."""

import hashlib
from typing import TYPE_CHECKING, Annotated

import msgspec

if TYPE_CHECKING:
    from facecase.vision.face import Face

_QUALITY = 95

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
    def of(cls, face: "Face") -> "Crop":
        import cv2

        jpeg = cv2.imencode(".jpg", face.image, (cv2.IMWRITE_JPEG_QUALITY, _QUALITY))[1].tobytes()
        return cls(jpeg, face.landmarks.tolist(), float(face.width), float(face.confidence), face.strip)

    def face(self) -> "Face":
        """Raises `ValueError` where the picture is damaged."""
        import cv2
        import numpy as np

        from facecase.vision.face import Face

        image = cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_COLOR) if self.jpeg else None
        if image is None:
            raise ValueError("the crop is not a JPEG")
        return Face(image, np.array(self.landmarks, np.float32), self.width, self.confidence, self.strip)


def fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
