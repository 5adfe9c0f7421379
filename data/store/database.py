"""Connections and transactions, with the databases' failures put in plain words."""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from data.errors import StoreError
from data.home import home_folder

URL_VARIABLE = "COUNSELSCOPE_DATABASE_URL"
WAIT_SECONDS = 30.0
_TABLES_LOCK = 0x436F756E


def configured_url() -> sa.URL:
    given = os.environ.get(URL_VARIABLE)
    if not given:
        return file_url(home_folder() / "counselscope.db")
    try:
        url = sa.make_url(given)
    except (sa.exc.ArgumentError, ValueError):
        url = sa.URL.create("unreadable")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database:
        return url
    raise StoreError(
        "{variable} must look like postgresql://user:password@host/name.", variable=URL_VARIABLE
    )


def file_url(path: Path) -> sa.URL:
    return sa.URL.create("sqlite", database=str(path))


class Database:
    def __init__(self, url: sa.URL, *, one_connection: bool = False) -> None:
        self.is_sqlite = url.get_backend_name() == "sqlite"
        # SQLite's own wait polls, so a thread of this process could starve behind an import.
        self._writers: AbstractContextManager[Any] = (
            threading.Lock() if self.is_sqlite else nullcontext()
        )
        options = (
            {"timeout": WAIT_SECONDS}
            if self.is_sqlite
            else {"connect_timeout": 10, "client_encoding": "utf8"}
        )
        self.engine = sa.create_engine(
            url,
            connect_args=options,
            hide_parameters=True,
            pool_pre_ping=not self.is_sqlite,
            json_deserializer=_json_or_none,
            **({"poolclass": sa.StaticPool} if one_connection else {"max_overflow": 15}),
        )
        if self.is_sqlite:
            sa.event.listen(self.engine, "connect", _prepare_sqlite)
            with explained_failures():
                # SQLite would make it readable by everyone. Never reopened: closing drops its locks.
                if not (path := Path(url.database or "")).exists():
                    path.touch(mode=0o600)

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with explained_failures(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[sa.Connection]:
        """Every query in it sees the database as it was at the first."""
        with self.reading() as connection:
            start = "BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            connection.exec_driver_sql(start)
            yield connection

    @contextmanager
    def writing(self, *, foreign_keys: bool = True) -> Iterator[sa.Connection]:
        """One transaction: all of it is stored, or none."""
        with self._writers, explained_failures(), self.engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql(f"PRAGMA foreign_keys = {int(foreign_keys)}")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.exec_driver_sql(f"SET LOCAL lock_timeout = {int(WAIT_SECONDS * 1000)}")
            yield connection

    def leave_write_ahead_log(self) -> None:
        """It fails on network drives, and keeps deleted text until a checkpoint. Version 1.0 used it."""
        if self.is_sqlite:
            # Another process that has it open prevents this, and the next start tries again.
            with suppress(StoreError), self.reading() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = DELETE")

    def scrub(self) -> None:
        """Leave no deleted row in SQLite's files. PostgreSQL reuses the space in its own time."""
        if not self.is_sqlite:
            return
        try:
            with self._writers, self.reading() as connection:
                connection.exec_driver_sql("VACUUM")
                if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                    raise _in_use()
        except StoreError as error:
            raise StoreError(
                "The sessions are deleted, but traces of them are still in the database's files, because "
                "the disk is full or another program is using them. Once that is put right, run `counselscope purge`."
            ) from error


def lock_tables(connection: sa.Connection) -> None:
    """Until the transaction ends, no other process makes or alters a table."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_TABLES_LOCK})")


# One damaged cell must not stop a query over all the others. It reads as empty.
def _json_or_none(text: str | bytes) -> Any:
    with suppress(ValueError):
        return json.loads(text)


def _text_or_empty(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeError:
        return ""


def _prepare_sqlite(connection: Any, _record: Any) -> None:
    connection.isolation_level, connection.text_factory = None, _text_or_empty
    connection.execute("PRAGMA secure_delete = ON")
    # Otherwise VACUUM copies the text to a temporary file outside the data folder.
    connection.execute("PRAGMA temp_store = MEMORY")


@contextmanager
def explained_failures() -> Iterator[None]:
    """The driver's own message can quote a row, so it is read here and goes no further."""
    try:
        yield
    except (sa.exc.DBAPIError, sa.exc.TimeoutError, OSError) as error:
        cause = str(getattr(error, "orig", error)).lower()
        if any(sign in cause for sign in ("is full", "no space", "disk i/o", "quota", "too large")):
            raise StoreError(
                "The database's disk is full or failing, so nothing was changed. Free some space and try again."
            ) from None
        if any(sign in cause for sign in ("locked", "lock timeout", "deadlock", "queuepool")):
            raise _in_use() from None
        if any(sign in cause for sign in ("not a database", "malformed")):
            raise StoreError(
                "The database file is damaged, or is not CounselScope's. Move it away, then run `counselscope restore` on a backup."
            ) from None
        if isinstance(error, OSError) or any(
            sign in cause
            for sign in ("readonly", "read-only", "unable to open", "permission denied")
        ):
            raise StoreError(
                "The database cannot be opened or written. Check its path and permissions."
            ) from None
        if "connect" in cause or getattr(error, "connection_invalidated", False):
            raise StoreError(
                "The database server cannot be reached, or refused the sign-in. Check that it runs and that {variable} is right, then try again.",
                variable=URL_VARIABLE,
            ) from None
        kind = type(getattr(error, "orig", error)).__name__
        raise StoreError(
            "The database refused this ({kind}), so nothing was changed. Its own log has the details.",
            kind=kind,
        ) from None


def _in_use() -> StoreError:
    return StoreError(
        "Another program has locked the database, so nothing was changed. Close it, or wait, and try again."
    )
