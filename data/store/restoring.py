"""Put a backup's contents into the database in use."""

import datetime as dt
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from data.errors import StoreError
from data.home import home_folder
from data.store import schema
from data.store.copying import copy_rows, copy_to_file
from data.store.database import Database, file_url
from data.store.sessions import next_revision
from data.store.upgrade import upgrade


def restore(backup: Path, database: Database, *, replace: bool) -> None:
    """In one transaction. What `replace` overwrites is first copied to the backups folder."""
    with tempfile.TemporaryDirectory(dir=home_folder()) as folder:
        source = Database(file_url(working_copy := Path(folder, "backup.db")))
        try:
            _copy_sound_file(backup, working_copy)
            upgrade(source, keep_copy=False)
            with database.writing() as target, source.reading() as rows:
                revision = next_revision(target)
                if any(
                    target.execute(table.select().limit(1)).first()
                    for table in (schema.sessions, schema.people)
                ):
                    if not replace:
                        raise StoreError(
                            "This database is not empty. Add --replace to overwrite it; a copy is kept."
                        )
                    copy_to_file(
                        database,
                        home_folder("backups")
                        / f"before-restore-{dt.datetime.now():%Y%m%d-%H%M%S-%f}.db",
                    )
                for table in reversed(schema.metadata.sorted_tables):
                    target.execute(table.delete())
                copy_rows(rows, target, schema.metadata)
                # Past both clocks, so that no running dashboard keeps what it has cached.
                revision += next_revision(target)
                for table in (schema.clock, schema.sessions):
                    target.execute(sa.update(table).values(revision=revision))
        finally:
            source.engine.dispose()


def _copy_sound_file(backup: Path, copy: Path) -> None:
    """Through SQLite, so that a live database's write-ahead log comes along."""
    try:
        with closing(sqlite3.connect(f"{backup.resolve().as_uri()}?mode=ro", uri=True)) as original:
            original.execute("SELECT version_num, key FROM alembic_version, transcripts LIMIT 1")
            if original.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise sqlite3.DatabaseError
            with closing(sqlite3.connect(copy)) as target:
                original.backup(target)
    except sqlite3.Error:
        raise StoreError(
            "{path} is missing, damaged or not a CounselScope backup. Nothing was changed.",
            path=backup,
        ) from None
