"""Recordings, as files in the data folder: those kept with a session, and those waiting in a job.

In the database they would make every backup, and the rewrite after every deletion, far larger.
"""

import hashlib
import os
import shutil
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from data.home import home_folder, write_privately
from data.store.clinic import Clinic

_WAITING = "waiting"


class Sounds:
    def __init__(self, clinic: Clinic) -> None:
        self._clinic = clinic

    @property
    def folder(self) -> Path:
        """Each database has its own, and a restored backup finds the one that it had."""
        secret = f"sounds {self._clinic.setting('pseudonym_key')}"
        return home_folder() / "sounds" / hashlib.sha256(secret.encode()).hexdigest()[:12]

    def find(self, key: str) -> Path | None:
        return path if (path := self._place(key)).is_file() else None

    def kept(self) -> set[str]:
        return {path.stem for path in self.folder.glob("*.mp3")}

    def keep(self, key: str, playable: Path) -> None:
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        with playable.open("rb") as file:
            write_privately(self._place(key), file)

    def remove(self, keys: Iterable[str]) -> None:
        for key in self.kept().intersection(keys):
            self._place(key).unlink(missing_ok=True)

    def waiting(self, job: str, *, make: bool = False) -> Path:
        folder = self.folder / _WAITING / job
        if make:
            folder.mkdir(0o700, parents=True, exist_ok=True)
        return folder

    def drop_waiting(self, job: str) -> None:
        shutil.rmtree(self.waiting(job), ignore_errors=True)

    def sweep(self, keys: Collection[str], jobs: Collection[str], spare_seconds: float) -> None:
        """Whatever belongs to none of these. A new file's session or job may still be on its way."""

        def is_old(path: Path) -> bool:
            with suppress(OSError):
                return time.time() - os.path.getmtime(path) > spare_seconds
            return False

        self.remove([x for x in self.kept() - set(keys) if is_old(self._place(x))])
        for folder in (self.folder / _WAITING).glob("*"):
            if folder.name not in jobs and is_old(folder):
                self.drop_waiting(folder.name)

    def _place(self, key: str) -> Path:
        return self.folder / f"{key}.mp3"
