"""The labeler that the whole process shares."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from data.errors import ModelError
from data.i18n import t
from data.language import language_of
from data.progress import Progress, quietly
from data.released import formerly, forward_moved_names
from data.transcript import Session
from models.annotation import with_reading
from models.bases import check_base, fetch_base, find_base
from models.devices import best_device
from models.manifest import Encoder, Manifest, load_manifest
from models.outputs import NOT_TRAINED, OUTPUT_NAMES, Floats, head_rows
from models.priority_lock import PriorityLock
from models.reviewing.reviewer import Reading, Reviewer
from models.windows import Line, Packer, Window, lines_of


class Engine(Protocol):
    batch_size: int

    @property
    def description(self) -> str: ...

    def run(self, windows: Sequence[Window]) -> Floats: ...

    def read(self, windows: Sequence[Window]) -> Floats:
        """A row for each sentence: the logits that `run` gives, and then its vector."""


@dataclass(frozen=True)
class _Loaded:
    packer: Packer
    engine: Engine
    # The outputs that were added to the scheme after this encoder was trained.
    untrained: NDArray[np.bool_]


class Labeler:
    """Loads each encoder on first use and keeps it. `exact` asks for fp32 on a CPU, not int8."""

    def __init__(self, manifest: Manifest, *, exact: bool = False) -> None:
        self.manifest, self._exact = manifest, exact
        self._loaded: dict[str, _Loaded] = {}
        self._reviewers = {
            key: Reviewer(manifest.folder, spec) for key, spec in manifest.reviewers.items()
        }
        self._loading = threading.Lock()
        self._engine_lock = PriorityLock()
        # What a load in another thread is doing, for a viewer who is waiting for it.
        self.status: tuple[str, float] | None = None

    @property
    def device(self) -> str | None:
        """In words. None until an encoder is loaded."""
        return next((loaded.engine.description for loaded in list(self._loaded.values())), None)

    @formerly(in_background="patient")
    def label(
        self,
        session: Session,
        progress: Progress = quietly,
        *,
        again: bool = False,
        in_background: bool = False,
    ) -> Session:
        """Fill in what its sentences lack. `again` also replaces the model's earlier labels.

        Work `in_background`, such as a bulk import, lets everyone else go first.
        """
        found = self.read(session, progress, in_background=in_background)
        return with_reading(session, found, self.manifest.version, again=again)

    def read(
        self, session: Session, progress: Progress = quietly, *, in_background: bool = False
    ) -> Reading:
        key, logits, vectors = self.encoded(session, progress, in_background=in_background)
        spec = self.manifest.encoders[key]
        if key in self._reviewers and len(logits):
            return self._reviewers[key].read(session, logits, vectors, spec)
        return Reading(spec, logits)

    @formerly(in_background="patient")
    def logits(
        self, session: Session, progress: Progress = quietly, *, in_background: bool = False
    ) -> tuple[Encoder, Floats]:
        """The encoder's own, before any reviewer."""
        key, logits, _ = self.encoded(session, progress, in_background=in_background)
        return self.manifest.encoders[key], logits

    def encoded(
        self, session: Session, progress: Progress = quietly, *, in_background: bool = False
    ) -> tuple[str, Floats, Floats]:
        """The encoder's key, and each sentence's logits and vector."""
        key = self.manifest.key_for(language_of(session))
        loaded = self.load(key, progress)
        with self._engine_lock.take(in_background):
            windows = loaded.packer.pack(lines_of(session))
        results = []
        done = 0
        while done < len(windows):
            progress(t("Labelling"), done / len(windows))
            batch = windows[
                done : done + max(1, loaded.engine.batch_size // (3 if in_background else 1))
            ]
            with self._engine_lock.take(in_background):
                results.append(loaded.engine.read(batch))
            done += len(batch)
        rows = np.concatenate(results or [np.empty((0, len(OUTPUT_NAMES)), np.float32)])
        logits, vectors = np.hsplit(rows, [len(OUTPUT_NAMES)])
        logits[:, loaded.untrained] = -1e4
        return key, logits, vectors

    def meanings(self, language: str, said: Sequence[Sequence[Line]]) -> Floats | None:
        """A unit vector for each passage, read by itself. None for a model with no reviewer."""
        if (key := self.manifest.key_for(language)) not in self._reviewers:
            return None
        loaded = self.load(key)
        with self._engine_lock.take(False):
            windows = [loaded.packer.pack(lines)[0] for lines in said]
            vectors = loaded.engine.read(windows)[:, len(OUTPUT_NAMES) :]
        rows = np.split(
            self._reviewers[key].projected(vectors), np.cumsum([len(x.spans) for x in windows])[:-1]
        )
        sums = np.stack(
            [np.diff(x.spans)[:, 0] @ own for x, own in zip(windows, rows, strict=True)]
        )
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)

    def load(self, key: str, progress: Progress = quietly) -> _Loaded:
        def report(doing: str, share: float) -> None:
            self.status = (doing, share)
            progress(doing, share)

        while key not in self._loaded:
            if not self._loading.acquire(timeout=0.3):
                progress(*(self.status or (t("Loading the model"), 0.0)))
                continue
            try:
                if key not in self._loaded:
                    self._loaded[key] = self._read(self.manifest.encoders[key], report)
            finally:
                self.status = None
                self._loading.release()
        return self._loaded[key]

    def _read(self, spec: Encoder, progress: Progress) -> _Loaded:
        is_first_use = find_base(spec.base, spec.revision) is None
        base = self._base(spec, progress)
        # While the network is there, so that the other language works offline too.
        for other in self.manifest.encoders.values() if is_first_use else ():
            with suppress(ModelError):
                self._base(other, progress)
        check_base(base, spec)
        progress(t("Loading the model"), 0.0)
        try:
            weights = self.manifest.folder / spec.file
            return _Loaded(
                Packer(base, spec.window, spec.context),
                engine_for(base, spec, weights, exact=self._exact),
                head_rows(weights) == NOT_TRAINED,
            )
        except (KeyError, ValueError, RuntimeError, OSError) as error:
            raise ModelError(
                "The model in {folder} does not fit the encoder in {base}. Copy both again.",
                folder=self.manifest.folder,
                base=base,
            ) from error

    def _base(self, spec: Encoder, progress: Progress) -> Path:
        checksums = self.manifest.base_checksums.get(spec.base)
        return fetch_base(spec.base, spec.revision, progress, checksums=checksums)


def engine_for(base: Path, spec: Encoder, weights: Path, *, exact: bool = False) -> Engine:
    device = best_device()
    if device == "cpu" and not exact:
        from models.int8_engine import Int8Engine

        return Int8Engine(base, spec, weights)
    from models.torch_engine import TorchEngine

    return TorchEngine(base, spec, weights, device)


@cached(LRUCache(1), condition=threading.Condition())
def shared_labeler(folder: Path) -> Labeler:
    """One for the process. Switching to another model lets the last one go."""
    return Labeler(load_manifest(folder))


forward_moved_names(__name__)
