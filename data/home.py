"""The one folder that holds a user's database, models and caches."""

import os
import tempfile
from pathlib import Path

import platformdirs

from data.errors import StoreError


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


def write_privately(path: Path, content: bytes) -> None:
    """Readable by its owner alone, and never left half written."""
    if path.exists() and not path.is_file():
        path.write_bytes(content)
        return
    handle, partial = tempfile.mkstemp(dir=path.parent, prefix=".partial-")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
        os.replace(partial, path)
    finally:
        Path(partial).unlink(missing_ok=True)
