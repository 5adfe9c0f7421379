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


# Everything here but the last four columns is derived from the session's document.
sessions = Table(
    "sessions",
    metadata,
    # Random, so that it can stand in a link or a log.
    Column("key", Words, primary_key=True),
    Column("id", Words, nullable=False, unique=True),
    Column("local_id", Words, index=True),
    Column("fingerprint", Words, nullable=False, index=True),
    Column("title", Words),
    Column("language", Words),
    Column("counselor", Words),
    Column("client", Words),
    Column("client_is_shared", sa.Boolean, nullable=False, server_default=sa.false()),
    Column("deidentified", sa.Boolean, nullable=False, server_default=sa.false()),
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
    Column("standing", Words),
    Column("study", Words),
    Column("is_bundled", sa.Boolean, nullable=False),
    # Under sign-in, everyone has their own copy of a bundled session.
    Column("bundled_for", Words),
    Column("added_at", sa.DateTime, nullable=False),
    Column("revision", sa.BigInteger, nullable=False),
)

transcripts = Table(
    "transcripts",
    metadata,
    Column("key", Words, sa.ForeignKey("sessions.key", ondelete="CASCADE"), primary_key=True),
    # The session in the native format.
    Column("document", Words, nullable=False),
    # Its words as `data.folding` spells them, since the databases fold differently.
    Column("search", Words, nullable=False),
)

# A grade is a row, in JSON. A later one for the same term and competency stands in its place.
grades = Table(
    "grades",
    metadata,
    Column("counselor", Words, nullable=False, index=True),
    Column("invented", sa.Boolean, nullable=False),
    Column("document", Words, nullable=False),
)

people = Table(
    "people",
    metadata,
    Column("email", Words, primary_key=True),
    Column("role", Words, nullable=False),
    Column("counselors", sa.JSON, nullable=False),
    Column("until", sa.Date),
    # The account with which they first signed in.
    Column("issuer", Words),
    Column("subject", Words),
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

# What each sheet of ratings changed, so that it can be undone.
sheet_changes = Table(
    "sheet_changes",
    metadata,
    Column("sheet", sa.BigInteger, primary_key=True, autoincrement=False),
    Column("key", Words, sa.ForeignKey("sessions.key", ondelete="CASCADE"), primary_key=True),
    Column("actor", Words, nullable=False),
    Column("at", sa.DateTime, nullable=False),
    # In JSON: each changed detail before and after.
    Column("details", Words, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Words, primary_key=True),
    *(
        Column(name, Words, nullable=False)
        for name in ("kind", "owner", "role", "language", "queue")
    ),
    Column("created_at", sa.DateTime, nullable=False),
    # Why its steps are waiting until someone takes it up again.
    Column("stopped_by", Words),
)

job_steps = Table(
    "job_steps",
    metadata,
    Column("job", Words, sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("number", sa.Integer, primary_key=True, autoincrement=False),
    Column("state", Words, nullable=False, index=True),
    # The payload can be a whole session. It goes when the step ends, and so does the name, unless
    # that is needed to say which one failed.
    *(Column(name, Words) for name in ("name", "payload")),
    # As pseudonyms, so that deleting a client finds their steps.
    *(Column(name, Words) for name in ("client", "counselor")),
    # Who is working on it, a count that they raise while they live, and how far they are.
    Column("claim", Words),
    *(Column(name, sa.Integer, nullable=False) for name in ("beats", "attempts")),
    Column("doing", Words),
    Column("share", sa.Double),
    *(Column(name, Words) for name in ("outcome", "message", "session")),
)

# One row. Every change to a session raises it first, which also makes writers take turns.
clock = Table("clock", metadata, Column("revision", sa.BigInteger, nullable=False))
