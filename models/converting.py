"""A script: convert the model in the first folder to CTranslate2's 8-bit form, in the second.

In Llama's family a few channels are far larger than the rest, and rounding to 8 bits then garbles
words or makes the model loop. So its hidden states are first rotated, which spreads those channels
and changes no result (QuaRot, Ashkboos et al. 2024).
"""

import math
import sys
from typing import Any

import torch
from ctranslate2.converters import TransformersConverter
from scipy.linalg import hadamard

_ROTATED = ("llama", "mistral", "qwen2", "qwen3")
_WIDEST_BLOCK, _ROWS_AT_A_TIME = 256, 4096


@torch.no_grad()
def rotate(model: Any) -> None:
    width = math.gcd(model.config.hidden_size, _WIDEST_BLOCK)
    signs = torch.randint(2, (width, 1), generator=torch.Generator().manual_seed(0)) * 2 - 1
    rotation = signs * torch.tensor(hadamard(width) / math.sqrt(width), dtype=torch.float32)

    def turn(matrix: torch.Tensor, scale: torch.Tensor | float = 1.0) -> None:
        for rows in matrix.split(_ROWS_AT_A_TIME):
            rows.copy_(((rows.float() * scale).reshape(-1, width) @ rotation).reshape(rows.shape))

    def read_through(norm: Any, *linears: Any) -> None:
        """A rotation passes through a norm only once the norm's own weights are out of it."""
        for linear in linears:
            turn(linear.weight, norm.weight.float())
        norm.weight.fill_(1)

    body = model.model
    model.lm_head.weight = torch.nn.Parameter(model.lm_head.weight.clone())
    turn(body.embed_tokens.weight)
    for layer in body.layers:
        attention, mlp = layer.self_attn, layer.mlp
        read_through(layer.input_layernorm, attention.q_proj, attention.k_proj, attention.v_proj)
        read_through(layer.post_attention_layernorm, mlp.gate_proj, mlp.up_proj)
        for linear in (attention.o_proj, mlp.down_proj):
            turn(linear.weight.T)
            if linear.bias is not None:
                turn(linear.bias[None])
    read_through(body.norm, model.lm_head)


class _Converter(TransformersConverter):
    def load_model(self, model_class: Any, model_name_or_path: str, **options: Any) -> Any:
        model = super().load_model(model_class, model_name_or_path, **options)
        if model.config.model_type in _ROTATED:
            rotate(model)
        return model


if __name__ == "__main__":
    _Converter(sys.argv[1]).convert(sys.argv[2], quantization="int8", force=True)
