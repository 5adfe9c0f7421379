"""Tell whether a model's files are the ones that were published, or trained on."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from data.home import home_folder

_SHA256 = re.compile("[0-9a-f]{64}")


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksum_of(path: Path) -> str:
    """Read through only when the file is new or has changed: a gigabyte takes seconds."""
    seen = path.stat()
    state = (str(path.resolve()), seen.st_ino, seen.st_size, seen.st_mtime_ns, seen.st_ctime_ns)
    note = home_folder("cache") / f"{hashlib.sha256(repr(state).encode()).hexdigest()[:24]}.sha256"
    with suppress(OSError, ValueError):
        if _SHA256.fullmatch(noted := note.read_text("ascii")):
            return noted
    digest = digest_of(path)
    with suppress(OSError):
        note.write_text(digest, "ascii")
    return digest


def published(name: str, revision: str | None) -> dict[str, str]:
    """By file, for the bases that the project itself names."""
    return _published().get(f"{name}@{revision}", {})


def stated_by(hub_name: str) -> str | None:
    """The hub knows a large file by its SHA-256, and names it so in its cache."""
    return hub_name if _SHA256.fullmatch(hub_name) else None


def damaged_files(folder: Path, files: Iterable[str], expected: Mapping[str, str]) -> list[str]:
    wanted = {
        file: expected.get(file) or stated_by((folder / file).resolve().name) for file in files
    }
    return [file for file, sum_ in wanted.items() if sum_ and checksum_of(folder / file) != sum_]


@cache
def _published() -> dict[str, dict[str, str]]:
    return json.loads(Path(__file__).with_name("published.json").read_bytes())
