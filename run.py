"""Set CounselScope up in .venv and run it. This needs nothing but Python 3.11 or later.

python run.py            opens the dashboard
python run.py test       runs the linters and the tests
python run.py label ...  runs any other `counselscope` command
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")


def set_up(requirements: str) -> None:
    """Again only when the pins have changed, so that later starts need no network."""
    pins = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", requirements))
    done = ENVIRONMENT / f"installed-{hashlib.sha256(pins).hexdigest()[:12]}"
    if done.exists():
        return
    print("Setting up, once. This takes a few minutes.", file=sys.stderr)
    steps = [
        [sys.executable, "-m", "venv", str(ENVIRONMENT)],
        [
            PYTHON,
            "-m",
            "pip",
            "install",
            "--disable-pip-version-check",
            "-r",
            requirements,
            "-e",
            ".",
        ],
    ]
    for step in steps:
        if subprocess.call(step, cwd=ROOT, stdout=sys.stderr):
            sys.exit(
                "The set-up failed; the cause is above. It needs the internet, and Python's venv module."
            )
    done.touch()


def test(arguments: list[str]) -> int:
    if not any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))):
        subprocess.call([PYTHON, "-m", "playwright", "install", "chromium"])
    checks = [
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["lint-imports"],
        ["mypy"],
        ["pytest", *arguments],
    ]
    running = [
        (name, subprocess.Popen([str(PROGRAMS / name), *rest], cwd=ROOT)) for name, *rest in checks
    ]
    failed = [name for name, process in running if process.wait()]
    if failed:
        print("Failed:", ", ".join(failed), file=sys.stderr)
    return len(failed)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("CounselScope needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        set_up("requirements-dev.txt")
        return test(arguments[1:])
    set_up("requirements.txt")
    try:
        return subprocess.call([str(PROGRAMS / "counselscope"), *arguments])
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
