"""Which model makes new labels. The choice is a file in the data folder, and needs no database."""

from pathlib import Path

from data.errors import ModelError
from data.home import home_folder, write_privately
from models.manifest import MANIFEST, SHIPPED, Manifest, load_manifest

_ACTIVE = "active-model.txt"


def active_folder() -> Path:
    try:
        return Path((home_folder() / _ACTIVE).read_text(encoding="utf-8"))
    except FileNotFoundError:
        return SHIPPED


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
