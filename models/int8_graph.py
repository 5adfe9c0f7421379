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


def probe_graph(*, standard: bool = False) -> bytes:
    """One product of the largest 8-bit values, which older x86 processors get wrong."""
    graph, one = _Products(standard), np.float32(1)
    result = graph.product("x", np.full((64, 64), 127, np.int8), one, np.ones(64, np.float32), 0)
    return graph.serialised({"x": (TensorProto.UINT8, [8, 64])}, result)


def encoder_graph(
    weights: MergedWeights,
    layers: int,
    *,
    pairs_overflow: bool,
    with_middle: bool = False,
    standard: bool = False,
) -> bytes:
    """From "embedded" [n, width] and an additive "mask" [n, n] to the token states.

    `with_middle` puts those of the middle block beside them. `standard` does without ONNX
    Runtime's own operators.
    """
    encoder = _Encoder(weights, pairs_overflow, standard)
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


class _Products(Graph):
    def __init__(self, standard: bool) -> None:
        super().__init__()
        self._standard = standard

    def product(self, small: str, whole: Any, step: Any, steps: Any, zero: int, *bias: Any) -> str:
        """Of 8-bit states and an 8-bit matrix, as floats."""
        if not self._standard:
            zeros = np.uint8(zero), np.int8(0)
            return self.add("MatMulIntegerToFloat", small, whole, step, steps, *zeros, *bias)
        states = self.add("DequantizeLinear", small, step, np.uint8(zero))
        matrix = self.add("DequantizeLinear", whole, steps, np.zeros(len(steps), np.int8), axis=1)
        result = self.add("MatMul", states, matrix)
        return self.add("Add", result, *bias) if bias else result


class _Encoder(_Products):
    def __init__(self, weights: MergedWeights, pairs_overflow: bool, standard: bool) -> None:
        super().__init__(standard)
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
        evened = self.add("Add", self.add("Mul", states, 1 / shrink), -centre / shrink)
        small = self.add("QuantizeLinear", evened, step, _MIDDLE)
        product = self.product(small, whole, step, steps, int(_MIDDLE), bias)
        if not exact_channels:
            return product
        return self.add("Gemm", self.add("Gather", states, exact, axis=1), exact_rows, product)

    def _own_scale(self, states: str, name: str) -> str:
        matrix, bias = self._weights.linear(name)
        _, high, mean = self._weights.trained(f"body.{name}.range")
        shrink = _smoothing(np.maximum(high, _GELU_TOP), matrix, least=1.0)
        whole, steps, bias = self._rounded(matrix * shrink[:, None], bias, mean / shrink)
        evened = self.add("Mul", states, 1 / shrink)
        top = self.add("Max", self.add("ReduceMax", evened, np.array([1], np.int64)), _GELU_TOP)
        scaled = self.add("Mul", evened, self.add("Reciprocal", top))
        small = self.add("QuantizeLinear", scaled, _GELU_STEP, _GELU_ZERO)
        product = self.product(small, whole, _GELU_STEP, steps, int(_GELU_ZERO))
        return self.add("Add", self.add("Mul", product, top), bias)

    def _attention(self, projected: str) -> str:
        """In plain operators: OpenVINO fuses them, and ONNX Runtime's fused one is slower."""
        heads, width = (self._weights.config[x] for x in ("num_attention_heads", "hidden_size"))
        shape = np.array([1, -1, heads, width // heads], np.int64)
        query, key, value = (
            self.add("Transpose", self.add("Reshape", part, shape), perm=order)
            for part, order in zip(
                self.many("Split", 3, projected, axis=1, num_outputs=3),
                ([0, 2, 1, 3], [0, 2, 3, 1], [0, 2, 1, 3]),
                strict=True,
            )
        )
        scores = self.add("Mul", self.add("MatMul", query, key), np.float32(shape[-1] ** -0.5))
        shares = self.add("Softmax", self.add("Add", scores, "mask"), axis=-1)
        mixed = self.add("Transpose", self.add("MatMul", shares, value), perm=[0, 2, 1, 3])
        return self.add("Reshape", mixed, np.array([-1, width], np.int64))
