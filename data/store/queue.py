"""Hand steps of work to workers, through huey. A message holds a job's id and a number, no more."""

import json
import sqlite3
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psycopg
from huey import PostgresHuey, SqliteHuey
from huey.consumer import Worker
from huey.registry import Message
from huey.serializer import Serializer

from data.store.database import Database, lock_tables

_FAILURES = (sqlite3.Error, psycopg.Error)


class _Json(Serializer):
    """Huey's own is pickle, by which whoever can write to the database could run code on a worker."""

    def _serialize(self, data: Message) -> bytes:
        return json.dumps(data).encode()

    def _deserialize(self, data: bytes) -> Message:
        return Message(*json.loads(data))


class Queue:
    """It may lose or repeat a message: `data.store.jobs` holds the truth, and a step is claimed there."""

    def __init__(self, database: Database, name: str) -> None:
        url, options = (
            database.engine.url,
            {"results": False, "serializer": _Json(), "create_tables": False},
        )
        if database.is_sqlite:
            self._huey = SqliteHuey(
                name, filename=f"{url.database}-queue", journal_mode=None, **options
            )
        else:
            address = url.set(drivername="postgresql").render_as_string(hide_password=False)
            self._huey = PostgresHuey(name, dsn=address, connect_timeout=10, **options)
        self._perform: Callable[[str, int], None] = lambda _job, _number: None
        self._task: Any = self._huey.task(name="step")(lambda *step: self._perform(*step))
        with database.writing() as connection:
            lock_tables(connection)
            if database.is_sqlite:
                Path(self._huey.storage.filename).touch(0o600)
            self._huey.storage.initialize_schema()

    def put(self, steps: Iterable[tuple[str, int]], *, is_urgent: bool = False) -> None:
        with suppress(*_FAILURES):
            for step in steps:
                self._task(*step, priority=int(is_urgent))

    def is_empty(self) -> bool:
        with suppress(*_FAILURES):
            return bool(self._huey.pending_count() == 0)
        return False

    def serve(self, perform: Callable[[str, int], None], stop: threading.Event) -> None:
        """Until `stop` is set."""
        self._perform = perform
        worker = Worker(self._huey, stop, default_delay=0.05, max_delay=0.25, backoff=1.2)
        while not stop.is_set():
            worker.loop()
