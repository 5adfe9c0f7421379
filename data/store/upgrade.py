"""Bring a database to this version's tables, with a copy taken first."""

import datetime as dt
from pathlib import Path

import sqlalchemy as sa

from data.errors import StoreError
from data.home import home_folder
from data.store.copying import copy_to_file
from data.store.database import Database, lock_tables

MIGRATIONS = Path(__file__).with_name("migrations")


def version_of(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(sa.text("SELECT version_num FROM alembic_version"))


def upgrade(database: Database, migrations: Path = MIGRATIONS, *, keep_copy: bool = True) -> None:
    # A migration's file starts with its revision, so the usual start needs no Alembic.
    known = sorted(path.name[:4] for path in migrations.glob("versions/[0-9]*.py"))
    with database.reading() as connection:
        version = version_of(connection)
        if version not in (None, *known):
            raise StoreError(
                "This database was made by a newer CounselScope and was left untouched. Upgrade to open it."
            )
    if version == known[-1]:
        return
    if version and keep_copy:
        copy_to_file(
            database,
            home_folder("backups") / f"before-{known[-1]}-{dt.datetime.now():%Y%m%d-%H%M%S-%f}.db",
            check=False,
        )
    from alembic import command
    from alembic.config import Config

    # With foreign keys on, rebuilding a table in SQLite would delete the rows that point to it.
    with database.writing(foreign_keys=False) as connection:
        lock_tables(connection)
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(migrations).replace("%", "%%"))
        command.upgrade(config, "head")
        if database.is_sqlite and connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise StoreError(
                "The upgrade would have broken the database, and was undone. Please report this."
            )
