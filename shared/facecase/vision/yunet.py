"""The YuNet face detector (Wu, Peng and Yu 2023) on ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from facecase import networks
from facecase.face import Detection

_STRIDES = (8, 16, 32)
_LEAST_CONFIDENCE = 0.6
_MOST_OVERLAP = 0.3


class YuNet:
    """Finds faces about 10 to 300 pixels wide."""

    least_width = 16.0
    best_width = 72.0

    def __init__(self, path: Path, providers: Sequence[str] = ()) -> None:
        self._session = networks.session("yunet-1", lambda: _for_any_size(path), providers)

    def detect(self, image: np.ndarray) -> list[Detection]:
        height, width = image.shape[:2]
        padded = np.zeros((1, 3, height + -height % 32, width + -width % 32), np.float32)
        padded[0, :, :height, :width] = image.transpose(2, 0, 1)
        outputs = self._session.run(None, {"input": padded})
        found = []
        for level, stride in enumerate(_STRIDES):
            is_face, is_object, boxes, points = (output[0] for output in outputs[level::3])
            squared = (is_face * is_object).ravel()
            for cell in np.flatnonzero(squared >= _LEAST_CONFIDENCE**2).tolist():
                row, column = divmod(cell, padded.shape[3] // stride)
                x, y = (boxes[cell, :2] + (column, row)).tolist()
                w, h = np.exp(boxes[cell, 2:]).tolist()
                box = (x - w / 2) * stride, (y - h / 2) * stride, w * stride, h * stride
                landmarks = ((points[cell].reshape(5, 2) + np.array([column, row])) * stride).astype(np.float32)
                found.append(Detection(box, landmarks, float(squared[cell]) ** 0.5))
        return strongest(found)


def strongest(found: list[Detection]) -> list[Detection]:
    """Of detections that overlap, keeps the surest. The surest of all comes first."""
    kept = cv2.dnn.NMSBoxes([each.box for each in found], [each.confidence for each in found], 0.0, _MOST_OVERLAP)
    return [found[index] for index in kept]


def _for_any_size(path: Path) -> bytes:
    model = networks.dequantised(path)
    shape = model.graph.input[0].type.tensor_type.shape
    shape.dim[2].dim_param, shape.dim[3].dim_param = "height", "width"
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    return model.SerializeToString()
