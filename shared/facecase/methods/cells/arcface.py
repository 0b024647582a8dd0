"""Rewrites a user's ArcFace-style ONNX model, from a 112×112 RGB picture to one vector, so that it gives cells."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import TensorProto, helper, numpy_helper

from facecase.errors import ConfigError
from facecase.methods.cells.description import SIDE
from facecase.methods.cells.graph import PICTURE, by_cell
from facecase.networks.graphs import Graph

_SHAPING = {"Dropout", "Flatten", "Identity", "Reshape", "Squeeze"}


def with_cells(path: Path, bytes_in: bool) -> bytes:
    """Where the head is linear over a grid, each place of the grid gets its term of the sum, shared out over the 7×7
    cells that it overlaps. Any other model counts as a grid of one place, so its faces are compared whole.
    """
    return _rewritten(loaded(path), bytes_in, split=True)


def whole(model: onnx.ModelProto, bytes_in: bool) -> bytes:
    """As `with_cells`, but always as a grid of one place, so that the cells add up to exactly the model's vector."""
    return _rewritten(model, bytes_in, split=False)


def _rewritten(model: onnx.ModelProto, bytes_in: bool, split: bool) -> bytes:
    graph = model.graph
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    (source,) = _inputs(graph)
    features, head = _linear_head(graph, weights, shapes := _shapes(graph), split)

    published, node = list(graph.node), Graph(graph)
    del graph.node[:]
    rgb = node("Gather", node("Cast", PICTURE.name, to=TensorProto.FLOAT), np.array([2, 1, 0]), axis=3)
    rgb = rgb if bytes_in else node("Sub", node("Div", rgb, np.float32(127.5)), np.float32(1))
    rgb = node("Transpose", rgb, perm=[0, 3, 1, 2]) if shapes[source.name][0] == 3 else rgb
    graph.node.append(helper.make_node("Cast", [rgb], [source.name], to=source.type.tensor_type.elem_type))
    graph.node.extend(published)
    length, channels, rows, columns = head.shape
    head = head.reshape(length, channels, -1).T.astype(np.float32)
    terms = by_cell(node, node("Cast", features, to=TensorProto.FLOAT), head)
    shares = np.kron(_overlaps(rows), _overlaps(columns)).astype(np.float32)
    node.give(cells := node("MatMul", shares, node("Reshape", terms, np.array([-1, length]))))
    del graph.input[:]
    graph.input.append(PICTURE)
    model.ir_version = max(model.ir_version, 4)  # earlier ones list their weights as inputs
    return onnx.utils.Extractor(model).extract_model([PICTURE.name], [cells]).SerializeToString()


def loaded(path: Path) -> onnx.ModelProto:
    """The user's model, with its shapes worked out. Raises `ConfigError` where it is not of the right kind."""
    try:
        model = onnx.load(path, format="protobuf")
        onnx.checker.check_model(model)
    except (DecodeError, onnx.checker.ValidationError):
        raise ConfigError(f"cells.model: {path} is not a valid ONNX model") from None
    model = onnx.shape_inference.infer_shapes(model, data_prop=True)
    inputs, outputs, shapes = _inputs(model.graph), model.graph.output, _shapes(model.graph)
    shape = shapes[inputs[0].name] if len(inputs) == 1 else None
    if shape not in ([3, 112, 112], [112, 112, 3]) or len(outputs) != 1 or not all(shapes[outputs[0].name]):
        raise ConfigError(f"cells.model: {path} must take one 112×112 RGB picture and give one vector")
    return model


def _inputs(graph: onnx.GraphProto) -> list[onnx.ValueInfoProto]:
    weights = {tensor.name for tensor in graph.initializer}
    return [value for value in graph.input if value.name not in weights]


def _shapes(graph: onnx.GraphProto) -> dict[str, list[int]]:
    """Without the batch."""
    values = [*graph.input, *graph.value_info, *graph.output]
    return {value.name: [side.dim_value for side in value.type.tensor_type.shape.dim[1:]] for value in values}


def _linear_head(
    graph: onnx.GraphProto, weights: dict[str, np.ndarray], shapes: dict[str, list[int]], split: bool
) -> tuple[str, np.ndarray]:
    """Walks back from the output to a grid. Gives its name, and the (length, channels, rows, columns) head over it."""
    makers = {name: node for node in graph.node for name in node.output}
    output = name = graph.output[0].name
    whole = np.eye(np.prod(shapes[output], dtype=int), dtype=np.float32)
    matrix: np.ndarray | None = whole
    while split and matrix is not None and name in makers:
        if len(shape := shapes.get(name, [])) == 3 and all(shape) and shape[1] * shape[2] > 1:
            if shape[1] == shape[2]:
                return name, matrix.reshape(len(matrix), *shape)
            break
        node = makers[name]
        name = node.input[0] if node.input else ""
        matrix = _through(node, matrix, [weights.get(each) for each in node.input[1:]], shapes.get(name, []))
    return output, whole[..., None, None]


def _through(node: onnx.NodeProto, matrix: np.ndarray, weights: list[Any], shape: list[int]) -> np.ndarray | None:
    """`matrix` takes the node's flattened output to the embedding. Gives the same for its input, if the node is linear.

    Constant terms are dropped, since cells are centred.
    """
    options = {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
    if node.op_type in _SHAPING:
        return matrix
    if any(each is None for each in weights):
        return None
    match node.op_type:
        case "Add" | "Sub":
            return matrix
        case "BatchNormalization":
            return matrix * (weights[0] / np.sqrt(weights[3] + options.get("epsilon", 1e-5)))
        case "Gemm" | "MatMul" if weights[0].ndim == 2:
            return matrix @ (weights[0] if options.get("transB") else weights[0].T) * options.get("alpha", 1)
        case "GlobalAveragePool" if len(shape) == 3 and all(shape):
            return matrix.repeat(shape[1] * shape[2], 1) / (shape[1] * shape[2])
        case "Conv" if list(weights[0].shape) == [matrix.shape[1], *shape]:
            return matrix @ weights[0].reshape(matrix.shape[1], -1)
        case "Conv" if list(weights[0].shape) == [matrix.shape[1], 1, *shape[1:]] and shape[0] == matrix.shape[1]:
            return (matrix[..., None] * weights[0].reshape(shape[0], -1)).reshape(len(matrix), -1)
    return None


def _overlaps(places: int) -> np.ndarray:
    """(7, places): the share of each place along one side that lies in each cell."""
    return np.eye(places).repeat(SIDE, 0).reshape(SIDE, places, places).sum(1) / SIDE
