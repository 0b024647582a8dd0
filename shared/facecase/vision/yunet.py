"""The YuNet face detector (Wu, Peng and Yu 2023) on ONNX Runtime."""

import functools
import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from facecase.networks import runtime
from facecase.vision.face import Detection

_STRIDES = (8, 16, 32)
_LEAST_CONFIDENCE = 0.6
_LEAST_LOGIT = -math.log(_LEAST_CONFIDENCE**-2 - 1)
"""A confidence is the geometric mean of two sigmoids, so it is too low where either logit is under this."""
_MOST_OVERLAP = 0.3


class YuNet:
    """Finds faces about 10 to 300 pixels wide."""

    least_width = 16.0
    best_width = 72.0
    surely_upright = 0.905

    def __init__(self, path: Path, providers: Sequence[str] = ()) -> None:
        self._session = runtime.session("yunet-4", lambda: _for_any_size(path), providers)

    def detect(self, image: np.ndarray) -> list[Detection]:
        height, width = image.shape[:2]
        padded = np.zeros((1, 3, height + -height % 32, width + -width % 32), np.uint8)
        padded[0, :, :height, :width] = cv2.split(image)
        (rows,) = self._session.run(None, {"planes": padded})
        (cells,) = (rows[:, 1] > _LEAST_LOGIT).nonzero()
        if not cells.size:
            return []
        grid, rows = _grid(*padded.shape[2:])[cells], rows[cells]
        strides = grid[:, 2:]
        confidences = ((1 + np.exp(-rows[:, :2])).prod(1) ** -0.5).tolist()
        points = (rows[:, 2:].reshape(-1, 7, 2) + grid[:, None, :2]) * strides[:, None]
        sizes = np.exp(rows[:, 4:6]) * strides
        boxes = np.concatenate([points[:, 0] - sizes / 2, sizes], 1).tolist()
        kept = _kept(boxes, confidences, _LEAST_CONFIDENCE)
        return [Detection(tuple(boxes[at]), points[at, 2:], confidences[at]) for at in kept]


def strongest(found: list[Detection]) -> list[Detection]:
    """Of detections that overlap, keeps the surest. The surest of all comes first."""
    return [found[at] for at in _kept([each.box for each in found], [each.confidence for each in found])]


def _kept(boxes: Sequence[Sequence[float]], confidences: Sequence[float], least: float = 0.0) -> Sequence[int]:
    return cv2.dnn.NMSBoxes(boxes, confidences, least, _MOST_OVERLAP)


@functools.lru_cache(64)
def _grid(height: int, width: int) -> np.ndarray:
    """The column, row and stride of each of the network's cells."""
    levels = [np.mgrid[step : step + 1, : height // step, : width // step].reshape(3, -1) for step in _STRIDES]
    return np.hstack(levels)[::-1].T.astype(np.float32)


def _for_any_size(path: Path) -> bytes:
    """It also joins the four heads of each stride into one, since a narrow layer costs as much as one of 16 channels.

    The input is bytes. The one output has a row a cell: two logits, four numbers for the box and ten for the landmarks.
    """
    import onnx

    from facecase.networks.graphs import Graph

    model = runtime.dequantised(path)
    makers = {node.output[0]: node for node in model.graph.node}
    arrays = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in model.graph.initializer}

    def last_layer(value: str) -> onnx.NodeProto:
        return makers[value] if makers[value].op_type == "Conv" else last_layer(makers[value].input[0])

    def joined(layers: list[onnx.NodeProto]) -> list[np.ndarray]:
        return [np.concatenate([arrays[layer.input[at]] for layer in layers]) for at in (1, 2)]

    node, rows = Graph(model.graph), []
    for stride in _STRIDES:
        depthwise = [last_layer(f"{head}_{stride}") for head in ("cls", "obj", "bbox", "kps")]
        pointwise = [makers[layer.input[0]] for layer in depthwise]
        mixed = node("Conv", pointwise[0].input[0], *joined(pointwise))
        cells = node("Transpose", node("Conv", mixed, *joined(depthwise), group=16, pads=[1] * 4), perm=[0, 2, 3, 1])
        rows.append(node("Reshape", cells, np.array([-1, 16])))
    node.give(node("Concat", *rows, axis=0))
    return runtime.taking_bytes(model, [1, 3, "height", "width"])
