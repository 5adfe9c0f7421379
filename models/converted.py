"""Speech and language models, downloaded once and converted to CTranslate2's 8-bit form."""

import ctypes
import hashlib
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout

from data.errors import ModelError
from data.home import home_folder
from data.i18n import t
from data.progress import Progress, quietly
from models import bases, hub
from models.devices import best_device

REVISIONS = {
    "openai/whisper-tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "openai/whisper-large-v3-turbo": "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
    "HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": "31b70e2e869a7173562077fd711b654946d38674",
}
_CONVERTED = "model.bin"
_BESIDE_THE_WEIGHTS = (
    "tokenizer.json",
    "special_tokens_map.json",
    "tokenizer_config.json",
    "preprocessor_config.json",
    "generation_config.json",
    "chat_template.jinja",
)
_WANTED = re.compile(
    r"[\w.-]+\.(json|jinja)|(merges|vocabulary)\.txt|model(\.bin|(-\d+-of-\d+)?\.safetensors)"
)


def find_converted(name: str) -> Path | None:
    return bases.find_base(name, REVISIONS.get(name), (_CONVERTED,)) or bases.find_base(
        str(_place(name)), None, (_CONVERTED,)
    )


def converted(name: str, progress: Progress = quietly) -> Path:
    """`name` is a folder, or a model on the hub. One that is in this form already is used as it is."""
    if folder := find_converted(name):
        return folder
    source, target = source_of(name, progress), _place(name)
    if (source / _CONVERTED).is_file():
        return source
    doing, lock = t("Preparing {name} (once)", name=name), FileLock(f"{target}.lock")
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            progress(doing, 0.0)
    try:
        if not find_converted(name):
            _convert(name, source, target, lambda: progress(doing, 0.0))
    finally:
        lock.release()
    return target


def source_of(name: str, progress: Progress = quietly) -> Path:
    revision = REVISIONS.get(name)
    for weights in (bases.WEIGHTS, "model.safetensors.index.json", _CONVERTED):
        folder = bases.find_base(name, revision, ("config.json", weights))
        if folder and not folder.is_relative_to(hub.cache_folder()):
            return folder
    if Path(name).exists() or not re.fullmatch(r"\w[\w.-]*/[\w.-]+", name):
        raise ModelError(
            "{name} is neither a folder with config.json and safetensors weights, nor a name on the model hub such as owner/model.",
            name=name,
        )
    try:
        files = tuple(
            sorted(filter(_WANTED.fullmatch, hub.files_of(name, revision)), key=_is_large)
        )
    except ModelError as cause:
        if folder := bases.find_base(name, revision, (*bases.FILES, "tokenizer_config.json")):
            return folder
        raise ModelError(
            "{name} could not be downloaded. {cause} A folder that holds the model can be named in its place.",
            name=name,
            cause=cause,
        ) from cause
    if not any(map(_is_large, files)):
        raise _unusable(name)
    return bases.fetch_base(name, revision, progress, files, mend=True)


def engine_device() -> str:
    """CTranslate2 needs cuBLAS 12, which torch's own CUDA build may not bring."""
    if best_device() != "cuda":
        return "cpu"
    try:
        ctypes.CDLL("cublas64_12.dll" if os.name == "nt" else "libcublas.so.12")
    except OSError:
        return "cpu"
    return "cuda"


def _is_large(file: str) -> bool:
    return file.endswith((".safetensors", ".bin"))


def _place(name: str) -> Path:
    """A folder's model can be replaced by another of the same name."""
    states = [(str(x.resolve()), x.stat().st_mtime_ns) for x in Path(name).glob("*.safetensors")]
    digest = hashlib.sha256(repr((name, REVISIONS.get(name), sorted(states))).encode())
    return home_folder("cache", "converted") / digest.hexdigest()[:16]


def _convert(name: str, source: Path, target: Path, tick: Callable[[], None]) -> None:
    """In a process of its own, which gives its memory back and can be stopped."""
    partial = target.with_suffix(".partial")
    script = Path(__file__).with_name("converting.py")
    command = [sys.executable, "-P", *map(str, (script, source, partial))]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        while child.poll() is None:
            tick()
            time.sleep(0.2)
        if child.returncode:
            raise _unusable(name)
        for file in _BESIDE_THE_WEIGHTS:
            if (source / file).is_file():
                shutil.copyfile(source / file, partial / file)
        partial.replace(target)
    finally:
        child.kill()
        child.wait()
        shutil.rmtree(partial, ignore_errors=True)


def _unusable(name: str) -> ModelError:
    return ModelError(
        "{name} could not be prepared. It must have safetensors weights of a kind that CTranslate2 converts, and the machine needs free disk and memory of about twice their size.",
        name=name,
    )
