"""Find a base encoder: in a folder, in the model hub's cache, or by downloading it once."""

import hashlib
import io
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from data.errors import ModelError
from data.i18n import t
from models.manifest import Encoder

# Given what is being done and the share of it that is finished.
Progress = Callable[[str, float], None]

WEIGHTS = "model.safetensors"
FILES = ("config.json", "tokenizer.json", WEIGHTS)
FOLDER_VARIABLE = "COUNSELSCOPE_BASE_DIR"


def quietly(_doing: str, _share: float) -> None:
    """A `Progress` that shows nothing."""


def find_base(
    name: str, revision: str | None = None, files: tuple[str, ...] = FILES
) -> Path | None:
    """Look on this machine only."""
    folders = [Path(name)]
    if supplied := os.environ.get(FOLDER_VARIABLE):
        folders += [Path(supplied) / name, Path(supplied) / Path(name).name]
    for folder in folders:
        if all((folder / file).is_file() for file in files):
            return folder
    from huggingface_hub import try_to_load_from_cache

    for version in (revision, None):
        try:
            found = [try_to_load_from_cache(name, file, revision=version) for file in files]
        except ValueError:
            return None
        if all(isinstance(path, str) for path in found):
            return Path(str(found[0])).parent
    return None


def fetch_base(
    name: str,
    revision: str | None = None,
    progress: Progress = quietly,
    files: tuple[str, ...] = FILES,
) -> Path:
    """Download only if `find_base` finds nothing. No transcript is involved in the request."""
    if found := find_base(name, revision, files):
        return found
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download

    try:
        bar = _bar(t("Downloading {name} (once)", name=name), progress)
        paths = [hf_hub_download(name, file, revision=revision, tqdm_class=bar) for file in files]
    except Exception as error:  # The hub's client raises its HTTP library's errors as well.
        raise ModelError(
            "The encoder {name} is not on this machine and could not be downloaded. Connect to "
            "the internet once, or copy {files} from huggingface.co/{name} into a folder named "
            "{folder} and set {variable} to the folder above it.",
            name=name,
            files=", ".join(files),
            folder=Path(name).name,
            variable=FOLDER_VARIABLE,
        ) from error
    return Path(str(paths[0])).parent


def _bar(doing: str, progress: Progress) -> Any:
    from tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(
                *args, total=options.get("total"), initial=options.get("initial", 0),
                file=io.StringIO(), disable=False,
            )  # fmt: skip

        def display(self, *_: Any, **__: Any) -> None:
            if self.total and self.total > 20e6:
                progress(doing, min(self.n / self.total, 1.0))

    return Bar


def check_base(base: Path, spec: Encoder) -> None:
    if base_digest(base) != spec.base_digest:
        raise ModelError(
            "The encoder in {folder} is not the {name} that this model was trained on. Supply that one.",
            folder=base,
            name=spec.base,
        )


def base_digest(base: Path) -> str:
    """A quick fingerprint: the bias of each block's query, which no two trainings share."""
    digest = hashlib.sha256()
    try:
        with safe_open(base / WEIGHTS, "numpy") as weights:
            for name in sorted(key for key in weights.keys() if key.endswith("query.bias")):  # noqa: SIM118
                digest.update(weights.get_tensor(name).tobytes())
    except (SafetensorError, OSError, TypeError) as error:
        raise ModelError(
            "{path} is damaged or incomplete. Delete it and download or copy it again.",
            path=base / WEIGHTS,
        ) from error
    return digest.hexdigest()[:16]
