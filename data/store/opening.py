"""Open the configured database once for each process."""

import threading

import sqlalchemy as sa

from data.store.clinic import Clinic
from data.store.database import Database, configured_url
from data.store.sessions import Sessions
from data.store.upgrade import upgrade


class Store:
    def __init__(self, url: sa.URL) -> None:
        self.database = Database(url)
        upgrade(self.database)
        self.sessions, self.clinic = Sessions(self.database), Clinic(self.database)


_open: dict[sa.URL, Store] = {}
_opening = threading.Lock()


def open_store() -> Store:
    url = configured_url()
    with _opening:
        if url not in _open:
            _open[url] = Store(url)
        return _open[url]
