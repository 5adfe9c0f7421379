"""Open the configured database once for each process."""

import threading
from contextlib import suppress
from typing import TYPE_CHECKING

import sqlalchemy as sa

from data.errors import StoreError
from data.home import clear_leftovers, home_folder
from data.store import documents
from data.store.clinic import Clinic
from data.store.database import Database, configured_url
from data.store.grades import Grades
from data.store.jobs import Jobs
from data.store.sessions import Sessions
from data.store.sheets import Sheets
from data.store.sounds import Sounds
from data.store.upgrade import upgrade

if TYPE_CHECKING:
    from data.store.queue import Queue


class Store:
    def __init__(self, url: sa.URL) -> None:
        self.database = database = Database(url)
        upgrade(database)
        database.leave_write_ahead_log()
        with database.reading() as connection:
            is_derived = documents.is_derived(connection)
        if not is_derived:
            with database.writing() as connection:
                documents.derive(connection)
        self.clinic = Clinic(database)
        self.sounds = Sounds(self.clinic)
        self.sessions = Sessions(database, self.sounds)
        self.jobs, self.sheets = Jobs(database), Sheets(database)
        self.grades = Grades(database)
        self._queues: dict[str, Queue] = {}
        # With a full disk it must still open, so that sessions can be exported and deleted.
        with suppress(StoreError):
            self.sessions.finish_deleting()

    def queue(self, name: str) -> "Queue":
        from data.store.queue import Queue

        with _opening:
            if name not in self._queues:
                self._queues[name] = Queue(self.database, name)
            return self._queues[name]


_open: dict[sa.URL, Store] = {}
_opening = threading.Lock()


def open_store() -> Store:
    url = configured_url()
    with _opening:
        if url not in _open:
            _open[url] = Store(url)
            clear_leftovers(home_folder(), "tmp????????/backup.db*", "backups/.partial-*/copy.db*")
        return _open[url]
