"""Run the network in torch: in half precision on a GPU, and as the fp32 reference on a CPU."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from models.manifest import Encoder
from models.network import Network
from models.outputs import OUTPUT_NAMES, Floats
from models.windows import Window


class TorchEngine:
    def __init__(self, base: Path, spec: Encoder, weights: Path, device: str) -> None:
        self._spec, self._base, self._weights = spec, base, weights
        self.batch_size = 1 if device == "cpu" else 32
        self._load(device)

    @property
    def description(self) -> str:
        if self.device == "cuda":
            return f"GPU: {torch.cuda.get_device_name()} (fp16)"
        return "Apple GPU (MPS)" if self.device == "mps" else "CPU (fp32)"

    def run(self, windows: Sequence[Window]) -> Floats:
        return np.ascontiguousarray(self.read(windows)[:, : len(OUTPUT_NAMES)])

    def read(self, windows: Sequence[Window]) -> Floats:
        """Out of GPU memory, halve the batch; with a batch of one, go on on the CPU."""
        done, results = 0, []
        while done < len(windows):
            batch = windows[done : done + self.batch_size]
            try:
                with torch.inference_mode():
                    results.append(self.network.read(batch).float().cpu().numpy())
                done += len(batch)
                continue
            except RuntimeError as error:
                if self.device == "cpu" or not _is_out_of_memory(error):
                    raise
            # Outside the handler, whose traceback still holds the batch's tensors.
            if len(batch) > 1:
                self.batch_size = len(batch) // 2
            else:
                self._load("cpu")
            torch.cuda.empty_cache()
        return np.concatenate(results)

    def _load(self, device: str) -> None:
        self.network, self.device = Network(self._base, self._spec).eval(), device
        self.network.load(self._weights)
        self.network.merge_adapters()
        try:
            if device == "cuda":
                self.network.body.half()
            self.network.to(device)
        except RuntimeError as error:
            if device == "cpu" or not _is_out_of_memory(error):
                raise
            self._load("cpu")


def _is_out_of_memory(error: RuntimeError) -> bool:
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)
