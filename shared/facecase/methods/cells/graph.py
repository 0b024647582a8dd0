"""Writes SFace's layers as an ONNX graph that gives one vector a cell: in 8-bit integers for CPUs, else in floats."""

from dataclasses import replace
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper

from facecase.methods.cells.description import CELLS
from facecase.methods.cells.sface import Layer
from facecase.networks.graphs import Graph

PICTURE = helper.make_tensor_value_info("picture", TensorProto.UINT8, [None, 112, 112, 4])
"""The input of every prepared network: aligned BGR faces, and a fourth channel that is ignored. The fast integer
kernels take channels in fours."""

_SAFE_WEIGHT = 63
"""Without VNNI, x86 adds two byte products in 16 bits, which saturates unless the weights keep to 7 bits."""


def by_cell(node: Graph, features: str, head: np.ndarray) -> str:
    """Applies a (cells, channels, length) head to features laid out as (faces, channels, rows, columns)."""
    flat = node("Reshape", features, np.array([-1, head.shape[1], len(head)]))
    return node("MatMul", node("Transpose", flat, perm=[2, 0, 1]), head)


def in_floats(layers: list[Layer], head: np.ndarray) -> bytes:
    model, node = _blank()
    features = node("Cast", node("Transpose", PICTURE.name, perm=[0, 3, 1, 2]), to=TensorProto.FLOAT)
    features = node("Div", node("Sub", features, np.float32(128)), np.float32(128))
    for layer in _with_fourth_channel(layers):
        sums = node("Conv", features, layer.weight, layer.bias, **_shape(layer))
        features = node("PRelu", sums, layer.slope[:, None, None])
    node.give(by_cell(node, features, head))
    return model.SerializeToString()


def in_integers(layers: list[Layer], head: np.ndarray, ranges: np.ndarray) -> bytes:
    """`ranges` holds the least and most of each layer's sums. ONNX Runtime has no integer PReLU, so each is written as
    the larger of x and slope × x.
    """
    model, node = _blank()
    fast = {"domain": "com.microsoft", "channels_last": 1}
    features, step, zero = PICTURE.name, np.float32(1 / 128), np.uint8(128)
    for layer, (least, most) in zip(
        _with_fourth_channel(_with_gentle_slopes(layers)), ranges.reshape(-1, 2), strict=True
    ):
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
    flat = node("Reshape", features, np.array([0, CELLS, -1]))
    cells = node("MatMulInteger", node("Transpose", flat, perm=[1, 0, 2]), weight, zero)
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


def _with_fourth_channel(layers: list[Layer]) -> list[Layer]:
    return [replace(layers[0], weight=np.pad(layers[0].weight, [(0, 0), (0, 1), (0, 0), (0, 0)])), *layers[1:]]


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
