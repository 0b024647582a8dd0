"""Writes SFace's layers as an ONNX graph that gives one vector a cell: in 8-bit integers for CPUs, else in floats."""

from dataclasses import replace
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from facecase.methods.cells.description import CELLS
from facecase.methods.cells.sface import Layer

PICTURE = helper.make_tensor_value_info("picture", TensorProto.UINT8, [1, 112, 112, 3])
"""The input of every prepared network: an aligned BGR face."""

_SAFE_WEIGHT = 63
"""Without VNNI, x86 adds two byte products in 16 bits, which saturates unless the weights keep to 7 bits."""


class Graph:
    """Adds nodes to a graph, turning arrays into its constants."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self._graph, self._prefix = graph, f"added after {len(graph.node)}"

    def __call__(self, operator: str, *inputs: str | np.ndarray | np.generic, **options: Any) -> str:
        output = f"{self._prefix}/{len(self._graph.node)}"
        names = [value if isinstance(value, str) else f"{output}/{index}" for index, value in enumerate(inputs)]
        for name, value in zip(names, inputs, strict=True):
            if not isinstance(value, str):
                self._graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        self._graph.node.append(helper.make_node(operator, names, [output], **options))
        return output

    def cells(self, features: str, head: np.ndarray) -> str:
        """Applies a (cells, channels, length) head to features laid out as (1, channels, rows, columns)."""
        flat = self("Reshape", features, np.array([1, head.shape[1], len(head)]))
        return self("MatMul", self("Transpose", flat, perm=[2, 0, 1]), head)

    def give(self, output: str) -> None:
        del self._graph.output[:]
        self._graph.output.append(helper.make_tensor_value_info(output, TensorProto.FLOAT, None))


def in_floats(layers: list[Layer], head: np.ndarray) -> bytes:
    model, node = _blank()
    features = node("Cast", node("Transpose", PICTURE.name, perm=[0, 3, 1, 2]), to=TensorProto.FLOAT)
    features = node("Div", node("Sub", features, np.float32(128)), np.float32(128))
    for layer in layers:
        sums = node("Conv", features, layer.weight, layer.bias, **_shape(layer))
        features = node("PRelu", sums, layer.slope[:, None, None])
    node.give(node.cells(features, head))
    return model.SerializeToString()


def in_integers(layers: list[Layer], head: np.ndarray, ranges: np.ndarray) -> bytes:
    """`ranges` holds the least and most of each layer's sums. ONNX Runtime has no integer PReLU, so each is written as
    the larger of x and slope × x.
    """
    model, node = _blank()
    fast = {"domain": "com.microsoft", "channels_last": 1}
    features, step, zero = PICTURE.name, np.float32(1 / 128), np.uint8(128)
    for layer, (least, most) in zip(_with_gentle_slopes(layers), ranges.reshape(-1, 2), strict=True):
        weight, unit = rounded(layer.weight, (1, 2, 3), _SAFE_WEIGHT if layer.groups == 1 else 127)
        before, bias = (step, zero), np.rint(layer.bias / unit.ravel() / step).astype(np.int32)
        step, zero = np.float32((most - least) / 255), np.uint8(round(255 * least / (least - most)))
        sums = node(
            "QLinearConv",
            features,
            *before,
            weight,
            unit.ravel(),
            np.int8(0),
            step,
            zero,
            bias,
            **_shape(layer),
            **fast,
        )
        slope, unit = rounded(layer.slope.reshape(-1, 1, 1, 1), (0,), 127)
        sloped = node(
            "QLinearConv", sums, step, zero, slope, unit.ravel(), np.int8(0), step, zero, group=len(slope), **fast
        )
        features = node("Max", sums, sloped)
    weight, unit = rounded(head, (1,), _SAFE_WEIGHT)
    cells = node("MatMulInteger", node("Reshape", features, np.array([CELLS, 1, -1])), weight, zero)
    node.give(node("Mul", node("Cast", cells, to=TensorProto.FLOAT), unit * step))
    return model.SerializeToString()


def _blank() -> tuple[onnx.ModelProto, Graph]:
    sets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(helper.make_graph([], "cells", [PICTURE], []), opset_imports=sets, ir_version=9)
    return model, Graph(model.graph)


def _shape(layer: Layer) -> dict[str, Any]:
    return {"group": layer.groups, "strides": [layer.stride] * 2, "pads": [layer.weight.shape[2] // 2] * 4}


def rounded(values: np.ndarray, axes: tuple[int, ...], most: int) -> tuple[np.ndarray, np.ndarray]:
    """Integers up to `most`, and the unit that those along `axes` share."""
    unit = (np.abs(values).max(axes, keepdims=True) / most + 1e-20).astype(np.float32)
    return np.rint(values / unit).astype(np.int8), unit


def _with_gentle_slopes(layers: list[Layer]) -> list[Layer]:
    """The same network with no slope above 1, since prelu(x, a) = −prelu(−a·x, 1/a). The last layer has none."""
    gentle, signs = [], np.ones(3, np.float32)
    for layer in layers:
        weight = layer.weight * (signs[:, None, None] if layer.groups == 1 else signs[:, None, None, None])
        steep = layer.slope > 1
        gains, signs = np.where(steep, -layer.slope, 1), np.where(steep, -1, 1).astype(np.float32)
        slope = np.where(steep, 1 / layer.slope.clip(1), layer.slope)
        gentle.append(replace(layer, weight=weight * gains[:, None, None, None], bias=layer.bias * gains, slope=slope))
    return gentle
