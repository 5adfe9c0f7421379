"""Store what a sheet of ratings changes, all of it or none, so that it can be undone."""

import datetime as dt
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import sqlalchemy as sa

from data.store import schema
from data.store.clinic import now
from data.store.database import Database
from data.store.documents import next_revision
from data.store.sessions import change_in
from data.transcript import Session

Edit = Callable[[Session], Session]
_changes = schema.sheet_changes


@dataclass(frozen=True)
class AppliedSheet:
    number: int
    at: dt.datetime
    # By a session's key, the record that `apply` was given.
    records: dict[str, str]


class Sheets:
    def __init__(self, database: Database) -> None:
        self._database = database

    def apply(self, changes: Mapping[str, tuple[Edit, str]], actor: str) -> None:
        """By a session's key: its edit, and a record of that."""
        with self._database.writing() as connection:
            entry = {"sheet": next_revision(connection), "actor": actor, "at": now()}
            for key, (edit, record) in changes.items():
                if change_in(connection, key, edit, actor, "changed the details"):
                    connection.execute(_changes.insert(), entry | {"key": key, "details": record})

    def last(self, actor: str | None) -> AppliedSheet | None:
        """This person's, or with None anyone's."""
        newest = sa.select(sa.func.max(_changes.c.sheet))
        newest = newest.where(_changes.c.actor == actor) if actor else newest
        with self._database.reading() as connection:
            rows = connection.execute(
                _changes.select().where(_changes.c.sheet == connection.scalar(newest))
            ).all()
        return (
            AppliedSheet(rows[0].sheet, rows[0].at, {x.key: x.details for x in rows})
            if rows
            else None
        )

    def undo(self, number: int, edits: Mapping[str, Edit], actor: str) -> None:
        with self._database.writing() as connection:
            for key, edit in edits.items():
                change_in(connection, key, edit, actor, "undid a sheet of ratings")
            connection.execute(_changes.delete().where(_changes.c.sheet == number))
