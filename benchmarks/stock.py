"""The peer: stock OpenCV YuNet + SFace, used as its tutorial does."""

import tempfile
from pathlib import Path

import cv2
import numpy as np

from facecase.networks import models, runtime
from facecase.settings.loading import load_settings


class Stock:
    def __init__(self, least_confidence: float = 0.6) -> None:
        settings = load_settings()
        yunet = str(models.require(models.YUNET, settings))
        self.detector = cv2.FaceDetectorYN.create(yunet, "", (320, 320), least_confidence)
        with tempfile.TemporaryDirectory() as folder:  # OpenCV 5 cannot load the block-quantised file as it is
            path = Path(folder) / "sface.onnx"
            path.write_bytes(runtime.dequantised(models.require(models.SFACE, settings)).SerializeToString())
            self.recogniser = cv2.FaceRecognizerSF.create(str(path), "")

    def detect(self, image: np.ndarray, longest_side: int = 960) -> np.ndarray:
        """One row a face, in the picture's own pixels: box, five landmarks and confidence."""
        scale = min(1.0, longest_side / max(image.shape[:2]))
        small = cv2.resize(image, None, fx=scale, fy=scale) if scale < 1 else image
        self.detector.setInputSize(small.shape[1::-1])
        rows = self.detector.detect(small)[1]
        if rows is None:
            return np.empty((0, 15), np.float32)
        rows[:, :14] /= scale
        return rows

    def embed(self, image: np.ndarray, row: np.ndarray) -> np.ndarray:
        """The face's unit-length vector."""
        vector = self.recogniser.feature(self.recogniser.alignCrop(image, row)).ravel()
        return vector / np.linalg.norm(vector)
