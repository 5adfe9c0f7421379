"""Copy every table between databases of either kind. A backup is such a copy, in a SQLite file."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import sqlalchemy as sa

from data.errors import StoreError
from data.home import PARTIAL, write_privately
from data.store import schema
from data.store.database import Database, explained_failures, file_url
from data.store.documents import drop_damaged

# Work in hand belongs to the running server, and can hold text that was never stored.
JOB_TABLES = (schema.jobs.name, schema.job_steps.name)


def copy_rows(source: sa.Connection, target: sa.Connection, tables: sa.MetaData) -> None:
    copy_tables(source, target, tables.sorted_tables)


def copy_tables(source: sa.Connection, target: sa.Connection, tables: Iterable[sa.Table]) -> None:
    for table in tables:
        if table.name not in JOB_TABLES:
            query = table.select().execution_options(yield_per=100)
            for rows in source.execute(query).mappings().partitions():
                target.execute(table.insert(), [dict(row) for row in rows])


def copy_to_file(database: Database, path: Path, *, check: bool = True) -> list[str]:
    """With `check`, every session is read. Gives the ids of those left out as damaged."""
    if path.exists():
        raise StoreError("{path} already exists. Choose another name.", path=path)
    with scratch_copy(database, path.parent) as (copy, file):
        with copy.writing() as connection:
            damaged = drop_damaged(connection) if check else []
        with explained_failures():
            write_privately(path, file)
    return damaged


@contextmanager
def scratch_copy(database: Database, folder: Path) -> Iterator[tuple[Database, IO[bytes]]]:
    """Its file has no name, so that a kill leaves nothing. Works before a migration too."""
    tables = sa.MetaData()

    @sa.event.listens_for(tables, "column_reflect")
    def make_portable(_inspector: object, _table: object, column: dict[str, Any]) -> None:
        column["type"] = column["type"].as_generic()

    try:
        handle, name = tempfile.mkstemp(dir=folder, prefix=PARTIAL)
    except OSError as error:
        raise StoreError(
            "Cannot write in {folder}: {cause}.", folder=folder, cause=error.strerror
        ) from error
    copy = Database(file_url(Path(name)), one_connection=True)
    try:
        with os.fdopen(handle, "rb") as file:
            with copy.reading() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = MEMORY")
            with suppress(PermissionError):  # Windows keeps the name of an open file.
                os.unlink(name)
            with database.snapshot() as source, copy.writing() as target:
                tables.reflect(source, only=lambda table, _: not table.startswith("huey_"))
                tables.create_all(target)
                copy_rows(source, target, tables)
            yield copy, file
    finally:
        copy.engine.dispose()
        Path(name).unlink(missing_ok=True)
