"""Finds the two published model files."""

from dataclasses import dataclass
from pathlib import Path

from facecase.errors import Unavailable
from facecase.settings import Settings


@dataclass(frozen=True)
class Model:
    repository: str
    file: str
    sha256: str
    licence: str


YUNET = Model(
    "opencv/face_detection_yunet",
    "face_detection_yunet_2023mar_int8bq.onnx",
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
    "MIT",
)
SFACE = Model(
    "opencv/face_recognition_sface",
    "face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
    "Apache-2.0",
)


def find(model: Model, settings: Settings) -> Path | None:
    """The model's file where it is at hand, without the network."""
    path = Path(settings.models or "") / model.file
    return path if path.is_file() else None


def require(model: Model, settings: Settings) -> Path:
    """The model's file, downloaded if need be."""
    if path := find(model, settings):
        return path
    raise Unavailable(f"{model.file} is missing: set FACECASE_MODELS to a folder that holds it, or use --method lbp")
