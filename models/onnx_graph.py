"""Put an ONNX graph together, one operator at a time."""

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

_CONTRIBUTED = ("MatMulIntegerToFloat", "FusedMatMul")

Inputs = dict[str, tuple[int, list[int | str]]]


class Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def many(self, kind: str, count: int, *inputs: Any, **attributes: Any) -> list[str]:
        """An input is the name of an earlier result, or an array that becomes a constant."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        results = [f"n{len(self.nodes)}_{index}" for index in range(count)]
        domain = "com.microsoft" if kind in _CONTRIBUTED else None
        self.nodes.append(helper.make_node(kind, names, results, domain=domain, **attributes))
        return results

    def add(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        return self.many(kind, 1, *inputs, **attributes)[0]

    def _constant(self, value: Any) -> str:
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def serialised(self, inputs: Inputs, result: str) -> bytes:
        graph = helper.make_graph(
            self.nodes,
            "encoder",
            [helper.make_tensor_value_info(name, *kind) for name, kind in inputs.items()],
            [helper.make_tensor_value_info(result, TensorProto.FLOAT, None)],
            self.constants,
        )
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return bytes(
            helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()
        )
