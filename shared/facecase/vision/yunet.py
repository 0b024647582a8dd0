"""The YuNet face detector (Wu, Peng and Yu 2023) on ONNX Runtime."""

import functools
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
        self._session = networks.session("yunet-2", lambda: _for_any_size(path), providers)

    def detect(self, image: np.ndarray) -> list[Detection]:
        height, width = image.shape[:2]
        padded = np.zeros((1, 3, height + -height % 32, width + -width % 32), np.float32)
        padded[0, :, :height, :width] = image.transpose(2, 0, 1)
        squared, shapes = self._session.run(None, {"input": padded})
        cells = np.flatnonzero(squared >= _LEAST_CONFIDENCE**2)
        if not cells.size:
            return []
        grid, shapes = _grid(*padded.shape[2:])[cells], shapes[0, cells]
        corners, strides = grid[:, :2], grid[:, 2:]
        sizes = np.exp(shapes[:, 2:4]) * strides
        boxes = np.hstack([(shapes[:, :2] + corners) * strides - sizes / 2, sizes]).tolist()
        landmarks = (shapes[:, 4:].reshape(-1, 5, 2) + corners[:, None]) * strides[:, None]
        confidences = np.sqrt(squared.ravel()[cells]).tolist()
        return [Detection(tuple(boxes[at]), landmarks[at], confidences[at]) for at in _kept(boxes, confidences)]


def strongest(found: list[Detection]) -> list[Detection]:
    """Of detections that overlap, keeps the surest. The surest of all comes first."""
    return [found[at] for at in _kept([each.box for each in found], [each.confidence for each in found])]


def _kept(boxes: Sequence[Sequence[float]], confidences: Sequence[float]) -> Sequence[int]:
    return cv2.dnn.NMSBoxes(boxes, confidences, 0.0, _MOST_OVERLAP)


@functools.lru_cache(64)
def _grid(height: int, width: int) -> np.ndarray:
    """The column, row and stride of each of the network's cells."""
    levels = [np.mgrid[step : step + 1, : height // step, : width // step].reshape(3, -1) for step in _STRIDES]
    return np.hstack(levels)[::-1].T.astype(np.float32)


def _for_any_size(path: Path) -> bytes:
    """It also joins the twelve outputs into two, since fetching each costs as much as a small picture does."""
    from onnx import TensorProto, helper

    model = networks.dequantised(path)
    graph = model.graph
    shape = graph.input[0].type.tensor_type.shape
    shape.dim[2].dim_param, shape.dim[3].dim_param = "height", "width"
    for head in ("cls", "obj", "bbox", "kps"):
        graph.node.append(helper.make_node("Concat", [f"{head}_{stride}" for stride in _STRIDES], [head], axis=1))
    graph.node.append(helper.make_node("Mul", ["cls", "obj"], ["squared"]))
    graph.node.append(helper.make_node("Concat", ["bbox", "kps"], ["shapes"], axis=2))
    del graph.output[:]
    graph.output.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ("squared", "shapes"))
    return model.SerializeToString()
