"""Reads the published SFace network (Zhong and others 2021) as plain layers, with its batch norms folded in."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from onnx import numpy_helper

from facecase.networks import runtime

ADAPTER_PARTS = ("up", "down", "bias")


@dataclass(frozen=True)
class Layer:
    """A convolution and a PReLU. `weight` is (outputs, inputs, height, width), with one input where it is depthwise."""

    weight: np.ndarray
    bias: np.ndarray
    slope: np.ndarray
    stride: int = 1

    @property
    def groups(self) -> int:
        return len(self.weight) if self.weight.shape[1] == 1 else 1


def read(path: Path) -> tuple[list[Layer], np.ndarray]:
    """The layers, which take (BGR − 128) / 128, and the (49, 1024, 128) head without its constant term."""
    graph = runtime.dequantised(path).graph
    arrays = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    weights, strides, slopes, gains, shifts = [], [], [], [], []
    for node in graph.node:
        values = [arrays[name] for name in node.input if name in arrays]
        options = {attribute.name: attribute for attribute in node.attribute}
        if node.op_type in ("Conv", "Gemm"):
            weights.append(values[0])
            strides.append(options["strides"].ints[0] if "strides" in options else 1)
        elif node.op_type == "PRelu":
            slopes.append(values[0].ravel())
        elif node.op_type == "BatchNormalization":
            scale, shift, mean, variance = values
            gains.append(scale / np.sqrt(variance + options["epsilon"].f))
            shifts.append(shift - mean * gains[-1])
    weights[0] = weights[0][:, ::-1]
    layers = [
        Layer(weights[index] * gains[index][:, None, None, None], shifts[index], slope, strides[index])
        for index, slope in enumerate(slopes)
    ]
    head = weights[-1].reshape(128, 1024, 49) * gains[-2][:, None] * gains[-1][:, None, None]
    return layers, np.ascontiguousarray(head.T)


def adapted(layers: list[Layer], adapters: Mapping[str, np.ndarray]) -> list[Layer]:
    """Adds the fitted changes. Layer N's are `N-bias`, and a weight change that is `N-up` times `N-down`."""
    merged = list(layers)
    for index, layer in enumerate(layers):
        if f"{index}-up" in adapters:
            up, down, bias = (adapters[f"{index}-{part}"] for part in ADAPTER_PARTS)
            weight = layer.weight + (up @ down).reshape(layer.weight.shape)
            merged[index] = Layer(weight, layer.bias + bias, layer.slope, layer.stride)
    return merged
