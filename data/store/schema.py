"""The tables. Any change needs a migration in `migrations/versions`."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import Column, Table

metadata = sa.MetaData()


class Words(sa.TypeDecorator[str]):
    """PostgreSQL cannot hold a NUL. A transcript keeps its own, escaped in its JSON."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Any) -> str | None:
        return value and value.replace("\0", "\ufffd")


# Everything here but the last three columns is derived from the session's document.
sessions = Table(
    "sessions",
    metadata,
    # Random, so that it can stand in a link or a log.
    Column("key", Words, primary_key=True),
    Column("id", Words, nullable=False, unique=True),
    Column("fingerprint", Words, nullable=False, index=True),
    Column("title", Words),
    Column("language", Words),
    Column("counselor", Words),
    Column("client", Words),
    Column("date", sa.Date),
    Column("score", sa.Double),
    Column("score_min", sa.Double),
    Column("score_max", sa.Double),
    Column("lower_is_better", sa.Boolean, nullable=False),
    Column("tags", sa.JSON, nullable=False),
    Column("invented", sa.Boolean, nullable=False),
    Column("models", sa.JSON, nullable=False),
    Column("turns", sa.Integer, nullable=False),
    Column("goals", sa.Integer, nullable=False),
    Column("track", sa.LargeBinary, nullable=False),
    Column("is_bundled", sa.Boolean, nullable=False),
    Column("added_at", sa.DateTime, nullable=False),
    Column("revision", sa.BigInteger, nullable=False),
)

transcripts = Table(
    "transcripts",
    metadata,
    Column("key", Words, sa.ForeignKey("sessions.key", ondelete="CASCADE"), primary_key=True),
    # The session in the native format.
    Column("document", Words, nullable=False),
    # Its words in folded case, since the databases fold differently.
    Column("search", Words, nullable=False),
)

people = Table(
    "people",
    metadata,
    Column("email", Words, primary_key=True),
    Column("role", Words, nullable=False),
    Column("counselors", sa.JSON, nullable=False),
    Column("until", sa.Date),
)

audit = Table(
    "audit",
    metadata,
    Column("at", sa.DateTime, nullable=False, index=True),
    Column("actor", Words, nullable=False),
    Column("action", Words, nullable=False),
    Column("subject", Words),
)

settings = Table(
    "settings",
    metadata,
    Column("name", Words, primary_key=True),
    Column("value", Words, nullable=False),
)

# One row. Every change to a session raises it first, which also makes writers take turns.
clock = Table("clock", metadata, Column("revision", sa.BigInteger, nullable=False))
