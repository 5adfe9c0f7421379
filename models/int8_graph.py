"""Write the encoder as an ONNX graph whose matrix products are in 8 bits.

The usual dynamic quantisation takes one scale from a whole window, through which later floors
would reach earlier labels. Here a scale is either fixed at training time or a token's own.
"""

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from models.base_weights import MergedWeights
from models.outputs import Floats

_CONTRIBUTED = ("MatMulIntegerToFloat", "FusedMatMul", "Gelu")
# GELU is never below -0.17, so with a row's top at 1.7 or more its values lie in [-0.1, 1].
_GELU_TOP, _GELU_STEP, _GELU_ZERO = np.float32(1.7), np.float32(1.1 / 255), np.uint8(23)


class _Graph:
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

    def serialised(self, inputs: dict[str, tuple[int, list[int | str]]], result: str) -> bytes:
        graph = helper.make_graph(
            self.nodes,
            "encoder",
            [helper.make_tensor_value_info(name, *kind) for name, kind in inputs.items()],
            [helper.make_tensor_value_info(result, TensorProto.FLOAT, None)],
            self.constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return bytes(
            helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()
        )


def probe_graph() -> bytes:
    """One product of the largest 8-bit values, which older x86 processors get wrong."""
    graph = _Graph()
    product = graph.add("MatMulInteger", "x", np.full((64, 64), 127, np.int8))
    result = graph.add("Cast", product, to=TensorProto.FLOAT)
    return graph.serialised({"x": (TensorProto.UINT8, [8, 64])}, result)


def encoder_graph(weights: MergedWeights, layers: int, largest_weight: int) -> bytes:
    """From "embedded" [1, n, width] and an additive "mask" [1, 1, n, n] to the token states."""
    graph, config = _Graph(), weights.config
    epsilon = config["layer_norm_eps"]

    def norm_of(name: str) -> tuple[Floats, Floats]:
        return weights.frozen(f"{name}.LayerNorm.weight"), weights.frozen(f"{name}.LayerNorm.bias")

    def rounded(matrix: Floats, bias: Floats, mean_input: Floats) -> tuple[Any, Floats, Floats]:
        steps = np.maximum(np.abs(matrix).max(0), 1e-8) / np.float32(largest_weight)
        whole = np.round(matrix / steps)
        # The bias takes up what rounding does to an average input.
        return whole.astype(np.int8), steps, bias + mean_input @ (matrix - whole * steps)

    def fixed_scale(states: str, names: list[str], *, smooth: bool) -> str:
        matrices, biases = zip(*map(weights.linear, names), strict=True)
        matrix, bias = np.concatenate(matrices, 1), np.concatenate(biases)
        low, high, mean = weights.trained(f"body.{names[0]}.range")
        if smooth:
            # A few channels are far larger than the rest. Share that with the matrix (SmoothQuant).
            shrink = np.sqrt(np.maximum(high, -low) / np.abs(matrix).max(1))
            shrink = np.maximum(shrink, np.median(shrink) / 2)
            states, matrix = graph.add("Mul", states, 1 / shrink), matrix * shrink[:, None]
            low, high, mean = low / shrink, high / shrink, mean / shrink
        step = np.float32((max(high.max(), 0) - min(low.min(), 0)) / 255)
        zero = np.uint8(round(-min(low.min(), 0) / step))
        whole, steps, bias = rounded(matrix, bias, mean)
        small = graph.add("QuantizeLinear", states, step, zero)
        return graph.add("MatMulIntegerToFloat", small, whole, step, steps, zero, np.int8(0), bias)

    def own_scale(states: str, name: str) -> tuple[str, Floats]:
        whole, steps, bias = rounded(
            *weights.linear(name), weights.trained(f"body.{name}.range")[2]
        )
        top = graph.add("Max", graph.add("ReduceMax", states, axes=[-1]), _GELU_TOP)
        scaled = graph.add("Mul", states, graph.add("Reciprocal", top))
        small = graph.add("QuantizeLinear", scaled, _GELU_STEP, _GELU_ZERO)
        product = graph.add(
            "MatMulIntegerToFloat", small, whole, _GELU_STEP, steps, _GELU_ZERO, np.int8(0)
        )
        return graph.add("Mul", product, top), bias

    def attention(projected: str) -> str:
        """In plain operators, which here are faster than the runtime's fused one."""
        heads, width = config["num_attention_heads"], config["hidden_size"]
        by_head = graph.add(
            "Reshape", projected, np.array([1, -1, 3 * heads, width // heads], np.int64)
        )
        query, key, value = graph.many(
            "Split", 3, graph.add("Transpose", by_head, perm=[0, 2, 1, 3]), axis=1
        )
        scores = graph.add("FusedMatMul", query, key, transB=1, alpha=(width // heads) ** -0.5)
        mixed = graph.add(
            "MatMul", graph.add("Softmax", graph.add("Add", scores, "mask"), axis=-1), value
        )
        return graph.add(
            "Reshape",
            graph.add("Transpose", mixed, perm=[0, 2, 1, 3]),
            np.array([1, -1, width], np.int64),
        )

    def add_and_norm(change: str, states: str, name: str) -> str:
        return graph.add(
            "LayerNormalization", graph.add("Add", change, states), *norm_of(name), epsilon=epsilon
        )

    states = graph.add("LayerNormalization", "embedded", *norm_of("embeddings"), epsilon=epsilon)
    for layer in (f"encoder.layer.{index}" for index in range(layers)):
        names = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        attended = attention(fixed_scale(states, names, smooth=True))
        change = fixed_scale(attended, [f"{layer}.attention.output.dense"], smooth=False)
        states = add_and_norm(change, states, f"{layer}.attention.output")
        wide = graph.add("Gelu", fixed_scale(states, [f"{layer}.intermediate.dense"], smooth=True))
        change, bias = own_scale(wide, f"{layer}.output.dense")
        states = add_and_norm(graph.add("Add", change, bias), states, f"{layer}.output")
    inputs: dict[str, tuple[int, list[int | str]]] = {
        "embedded": (TensorProto.FLOAT, [1, "n", config["hidden_size"]]),
        "mask": (TensorProto.FLOAT, [1, 1, "n", "n"]),
    }
    return graph.serialised(inputs, states)
