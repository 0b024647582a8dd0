"""Runs MiniFASNet, Minivision's network that tells a live face from a print or a screen, on ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from facecase.networks import runtime

SIDE = 80
_LIVE = 1
_BLOCK = 16
"""ONNX Runtime's fast convolutions need a multiple of this many channels."""


class MiniFasNet:
    def __init__(self, path: Path, providers: Sequence[str] = ()) -> None:
        self._session = runtime.session(f"{path.stem}-1", lambda: _in_blocks(path), providers)

    def chance_live(self, square: np.ndarray) -> float:
        """For a BGR picture of `SIDE` × `SIDE` pixels that shows a face and its surroundings."""
        ((logits,),) = self._session.run(None, {"planes": np.array([cv2.split(square)])})
        return float(1 / np.exp(logits - logits[_LIVE]).sum())


def _in_blocks(path: Path) -> bytes:
    """The same function in layers that run fast: padded with empty channels, and each PReLU as two convolutions."""
    import onnx

    from facecase.networks.graphs import Graph

    model = onnx.load(path)
    arrays = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    published = list(onnx.load(path).graph.node)
    del model.graph.node[:]
    node, values = Graph(model.graph), {model.graph.input[0].name: model.graph.input[0].name}
    for old in published:
        inputs = [arrays[name] if name in arrays else values[name] for name in old.input]
        options = {each.name: onnx.helper.get_attribute_value(each) for each in old.attribute}
        if old.op_type == "PRelu":
            slopes = _padded(arrays[old.input[1]].reshape(-1, 1, 1, 1))
            below = node("Conv", inputs[0], slopes, group=len(slopes))
            above = node("Conv", node("Relu", inputs[0]), 1 - slopes, group=len(slopes))
            values[old.output[0]] = node("Add", below, above)
            continue
        if old.op_type == "Conv":
            weights = [_padded(arrays[name]) for name in old.input[1:]]
            inputs[1:], options["group"] = weights, len(weights[0]) if options["group"] > 1 else 1
        values[old.output[0]] = node(old.op_type, *inputs, **options)
    node.give(values[published[-1].output[0]])
    return runtime.taking_bytes(model, [1, 3, SIDE, SIDE])


def _padded(weights: np.ndarray) -> np.ndarray:
    """The first layer's three colours and a depthwise layer's one input stay as they are."""
    more = [-size % _BLOCK if axis < 2 and size > 3 else 0 for axis, size in enumerate(weights.shape)]
    return np.pad(weights, [(0, each) for each in more])
