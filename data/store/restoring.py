"""Put a backup's contents into the database in use."""

import datetime as dt
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from data.errors import StoreError
from data.home import home_folder
from data.store import documents, schema
from data.store.clinic import REMOVED, RETENTION, read_setting, write_setting
from data.store.copying import copy_tables, copy_to_file, scratch_copy
from data.store.database import Database, file_url
from data.store.documents import next_revision
from data.store.upgrade import upgrade

_REPLACED = (
    schema.sessions,
    schema.transcripts,
    schema.sheet_changes,
    schema.grades,
    schema.settings,
    schema.clock,
)


def restore(backup: Path, database: Database, *, replace: bool) -> list[str]:
    """In one transaction. Gives the ids of the sessions that were left out as damaged.

    What `replace` overwrites is first copied to the backups folder. The audit trail, who may sign
    in and the retention period never go back in time.
    """
    with _opened(backup) as original, scratch_copy(original, home_folder()) as (source, _):
        upgrade(source, keep_copy=False)
        with source.writing() as rows:
            damaged = documents.drop_damaged(rows)
            documents.derive(rows)
        with database.writing() as target, source.reading() as rows:
            revision, retention = next_revision(target), read_setting(target, RETENTION)
            is_in_use = any(
                target.execute(table.select().limit(1)).first()
                for table in (schema.sessions, schema.people)
            )
            if is_in_use and not replace:
                raise StoreError(
                    "This database is not empty. Add --replace to overwrite it; a copy is kept."
                )
            if is_in_use:
                name = f"before-restore-{dt.datetime.now():%Y%m%d-%H%M%S-%f}.db"
                copy_to_file(database, home_folder("backups") / name, check=False)
            for table in reversed(_REPLACED):
                target.execute(table.delete())
            copy_tables(rows, target, _REPLACED)
            _add_people(rows, target)
            _add_to_trail(rows, target)
            if is_in_use:
                write_setting(target, RETENTION, retention)
            # Past both clocks, so that no running dashboard keeps what it has cached.
            revision += next_revision(target)
            for table in (schema.clock, schema.sessions):
                target.execute(sa.update(table).values(revision=revision))
    return damaged


def _add_people(backup: sa.Connection, target: sa.Connection) -> None:
    """Only those of whom this database has never heard."""
    audit, people = schema.audit, schema.people
    known = {
        *target.scalars(sa.select(people.c.email)),
        *target.scalars(sa.select(audit.c.subject).where(audit.c.action == REMOVED)),
    }
    for row in backup.execute(people.select()).mappings().all():
        if row["email"] not in known:
            target.execute(people.insert(), dict(row))


def _add_to_trail(backup: sa.Connection, target: sa.Connection) -> None:
    known = set(target.execute(schema.audit.select()))
    if missing := [
        row._asdict() for row in backup.execute(schema.audit.select()) if row not in known
    ]:
        target.execute(schema.audit.insert(), missing)


@contextmanager
def _opened(backup: Path) -> Iterator[Database]:
    """By its path and not by a URI, which SQLite refuses for a network share."""
    refusal = StoreError(
        "{path} is missing, damaged or not a CounselScope backup. Nothing was changed.", path=backup
    )
    if not backup.is_file():
        raise refusal
    original = Database(file_url(backup))
    try:
        try:
            with original.reading() as connection:
                connection.exec_driver_sql(
                    "SELECT version_num, key FROM alembic_version, transcripts LIMIT 1"
                ).all()
                is_sound = connection.exec_driver_sql("PRAGMA quick_check").scalar() == "ok"
        except StoreError:
            is_sound = False
        if not is_sound:
            raise refusal
        yield original
    finally:
        original.engine.dispose()
