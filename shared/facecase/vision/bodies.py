"""Finds people, whichever way they face, with the FastestDet network on ONNX Runtime."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from facecase.events import Box
from facecase.networks import runtime

_LEAST_CONFIDENCE = 0.5
_MOST_OVERLAP = 0.45


@dataclass(frozen=True, slots=True)
class Body:
    box: Box
    confidence: float


class BodyDetector:
    side = 352
    """The network gives sizes as shares of its input, so every picture is stretched to this square."""

    def __init__(self, path: Path, providers: Sequence[str] = ()) -> None:
        self._session = runtime.session("fastestdet-1", lambda: _for_bytes(path), providers)

    def detect(self, square: np.ndarray, place: Box) -> list[Body]:
        """The people in a BGR picture of `side` × `side` pixels, which shows the box `place`. The surest is first."""
        (cells,) = self._session.run(None, {"planes": np.array([cv2.split(square)])})[0]
        confidences = cells[0] ** 0.6 * cells[5] ** 0.4
        rows, columns = (confidences > _LEAST_CONFIDENCE).nonzero()
        found = cells[:, rows, columns]
        centres = (np.tanh(found[1:3].T) + np.column_stack([columns, rows])) / cells.shape[:0:-1]
        sizes = 1 / (1 + np.exp(-found[3:5].T))
        first, last = (np.clip(centres + sign * sizes / 2, 0, 1) * place[2:] for sign in (-1, 1))
        boxes = np.column_stack([first + place[:2], np.maximum(last - first, 1)]).round().astype(int).tolist()
        scores = confidences[rows, columns].tolist()
        return [Body(tuple(boxes[at]), scores[at]) for at in cv2.dnn.NMSBoxes(boxes, scores, 0, _MOST_OVERLAP)]


def _for_bytes(path: Path) -> bytes:
    """The published network takes 0 to 1, so the division by 255 goes into its first layer."""
    import onnx

    model = onnx.load(path)
    first = next(tensor for tensor in model.graph.initializer if tensor.name == model.graph.node[0].input[1])
    first.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(first) / np.float32(255), first.name))
    return runtime.taking_bytes(model, [1, 3, BodyDetector.side, BodyDetector.side])
