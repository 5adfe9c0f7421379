"""What is stored besides sessions: people, settings and the audit trail."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import pandas as pd
import sqlalchemy as sa

from data.store import schema
from data.store.database import Database

# The audit trail's word for taking someone off the list.
REMOVED = "removed"
RETENTION = "retention_days"


@dataclass(frozen=True)
class Person:
    email: str
    role: str
    # The names in the Counselor field of the sessions that are theirs, or their supervisees'.
    counselors: tuple[str, ...] = ()
    # The last day on which they may sign in.
    until: dt.date | None = None
    # The identity provider, and their id there, from their first sign-in.
    issuer: str | None = None
    subject: str | None = None


def now() -> dt.datetime:
    """In UTC, with no zone attached, which both databases store alike."""
    return dt.datetime.now(dt.UTC).replace(tzinfo=None)


def write_audit(
    connection: sa.Connection, actor: str, action: str, subjects: Sequence[str | None]
) -> None:
    """A subject is a session's key, a page or a staff member's address, and never a client's words."""
    if subjects:
        rows = [
            {"at": now(), "actor": actor, "action": action, "subject": subject}
            for subject in subjects
        ]
        connection.execute(schema.audit.insert(), rows)


def read_setting(connection: sa.Connection, name: str) -> str | None:
    return connection.scalar(
        sa.select(schema.settings.c.value).where(schema.settings.c.name == name)
    )


def write_setting(connection: sa.Connection, name: str, value: str | None) -> None:
    connection.execute(schema.settings.delete().where(schema.settings.c.name == name))
    if value is not None:
        connection.execute(schema.settings.insert(), {"name": name, "value": value})


class Clinic:
    def __init__(self, database: Database) -> None:
        self._database = database

    def people(self) -> dict[str, Person]:
        with self._database.reading() as connection:
            rows = connection.execute(schema.people.select().order_by(schema.people.c.email))
            return {
                row.email: Person(
                    row.email,
                    row.role,
                    tuple(row.counselors or ()),
                    row.until,
                    row.issuer,
                    row.subject,
                )
                for row in rows
            }

    def set_person(self, email: str, person: Person | None, actor: str) -> None:
        with self._database.writing() as connection:
            connection.execute(schema.people.delete().where(schema.people.c.email == email))
            if person:
                connection.execute(schema.people.insert(), asdict(person))
            write_audit(
                connection, actor, f"gave the role {person.role}" if person else REMOVED, [email]
            )

    def bind(self, email: str, issuer: str, subject: str) -> None:
        """Only if no account has yet been bound to this address."""
        people = schema.people
        unbound = people.update().where((people.c.email == email) & people.c.subject.is_(None))
        with self._database.writing() as connection:
            if connection.execute(unbound, {"issuer": issuer, "subject": subject}).rowcount:
                write_audit(connection, email, "signed in for the first time", [email])

    def setting(self, name: str) -> str | None:
        with self._database.reading() as connection:
            return read_setting(connection, name)

    def set_setting(self, name: str, value: str | None, actor: str) -> None:
        with self._database.writing() as connection:
            write_setting(connection, name, value)
            write_audit(connection, actor, "changed a setting", [name])

    def record(self, actor: str, action: str, subjects: Sequence[str | None]) -> None:
        with self._database.writing() as connection:
            write_audit(connection, actor, action, subjects)

    def trail(self, limit: int | None = None) -> pd.DataFrame:
        """Newest first."""
        with self._database.reading() as connection:
            rows = connection.execute(
                schema.audit.select().order_by(schema.audit.c.at.desc()).limit(limit)
            )
            return pd.DataFrame(rows.all(), columns=schema.audit.c.keys())
