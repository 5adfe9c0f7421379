"""Which model makes new labels. The choice is a file in the data folder, and needs no database."""

import re
from pathlib import Path

from data.errors import ModelError
from data.home import home_folder, write_privately
from models.manifest import MANIFEST, SHIPPED, Manifest, load_manifest

_ACTIVE = "active-model.txt"


def active_folder() -> Path:
    try:
        named = (choice := home_folder() / _ACTIVE).read_bytes()
    except FileNotFoundError:
        return SHIPPED
    text = named.decode("utf-8-sig", "replace").strip()
    # No model is there, so the file is named in the refusal and another can still be chosen.
    return Path(text) if re.fullmatch(r"[^\0-\x1f\ufffd]{1,1000}", text) else choice


def available_models() -> dict[Path, Manifest | ModelError]:
    own = sorted(path.parent.resolve() for path in home_folder("models").glob(f"*/{MANIFEST}"))
    found: dict[Path, Manifest | ModelError] = {}
    for folder in dict.fromkeys([SHIPPED, *own, active_folder()]):
        try:
            found[folder] = load_manifest(folder)
        except ModelError as error:
            found[folder] = error
    return found


def make_active(folder: Path) -> None:
    load_manifest(folder)
    if folder == SHIPPED:
        (home_folder() / _ACTIVE).unlink(missing_ok=True)
    else:
        write_privately(home_folder() / _ACTIVE, str(folder.resolve()).encode())
