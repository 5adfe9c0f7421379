"""Run the network on a CPU in 8 bits, without torch."""

import hashlib
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from data.home import home_folder
from models import int8_graph
from models.base_weights import MergedWeights
from models.bases import WEIGHTS
from models.checksums import checksum_of
from models.devices import usable_cores
from models.manifest import Encoder
from models.outputs import Floats, head_rows
from models.runtimes import OpenVino, Runtime, best_runtime
from models.windows import Window

# Windows are padded to a multiple of this, so that a sum is taken in one order at every length.
_LENGTH_STEP = 16


class Int8Engine:
    """Each core takes a whole window, which beats sharing every small product between cores."""

    description = "CPU (int8)"

    def __init__(self, base: Path, spec: Encoder, weights: Path) -> None:
        self._weights = MergedWeights(base, weights)
        self._positions = self._weights.positions()
        cores, runtime = min(usable_cores(), 8), best_runtime()
        self._run = runtime(_compiled(base, weights, spec, runtime), cores)
        self._head = (
            self._weights.trained("head.weight").T / self._weights.trained("spread")[:, None]
        )
        self._bias = (
            self._weights.trained("head.bias") - self._weights.trained("centre") @ self._head
        )
        self._rows = head_rows(weights)
        self._pool = ThreadPoolExecutor(cores, "labeler")
        self.batch_size = 6 * cores

    def run(self, windows: Sequence[Window]) -> Floats:
        return self.read(windows)[:, : len(self._rows)]

    def read(self, windows: Sequence[Window]) -> Floats:
        return np.concatenate(list(self._pool.map(self._rows_of, windows)))

    def _rows_of(self, window: Window) -> Floats:
        padding = (0, -len(window.ids) % _LENGTH_STEP)
        embedded = self._weights.words(window.ids) + self._positions[window.positions]
        mask = np.where(np.pad(window.sees, padding), np.float32(0), np.float32(-1e4))
        states = self._run({"embedded": np.pad(embedded, (padding, (0, 0))), "mask": mask})
        pooled = np.stack([states[start:end].mean(0) for start, end in window.spans])
        # Not `@`: numpy's own threads would fight the pool for the cores.
        logits = np.einsum("sw,wo->so", pooled[:, : len(self._head)], self._head) + self._bias
        return np.hstack([logits[:, self._rows], pooled])


def _compiled(base: Path, weights: Path, spec: Encoder, runtime: type[Runtime]) -> bytes:
    """Kept between runs, under its own checksum, so that a damaged copy is made anew."""
    standard = runtime is OpenVino
    probe = runtime(int8_graph.probe_graph(standard=standard), 1)
    overflow = bool(probe({"x": np.full((8, 64), 255, np.uint8)})[0, 0] != 64 * 255 * 127)
    made_of = f"{checksum_of(base / WEIGHTS)}{spec.sha256}{spec.layers}{overflow}{standard}"
    recipe = Path(int8_graph.__file__).read_bytes() + made_of.encode()
    name, folder = hashlib.sha256(recipe).hexdigest()[:16], home_folder("cache")
    for path in folder.glob(f"{name}-*.onnx"):
        graph = path.read_bytes()
        if path.stem.endswith(hashlib.sha256(graph).hexdigest()[:16]):
            return graph
    # Through a mapping of its own, so that the pages read for this are let go afterwards.
    graph = int8_graph.encoder_graph(
        MergedWeights(base, weights),
        spec.layers,
        pairs_overflow=overflow,
        with_middle=True,
        standard=standard,
    )
    partial = folder / f"{name}.{os.getpid()}.{threading.get_ident()}.partial"
    try:
        partial.write_bytes(graph)
        partial.replace(folder / f"{name}-{hashlib.sha256(graph).hexdigest()[:16]}.onnx")
    except OSError:
        partial.unlink(missing_ok=True)  # A full disk costs only the next start's time.
    return graph
