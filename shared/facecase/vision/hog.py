"""dlib's HOG face detector, with Kazemi and Sullivan's landmarks. It needs no download."""

import importlib.util
import math
import threading
from pathlib import Path
from typing import Literal

import cv2
import dlib
import numpy as np

from facecase.vision.face import Detection, similarity

_LEAST_MARGIN = -0.3
"""Below dlib's own limit of 0, because a mask or sunglasses cost a face about 1."""

# Median places on faces/train, in the coordinates of `facecase.vision.face.TEMPLATE`.
_YUNET_POINTS = np.array([[36.9, 52.7], [74.8, 52.7], [55.8, 73.7], [39.8, 90.2], [72.2, 90.2]])
_YUNET_CENTRE, _YUNET_SIZE = np.array([55.8, 66.4]), np.array([80.8, 106.1])
_DLIB_POINTS = {
    5: np.array([[37.7, 53.8], [72.8, 53.8], [55.3, 80.4]]),
    68: np.array([[37.6, 53.6], [72.9, 53.6], [55.3, 72.6], [39.5, 92.0], [71.1, 92.0]]),
}
_PARTS = {
    5: [[2, 3], [0, 1], [4]],
    68: [[36, 37, 38, 39, 40, 41], [42, 43, 44, 45, 46, 47], [30], [48], [54]],
}
"""The landmarks whose mean is each eye, the nose and, where the model has them, the mouth corners."""


class Hog:
    """Finds near-frontal faces from about 64 pixels wide. Boxes and landmarks lie where YuNet's would."""

    least_width = 64.0
    best_width = 100.0
    surely_upright = 0.75

    def __init__(self, landmarks: Literal[5, 68] = 5) -> None:
        self._landmarks = landmarks
        self._predictor = dlib.shape_predictor(str(_models() / f"shape_predictor_{landmarks}_face_landmarks.dat"))
        self._detector = dlib.get_frontal_face_detector()
        self._scanning = threading.Lock()

    def detect(self, image: np.ndarray) -> list[Detection]:
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        with self._scanning:  # dlib keeps the picture's features in the detector
            boxes, margins, _ = self._detector.run(grey, 0, _LEAST_MARGIN)
        return [self._detection(grey, box, margin) for box, margin in zip(boxes, margins, strict=True)]

    def _detection(self, grey: np.ndarray, box: "dlib.rectangle", margin: float) -> Detection:
        points = np.array([(point.x, point.y) for point in self._predictor(grey, box).parts()], float)
        parts = np.array([points[part].mean(0) for part in _PARTS[self._landmarks]])
        usual = _DLIB_POINTS[self._landmarks]
        matrix = similarity(usual, parts)
        turn, shift = matrix[:, :2].T, matrix[:, 2]
        landmarks = _YUNET_POINTS @ turn + shift
        landmarks[: len(parts)] += parts - (usual @ turn + shift)
        size = _YUNET_SIZE * np.hypot(*turn[0])
        (x, y), (width, height) = (_YUNET_CENTRE @ turn + shift - size / 2).tolist(), size.tolist()
        return Detection((x, y, width, height), landmarks.astype(np.float32), 1 / (1 + math.exp(-1 - margin)))


def _models() -> Path:
    """The folder of dlib's landmark models. Their package fails on import, so it is only located."""
    spec = importlib.util.find_spec("face_recognition_models")
    assert spec and spec.origin
    return Path(spec.origin).parent / "models"
