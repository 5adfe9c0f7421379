"""Read a base encoder's tensors with numpy, with the adapters merged in."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file

from models.bases import WEIGHTS
from models.outputs import Floats
from models.windows import Ints


def first_position(model_type: str, padding_id: int) -> int:
    """RoBERTa counts places from after its padding."""
    return 0 if model_type == "bert" else padding_id + 1


class MergedWeights:
    def __init__(self, base: Path, trained: Path) -> None:
        self.config: dict[str, Any] = json.loads((base / "config.json").read_text(encoding="utf-8"))
        self._trained = load_file(trained)
        self._file = safe_open(base / WEIGHTS, "numpy")
        self._names = {
            name.removeprefix("roberta.").removeprefix("bert.")
            .replace(".gamma", ".weight").replace(".beta", ".bias"): name
            for name in self._file.keys()  # noqa: SIM118
        }  # fmt: skip

    def frozen(self, name: str) -> Floats:
        return np.asarray(self._file.get_tensor(self._names[name]), np.float32)

    def trained(self, name: str) -> Floats:
        return self._trained[name].astype(np.float32)

    def linear(self, name: str) -> tuple[Floats, Floats]:
        """The matrix as [inputs, outputs], and the bias."""
        matrix = self.frozen(f"{name}.weight")
        if f"body.{name}.up" in self._trained:
            matrix = matrix + self.trained(f"body.{name}.up") @ self.trained(f"body.{name}.down")
        return matrix.T, self.frozen(f"{name}.bias")

    def positions(self) -> Floats:
        """What is added to the word at each place."""
        first = first_position(self.config["model_type"], self.config["pad_token_id"])
        places = self.frozen("embeddings.position_embeddings.weight")[first:]
        return np.asarray(places + self.frozen("embeddings.token_type_embeddings.weight")[0])

    def words(self, ids: Ints) -> Floats:
        """Row by row from the mapped file: XLM-RoBERTa's whole table would take 770 MB."""
        table = self._file.get_slice(self._names["embeddings.word_embeddings.weight"])
        return np.concatenate([table[row : row + 1] for row in ids.tolist()], dtype=np.float32)
