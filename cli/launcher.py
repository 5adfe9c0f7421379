"""The installed package's `__init__`. The folders beside it import each other by bare name."""

import sys
from pathlib import Path


def main() -> None:
    here = Path(__file__).resolve().parent
    # Installed in editable mode, the folders are in the checkout, which is on the path already.
    if (here / "app.py").exists():
        sys.path.insert(0, str(here))
    from cli.main import main as run

    run()
