"""Write the encoder as an ONNX graph whose matrix products are in 8 bits.

The usual dynamic quantisation takes one scale from a whole window, through which later floors
would reach earlier labels. Here a scale is either fixed at training time or a token's own.
"""

from typing import Any

import numpy as np
from onnx import TensorProto

from models.base_weights import MergedWeights
from models.onnx_graph import Graph, Inputs
from models.outputs import Floats

# GELU is never below -0.17, so with a row's top at 1.7 or more its values lie in [-0.1, 1].
_GELU_TOP, _GELU_STEP, _GELU_ZERO = np.float32(1.7), np.float32(1.1 / 255), np.uint8(23)
_MIDDLE = np.uint8(128)
# A few channels of a block's input range far wider than the rest, and stay in fp32 (LLM.int8).
_EXACT_CHANNELS = 8
# How much of a channel's range is moved into the matrix (SmoothQuant).
_SMOOTHING = 0.7


def probe_graph() -> bytes:
    """One product of the largest 8-bit values, which older x86 processors get wrong."""
    graph = Graph()
    product = graph.add("MatMulInteger", "x", np.full((64, 64), 127, np.int8))
    result = graph.add("Cast", product, to=TensorProto.FLOAT)
    return graph.serialised({"x": (TensorProto.UINT8, [8, 64])}, result)


def encoder_graph(
    weights: MergedWeights, layers: int, *, pairs_overflow: bool, with_middle: bool = False
) -> bytes:
    """From "embedded" [n, width] and an additive "mask" [n, n] to the token states.

    `with_middle` puts those of the middle block beside them.
    """
    encoder = _Encoder(weights, pairs_overflow)
    levels = [encoder.normalised("embedded", "embeddings")]
    for index in range(layers):
        levels.append(encoder.block(levels[-1], f"encoder.layer.{index}"))
    states = levels[-1]
    if with_middle:
        states = encoder.add("Concat", states, levels[layers // 2], axis=1)
    inputs: Inputs = {
        "embedded": (TensorProto.FLOAT, ["n", weights.config["hidden_size"]]),
        "mask": (TensorProto.FLOAT, ["n", "n"]),
    }
    return encoder.serialised(inputs, states)


def _smoothing(reach: Floats, matrix: Floats, least: float) -> Floats:
    """What to divide each channel by, with 1 as the median."""
    largest = np.maximum(np.abs(matrix).max(1), 1e-6)
    shrink = np.maximum(reach, 1e-3) ** _SMOOTHING / largest ** (1 - _SMOOTHING)
    return np.asarray(np.maximum(shrink / np.median(shrink), least), np.float32)


class _Encoder(Graph):
    def __init__(self, weights: MergedWeights, pairs_overflow: bool) -> None:
        super().__init__()
        self._weights, self._pairs_overflow = weights, pairs_overflow

    def block(self, states: str, layer: str) -> str:
        names = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        attended = self._attention(self._fixed_scale(states, names, _EXACT_CHANNELS))
        change = self._fixed_scale(attended, [f"{layer}.attention.output.dense"], 0)
        states = self.normalised(self.add("Add", change, states), f"{layer}.attention.output")
        wide = self._fixed_scale(states, [f"{layer}.intermediate.dense"], _EXACT_CHANNELS)
        change = self._own_scale(self.add("Gelu", wide), f"{layer}.output.dense")
        return self.normalised(self.add("Add", change, states), f"{layer}.output")

    def normalised(self, states: str, name: str) -> str:
        scale, shift = (self._weights.frozen(f"{name}.LayerNorm.{x}") for x in ("weight", "bias"))
        epsilon = self._weights.config["layer_norm_eps"]
        return self.add("LayerNormalization", states, scale, shift, epsilon=epsilon)

    def _rounded(self, matrix: Floats, bias: Floats, mean_input: Floats) -> tuple[Any, Any, Any]:
        largest = np.abs(matrix).max(0)
        if self._pairs_overflow:
            # Without VNNI, x86 adds the products of two neighbouring rows in 16 bits.
            largest = np.maximum(largest, np.abs(matrix[::2] + matrix[1::2]).max(0))
        steps = np.maximum(largest, 1e-8) / np.float32(127)
        whole = np.round(matrix / steps)
        # The bias takes up what rounding does to an average input.
        return whole.astype(np.int8), steps, bias + mean_input @ (matrix - whole * steps)

    def _fixed_scale(self, states: str, names: list[str], exact_channels: int) -> str:
        matrices, biases = zip(*map(self._weights.linear, names), strict=True)
        matrix, bias = np.concatenate(matrices, 1), np.concatenate(biases)
        low, high, mean = self._weights.trained(f"body.{names[0]}.range")
        centre, reach = (high + low) / 2, (high - low) / 2
        exact = np.argsort(-reach)[:exact_channels]
        exact_rows = matrix[exact]
        shrink = _smoothing(reach, matrix, least=0.7)
        matrix[exact] = reach[exact] = 0
        step = np.maximum((reach / shrink).max(), 1e-6) / np.float32(127)
        whole, steps, bias = self._rounded(
            matrix * shrink[:, None], bias + centre @ matrix, (mean - centre) / shrink
        )
        evened = self.add("Mul", self.add("Sub", states, centre), 1 / shrink)
        small = self.add("QuantizeLinear", evened, step, _MIDDLE)
        product = self.add(
            "MatMulIntegerToFloat", small, whole, step, steps, _MIDDLE, np.int8(0), bias
        )
        if not exact_channels:
            return product
        return self.add("Gemm", self.add("Gather", states, exact, axis=1), exact_rows, product)

    def _own_scale(self, states: str, name: str) -> str:
        matrix, bias = self._weights.linear(name)
        _, high, mean = self._weights.trained(f"body.{name}.range")
        shrink = _smoothing(np.maximum(high, _GELU_TOP), matrix, least=1.0)
        whole, steps, bias = self._rounded(matrix * shrink[:, None], bias, mean / shrink)
        evened = self.add("Mul", states, 1 / shrink)
        top = self.add("Max", self.add("ReduceMax", evened, axes=[1], keepdims=0), _GELU_TOP)
        zeros = self.add("Expand", _GELU_ZERO, self.add("Shape", top))
        small = self.add("QuantizeLinear", evened, self.add("Mul", top, _GELU_STEP), zeros, axis=0)
        product = self.add(
            "MatMulIntegerToFloat", small, whole, _GELU_STEP, steps, _GELU_ZERO, np.int8(0)
        )
        column = self.add("Unsqueeze", top, np.array([1], np.int64))
        return self.add("Add", self.add("Mul", product, column), bias)

    def _attention(self, projected: str) -> str:
        """In plain operators, which here are faster than the runtime's fused one."""
        heads, width = (self._weights.config[x] for x in ("num_attention_heads", "hidden_size"))
        shape = np.array([-1, 3 * heads, width // heads], np.int64)
        by_head = self.add("Transpose", self.add("Reshape", projected, shape), perm=[1, 0, 2])
        query, key, value = self.many("Split", 3, by_head, axis=0)
        scores = self.add("FusedMatMul", query, key, transB=1, alpha=(width // heads) ** -0.5)
        shares = self.add("Softmax", self.add("Add", scores, "mask"), axis=-1)
        mixed = self.add("Transpose", self.add("MatMul", shares, value), perm=[1, 0, 2])
        return self.add("Reshape", mixed, np.array([-1, width], np.int64))
