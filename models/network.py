"""The network in torch: a frozen encoder, low-rank adapters, and one head on each sentence."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from models.base_weights import first_position
from models.devices import limit_threads
from models.manifest import Encoder
from models.outputs import NOT_TRAINED, OUTPUT_NAMES, head_rows, outline_metadata
from models.windows import Window


class Adapted(nn.Module):
    """A frozen linear layer plus a trained low-rank change (Hu et al. 2021)."""

    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Parameter(torch.randn(rank, frozen.in_features) / frozen.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(frozen.out_features, rank))

    def forward(self, states: Tensor) -> Tensor:
        flat = states.flatten(0, -2).to(self.frozen.weight.dtype)
        changed = torch.addmm(self.frozen(flat), flat @ self.down.T, self.up.T)
        return changed.unflatten(0, states.shape[:-1])

    def merged(self) -> nn.Linear:
        self.frozen.weight.data = self.frozen.weight.data + self.up.data @ self.down.data
        return self.frozen


class Network(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(self, base: Path, spec: Encoder) -> None:
        super().__init__()
        limit_threads()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        # cuDNN's attention makes a plan for each shape, and hardly two batches share one.
        torch.backends.cuda.enable_cudnn_sdp(False)
        self.body = transformers.AutoModel.from_pretrained(
            base,
            num_hidden_layers=spec.layers,
            attention_probs_dropout_prob=0.0,
            add_pooling_layer=False,
            dtype=torch.float32,
            use_safetensors=True,
            local_files_only=True,
        ).requires_grad_(False)
        for layer in self.body.encoder.layer[-spec.adapted_layers :]:
            for name, module in list(layer.named_modules()):
                if isinstance(module, nn.Linear):
                    layer.set_submodule(name, Adapted(module, spec.rank))
        width = self.body.config.hidden_size
        # An encoder's outputs share a large offset, which would slow the head's learning.
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))
        self.head = nn.Linear(width, len(OUTPUT_NAMES))
        nn.init.normal_(self.head.weight, std=0.005)

    def encode(self, windows: Sequence[Window]) -> Tensor:
        """Token states, [window, token, width]. A floor sees only itself and earlier floors."""
        states: Tensor = self._through_body(windows, every_level=False).last_hidden_state
        return states

    def _through_body(self, windows: Sequence[Window], *, every_level: bool) -> Any:
        length = max(len(window.ids) for window in windows)
        ids = np.full((len(windows), length), self.body.config.pad_token_id)
        places = np.zeros_like(ids)
        # Padding sees the first token, since a row that saw nothing would be NaN.
        sees = np.zeros((len(windows), 1, length, length), bool)
        sees[..., 0] = True
        for row, window in enumerate(windows):
            used = slice(len(window.ids))
            ids[row, used], places[row, used] = window.ids, window.positions
            sees[row, 0, used, used] = window.sees
        places += first_position(self.body.config.model_type, self.body.config.pad_token_id)
        given = (torch.from_numpy(x).to(self.centre.device) for x in (ids, sees, places))
        inputs = dict(zip(("input_ids", "attention_mask", "position_ids"), given, strict=True))
        return self.body(**inputs, output_hidden_states=every_level)

    def pool(self, states: Tensor, windows: Sequence[Window]) -> Tensor:
        """The mean state of each sentence, window after window."""
        spans = np.zeros((len(windows), max(len(window.spans) for window in windows), 2), np.int64)
        for row, window in enumerate(windows):
            spans[row, : len(window.spans)] = window.spans
        start, end = torch.from_numpy(spans).to(states.device).split(1, dim=2)
        places = torch.arange(states.shape[1], device=states.device)
        shares = ((places >= start) & (places < end)) / (end - start).clamp(min=1)
        return (shares @ states.float())[end[..., 0] > 0]

    def forward(self, windows: Sequence[Window]) -> Tensor:
        logits: Tensor = self.head(self.summarise(windows))
        return logits

    def summarise(self, windows: Sequence[Window]) -> Tensor:
        """What a head is given of each sentence."""
        return (self.pool(self.encode(windows), windows) - self.centre) / self.spread

    def read(self, windows: Sequence[Window]) -> Tensor:
        """Each sentence's logits, and then its mean states at the top and in the middle."""
        levels = self._through_body(windows, every_level=True).hidden_states
        top, middle = (self.pool(levels[x], windows) for x in (-1, (len(levels) - 1) // 2))
        return torch.cat([self.head((top - self.centre) / self.spread), top, middle], 1)

    def trained_state(self) -> dict[str, Tensor]:
        return {
            name: tensor
            for name, tensor in self.state_dict().items()
            if not name.startswith("body.") or name.endswith((".down", ".up"))
        }

    def save(self, path: Path, typical: Sequence[Window]) -> None:
        """With the range of each linear layer's input on `typical` text, for 8-bit inference."""
        state = (self.trained_state() | self._input_ranges(typical)).items()
        save_file(
            {k: (v.half() if k.startswith("body.") else v).cpu() for k, v in state},
            path,
            outline_metadata(),
        )

    @torch.no_grad()
    def _input_ranges(self, windows: Sequence[Window]) -> dict[str, Tensor]:
        seen: dict[str, list[Tensor]] = {}

        def watch(name: str, _module: nn.Module, inputs: tuple[Tensor]) -> None:
            states = inputs[0][0].float()
            seen.setdefault(name, []).append(torch.stack([*states.aminmax(dim=0), states.mean(0)]))

        hooks = [
            module.register_forward_pre_hook(partial(watch, f"body.{name}.range"))
            for name, module in self.body.named_modules()
            if name.endswith((".query", ".dense"))
        ]
        self.eval()
        for window in windows:
            self.encode([window])
        for hook in hooks:
            hook.remove()
        stacked = {name: torch.stack(rows, 1) for name, rows in seen.items()}
        return {
            name: torch.stack([low.amin(0), high.amax(0), mean.mean(0)])
            for name, (low, high, mean) in stacked.items()
        }

    def load(self, path: Path) -> None:
        """The outputs that the file was not trained for stay as they are."""
        weights, rows = load_file(path), torch.from_numpy(head_rows(path))
        for name, own in self.head.state_dict(prefix="head.").items():
            head = own.cpu().clone()
            head[rows != NOT_TRAINED] = weights[name][rows[rows != NOT_TRAINED]]
            weights[name] = head
        self.load_state_dict({name: weights[name] for name in self.trained_state()}, strict=False)

    def merge_adapters(self) -> None:
        for name, module in list(self.body.named_modules()):
            if isinstance(module, Adapted):
                self.body.set_submodule(name, module.merged())
