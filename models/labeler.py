"""The labeler that the whole process shares."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from data.errors import ModelError
from data.i18n import t
from data.language import language_of
from data.transcript import Session
from models.annotation import annotate
from models.bases import Progress, check_base, fetch_base, find_base, quietly
from models.devices import best_device
from models.manifest import Encoder, Manifest, load_manifest
from models.outputs import OUTPUT_NAMES, Floats
from models.windows import Packer, Window, lines_of


class Engine(Protocol):
    batch_size: int

    @property
    def description(self) -> str: ...

    def run(self, windows: Sequence[Window]) -> Floats: ...


@dataclass(frozen=True)
class _Loaded:
    packer: Packer
    engine: Engine


class Labeler:
    """Loads each encoder on first use and keeps it. `exact` asks for fp32 on a CPU, not int8."""

    def __init__(self, manifest: Manifest, *, exact: bool = False) -> None:
        self.manifest, self._exact = manifest, exact
        self._loaded: dict[str, _Loaded] = {}
        self._loading = threading.Lock()
        self._turns = _Turns()
        # What a load in another thread is doing, for a viewer who is waiting for it.
        self.status: tuple[str, float] | None = None

    @property
    def device(self) -> str | None:
        """In words. None until an encoder is loaded."""
        return next((loaded.engine.description for loaded in list(self._loaded.values())), None)

    def label(
        self,
        session: Session,
        progress: Progress = quietly,
        *,
        again: bool = False,
        patient: bool = False,
    ) -> Session:
        """Fill in what its sentences lack. `again` also replaces the model's earlier labels.

        A `patient` caller, such as a bulk import, lets everyone else go first.
        """
        spec, logits = self.logits(session, progress, patient=patient)
        return annotate(session, logits, spec, self.manifest.version, again=again)

    def logits(
        self, session: Session, progress: Progress = quietly, *, patient: bool = False
    ) -> tuple[Encoder, Floats]:
        key = self.manifest.key_for(language_of(session))
        loaded = self.load(key, progress)
        with self._turns.take(patient):
            windows = loaded.packer.pack(lines_of(session))
        results = [np.empty((0, len(OUTPUT_NAMES)), np.float32)]
        done = 0
        while done < len(windows):
            progress(t("Labelling"), done / len(windows))
            batch = windows[done : done + max(1, loaded.engine.batch_size // (3 if patient else 1))]
            with self._turns.take(patient):
                results.append(loaded.engine.run(batch))
            done += len(batch)
        return self.manifest.encoders[key], np.concatenate(results)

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
        base = find_base(spec.base, spec.revision)
        if base is None:
            base = fetch_base(spec.base, spec.revision, progress)
            # While the network is there, so that the other language works offline too.
            for other in self.manifest.encoders.values():
                with suppress(ModelError):
                    fetch_base(other.base, other.revision, progress)
        check_base(base, spec)
        progress(t("Loading the model"), 0.0)
        try:
            return _Loaded(Packer(base, spec.window, spec.context), self._engine(base, spec))
        except (KeyError, ValueError, RuntimeError, OSError) as error:
            raise ModelError(
                "The model in {folder} does not fit the encoder in {base}. Copy both again.",
                folder=self.manifest.folder,
                base=base,
            ) from error

    def _engine(self, base: Path, spec: Encoder) -> Engine:
        weights, device = self.manifest.folder / spec.file, best_device()
        if device == "cpu" and not self._exact:
            from models.int8_engine import Int8Engine

            return Int8Engine(base, spec, weights)
        from models.torch_engine import TorchEngine

        return TorchEngine(base, spec, weights, device)


class _Turns:
    """A lock that patient callers take only while no other caller wants it."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._busy, self._urgent = False, 0

    @contextmanager
    def take(self, patient: bool) -> Iterator[None]:
        with self._changed:
            self._urgent += not patient
            self._changed.wait_for(lambda: not self._busy and not (patient and self._urgent))
            self._urgent -= not patient
            self._busy = True
        try:
            yield
        finally:
            with self._changed:
                self._busy = False
                self._changed.notify_all()


_shared: dict[Path, Labeler] = {}
_sharing = threading.Lock()


def shared_labeler(folder: Path) -> Labeler:
    """One for the process. Switching to another model lets the last one go."""
    with _sharing:
        if folder not in _shared:
            labeler = Labeler(load_manifest(folder))
            _shared.clear()
            _shared[folder] = labeler
        return _shared[folder]
