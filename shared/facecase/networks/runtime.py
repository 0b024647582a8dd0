"""Runs ONNX networks, each rewritten once for speed and then kept in the cache folder."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from facecase.errors import ConfigError, Unavailable
from facecase.host.cache import cache_folder
from facecase.host.files import whole_file

if TYPE_CHECKING:
    import onnx


def session(key: str, build: Callable[[], bytes], providers: Sequence[str] = ()) -> Any:
    """A one-thread ONNX Runtime session for the model that `build` makes. `key` must change when that model would."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library loads
    import onnxruntime

    if missing := set(providers) - set(available := onnxruntime.get_available_providers()):
        raise ConfigError(f"providers: ONNX Runtime has no {', '.join(missing)}; it has {', '.join(available)}")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it keeps a plan for every input size that it has seen
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(_prepared(key, build), options, [*providers, "CPUExecutionProvider"])


def _prepared(key: str, build: Callable[[], bytes]) -> Path | bytes:
    folder = cache_folder()
    if folder is None:
        return build()
    path = folder / f"{key}.onnx"
    if not path.exists():
        model = build()
        try:
            with whole_file(path, racing=True) as file:
                file.write(model)
        except Unavailable:  # a full disk costs only the cache
            return model
    return path


def dequantised(path: Path) -> "onnx.ModelProto":
    """Loads one of OpenCV's block-quantised models with plain float weights, and no weights among its inputs."""
    import onnx
    from onnx import numpy_helper

    model = onnx.load(path)
    graph = model.graph
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    nodes = []
    for node in graph.node:
        if node.op_type == "DequantizeLinear":
            values, scales, zeros = (weights[name].astype(np.float32) for name in node.input)
            options = {attribute.name: attribute.i for attribute in node.attribute}
            blocks = np.arange(values.shape[options["axis"]]) // options["block_size"]
            scales, zeros = scales.take(blocks, options["axis"]), zeros.take(blocks, options["axis"])
            weights[node.output[0]] = (values - zeros) * scales
        elif node.op_type == "Reshape" and node.input[0] in weights:
            weights[node.output[0]] = weights[node.input[0]].reshape(weights[node.input[1]])
        else:
            nodes.append(node)
    used = {name for node in nodes for name in node.input}
    inputs = [value for value in graph.input if value.name in used and value.name not in weights]
    tensors = [numpy_helper.from_array(array, name) for name, array in weights.items() if name in used]
    graph.CopyFrom(onnx.helper.make_graph(nodes, graph.name, inputs, graph.output, tensors))
    return model


def taking_bytes(model: "onnx.ModelProto", shape: Sequence[int | str]) -> bytes:
    """The model with an input of bytes named `planes`, and without the nodes that its output does not need."""
    import onnx

    graph = model.graph
    graph.node.insert(0, onnx.helper.make_node("Cast", ["planes"], [graph.input[0].name], to=onnx.TensorProto.FLOAT))
    graph.input[0].CopyFrom(onnx.helper.make_tensor_value_info("planes", onnx.TensorProto.UINT8, shape))
    return onnx.utils.Extractor(model).extract_model(["planes"], [graph.output[0].name]).SerializeToString()
