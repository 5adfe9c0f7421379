"""Set CounselScope up in .venv and run it. This needs nothing but Python 3.11 to 3.14.

python run.py            opens the dashboard
python run.py test       runs the linters and the tests
python run.py label ...  runs any other `counselscope` command
"""

from __future__ import annotations

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")


def unsupported(version: tuple[int, int], target: str, macos: str) -> str | None:
    """Why the pinned torch has no build for this Python. `target` is as sysconfig names it."""
    if not (3, 11) <= version <= (3, 14):
        return f"CounselScope needs Python 3.11 to 3.14, and this is {version[0]}.{version[1]}: install one of those and run it with that."
    if macos and (target.endswith("x86_64") or int(macos.split(".")[0]) < 14):
        return "On a Mac, CounselScope needs Apple silicon, macOS 14 or later and an arm64 Python, because torch has no other build."
    if not macos and target not in ("linux-x86_64", "linux-aarch64", "win-amd64"):
        return f"torch has no build for {target}, so CounselScope needs a 64-bit Python on Linux, on Windows for x64, or on a Mac."
    return None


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
                "The set-up failed; the cause is above. It needs the internet, Python's venv module, and a system for which torch has a build."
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
        # One more than two cores hold, since a browser's test often waits.
        ["pytest", "-n", "3", "--dist", "worksteal", *arguments],
    ]
    # The checks already fill the cores, and torch's threads would spin while they wait for one.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    running = [
        (name, subprocess.Popen([str(PROGRAMS / name), *rest], cwd=ROOT)) for name, *rest in checks
    ]
    failed = [name for name, process in running if process.wait()]
    if failed:
        print("Failed:", ", ".join(failed), file=sys.stderr)
    return len(failed)


def main(arguments: list[str]) -> int:
    macos = platform.mac_ver()[0]
    if reason := unsupported(
        sys.version_info[:2], platform.machine() if macos else sysconfig.get_platform(), macos
    ):
        sys.exit(reason)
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
