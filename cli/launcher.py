"""CounselScope for notebooks and scripts. Each function gives pandas tables.

This file is installed as the package's `__init__`. The folders beside it import each other by bare
names, such as `data` and `models`, so the functions run them in a child process and leave the
caller's `sys.path` and modules alone.
"""

import json
import os
import pickle
import subprocess
import sys
import warnings
from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["Error", "analyze", "label", "main", "sentences"]

File = str | os.PathLike[str]
Names = str | Iterable[str]
Level = str | float


class Error(Exception):
    """Names a cause and its fix."""


def label(
    files: File | Iterable[File], *, counselor: Names = (), client: Names = ()
) -> "DataFrame":
    """A row for each sentence of these files or folders. Stores nothing.

    `counselor` and `client` name the speakers, where a file leaves their roles in doubt.
    """
    paths = [os.fspath(x) for x in ([files] if isinstance(files, str | os.PathLike) else files)]
    return _call("label", files=paths, counselor=_listed(counselor), client=_listed(client))


def sentences(*, invented: bool = False) -> "DataFrame":
    """A row for each sentence of the stored sessions, with their measures and variables."""
    return _call("sentences", invented=invented)


def analyze(
    *,
    measure: str | None = None,
    where: Mapping[str, Level | Iterable[Level]] | None = None,
    by: str | None = None,
    counselor: Names = (),
    client: Names = (),
    tag: Names = (),
    language: Names = (),
    since: date | str | None = None,
    until: date | str | None = None,
    reviewed_only: bool = False,
    scale: tuple[float, float] | None = None,
    invented: bool = False,
) -> "dict[str, DataFrame]":
    """The tables that `counselscope analyze` writes, by name. The arguments are its options."""
    names = {"counselors": counselor, "clients": client, "tags": tag, "languages": language}
    return _call(
        "analyze",
        measure=measure,
        where={name: _listed(x) for name, x in (where or {}).items()},
        by=by,
        scale=scale,
        days=[x and str(x)[:10] for x in (since, until)],
        filters={name: _listed(x) for name, x in names.items()}
        | {"reviewed_only": reviewed_only, "invented": invented},
    )


def main() -> None:
    """The `counselscope` command."""
    _put_folders_on_path()
    from cli.main import main as run

    run()


def _listed(given: Any) -> list[str]:
    values = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return [f"{x:.15g}" if isinstance(x, float) else str(x) for x in values]


def _call(function: str, **arguments: object) -> Any:
    # -P keeps this file's folder, and with it the caller's modules, off the child's path.
    child = subprocess.run(
        [sys.executable, "-P", __file__],
        input=json.dumps([function, arguments]).encode(),
        capture_output=True,
        check=False,
    )
    said = child.stderr.decode(errors="replace").splitlines()
    if child.returncode:
        errors = [line.removeprefix("Error: ") for line in said if line.startswith("Error: ")]
        raise Error("\n".join(errors or said[-20:]))
    for line in (x for x in said if x.startswith("Warning: ")):
        warnings.warn(line.removeprefix("Warning: "), stacklevel=3)
    return pickle.loads(child.stdout)


def _put_folders_on_path() -> None:
    """Installed in editable mode, they are in the checkout, which is somewhere on the path."""
    here = Path(__file__).resolve().parent
    places = (here, here.parent, *map(Path, sys.path))
    sys.path.insert(0, str(next(x for x in places if (x / "cli" / "notebook.py").is_file())))


if __name__ == "__main__":
    _put_folders_on_path()
    from cli.notebook import answer

    answer()
