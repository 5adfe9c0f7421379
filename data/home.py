"""The one folder that holds a user's database, models and caches."""

import io
import os
import secrets
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

import platformdirs

from data.errors import StoreError

PARTIAL = ".counselscope-partial-"
_ABANDONED_AFTER_SECONDS = 60


def home_folder(*parts: str) -> Path:
    """The data folder, or one inside it, made if need be and private to its owner."""
    chosen = os.environ.get("COUNSELSCOPE_HOME")
    home = Path(chosen or platformdirs.user_data_dir("counselscope", False)).expanduser().absolute()
    folder = home.joinpath(*parts)
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if home.stat().st_mode & 0o077:
            home.chmod(0o700)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StoreError(
            "Cannot use the data folder {home}: {cause}. Set COUNSELSCOPE_HOME to a folder of your own.",
            home=home,
            cause=error.strerror,
        ) from error
    return folder


def write_privately(path: Path, content: bytes | IO[bytes]) -> None:
    """Readable by its owner alone, and never left half written."""
    source = io.BytesIO(content) if isinstance(content, bytes) else content
    source.seek(0)
    if path.exists() and not path.is_file():
        with path.open("wb") as device:
            shutil.copyfileobj(source, device)
        return
    clear_leftovers(path.parent)
    partial = path.with_name(f"{PARTIAL}{secrets.token_hex(6)}")
    try:
        try:
            # On Linux it has no name until it is whole, so that a kill leaves nothing.
            handle, is_named = (
                os.open(path.parent, vars(os)["O_TMPFILE"] | os.O_WRONLY, 0o600),
                False,
            )
        except (KeyError, OSError):
            partial.touch(0o600)
            handle, is_named = os.open(partial, os.O_WRONLY | vars(os).get("O_BINARY", 0)), True
        with os.fdopen(handle, "wb") as file:
            shutil.copyfileobj(source, file)
            file.flush()
            if not is_named:
                os.link(f"/proc/self/fd/{handle}", partial.absolute(), src_dir_fd=handle)
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def clear_leftovers(folder: Path, *patterns: str) -> None:
    """What a killed write, backup or restore has left there, which can hold text."""
    with suppress(OSError):
        for pattern in (f"{PARTIAL}*", ".partial-*/copy.db*", *patterns):
            for path in folder.glob(pattern):
                if time.time() - path.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                    path.unlink()
