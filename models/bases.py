"""A base encoder's folder: one that was supplied, or one in the model hub's cache."""

import hashlib
import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from safetensors import SafetensorError, safe_open

from data.errors import DamagedDownload, ModelError
from data.i18n import t
from data.progress import Progress, quietly
from models import hub
from models.checksums import damaged_files, published
from models.manifest import Encoder

WEIGHTS = "model.safetensors"
FILES = ("config.json", "tokenizer.json", WEIGHTS)
FOLDER_VARIABLE = "COUNSELSCOPE_BASE_DIR"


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
    *,
    checksums: Mapping[str, str] | None = None,
    mend: bool = False,
) -> Path:
    """Download what is missing, and check every file. With `mend`, a damaged one is fetched anew."""
    expected = published(name, revision) | dict(checksums or {})
    if folder := find_base(name, revision, files):
        is_cached = folder.is_relative_to(hub.cache_folder())
        # Another revision in the cache has checksums of its own, and `check_base` judges it.
        is_other = is_cached and revision not in (None, folder.name)
        damaged = damaged_files(folder, files, {} if is_other else expected)
        if not damaged:
            return folder
        if not is_cached:
            raise ModelError(
                "{path} is damaged: its checksum is wrong. Copy it again, or remove its folder so that it is downloaded.",
                path=folder / damaged[0],
            )
        if not mend:
            raise DamagedDownload(
                "The downloaded copy of {name} is damaged: the checksum of {file} is wrong, and it would give wrong results. Download it again.",
                name=name,
                file=damaged[0],
            ).with_option("counselscope download")
        for file in damaged:
            (folder / file).resolve().unlink()
            (folder / file).unlink(missing_ok=True)
    return _downloaded(name, revision, files, expected, progress)


def _downloaded(
    name: str,
    revision: str | None,
    files: tuple[str, ...],
    expected: Mapping[str, str],
    progress: Progress,
) -> Path:
    def report(file: str, done: int, size: int) -> None:
        doing = t("Downloading {name} (once)", name=name)
        if file.endswith((".safetensors", ".bin")):
            progress(f"{doing}, {done / 1e6:,.0f} / {size / 1e6:,.0f} MB", min(done / size, 1.0))
        else:
            progress(doing, 0.0)

    try:
        paths = [
            hub.download(name, revision, file, expected.get(file), partial(report, file))
            for file in files
        ]
    except ModelError as cause:
        raise ModelError(
            "{name} could not be downloaded. {cause} What has arrived is kept. To do without a "
            "download, copy {files} from huggingface.co/{name} into a folder named {folder}, and "
            "set {variable} to the folder above it.",
            name=name,
            cause=cause,
            files=", ".join(files),
            folder=Path(name).name,
            variable=FOLDER_VARIABLE,
        ) from cause
    return paths[0].parent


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
