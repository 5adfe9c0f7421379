"""Copy every table between databases of either kind. A backup is such a copy, in a SQLite file."""

import tempfile
from pathlib import Path

import sqlalchemy as sa

from data.errors import StoreError
from data.store.database import Database, file_url


def copy_rows(source: sa.Connection, target: sa.Connection, tables: sa.MetaData) -> None:
    for table in tables.sorted_tables:
        for rows in (
            source.execute(table.select().execution_options(yield_per=100)).mappings().partitions()
        ):
            target.execute(table.insert(), [dict(row) for row in rows])


def copy_to_file(database: Database, path: Path) -> None:
    """The tables are read as they are, so this works before a migration too."""
    if path.exists():
        raise StoreError("{path} already exists. Choose another name.", path=path)
    tables = sa.MetaData()

    @sa.event.listens_for(tables, "column_reflect")
    def make_portable(
        _inspector: object, _table: object, column: dict[str, sa.types.TypeEngine[object]]
    ) -> None:
        column["type"] = column["type"].as_generic()

    try:
        scratch = tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-")
    except OSError as error:
        raise StoreError(
            "Cannot write in {folder}: {cause}.", folder=path.parent, cause=error.strerror
        ) from error
    with scratch as folder:
        copy = Database(file_url(partial := Path(folder, "copy.db")))
        try:
            with database.snapshot() as source, copy.writing() as target:
                tables.reflect(source)
                tables.create_all(target)
                copy_rows(source, target, tables)
        finally:
            copy.engine.dispose()
        partial.replace(path)
