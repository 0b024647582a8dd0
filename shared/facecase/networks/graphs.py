"""Writes ONNX graphs by calling their operators."""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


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

    def give(self, output: str) -> None:
        del self._graph.output[:]
        self._graph.output.append(helper.make_tensor_value_info(output, TensorProto.FLOAT, None))
