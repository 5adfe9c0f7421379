"""Stored sessions. Nothing here asks who is looking: `workflows.workspace` does."""

import datetime as dt
import hashlib
import json
import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from data import native
from data.errors import InputError
from data.store import schema
from data.store.clinic import now, write_audit
from data.store.database import Database
from data.track import TRACK, track_of
from data.transcript import Session

_DETAILS = ("id", "title", "language", "counselor", "client", "date", "score", "score_min", "score_max", "lower_is_better", "invented")  # fmt: skip
_LONGEST_ID = 300
_sessions, _transcripts = schema.sessions, schema.transcripts


def summary_of(session: Session) -> dict[str, Any]:
    """The columns of the sessions table that follow from the session."""
    return {name: getattr(session, name) for name in _DETAILS} | {
        "fingerprint": session.fingerprint(),
        "tags": list(session.tags),
        "models": session.models,
        "turns": len(session.turns),
        "goals": sum(note.kind == "goal" for note in session.notes),
        "track": track_of(session),
    }


def as_listing(rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """One row a session. Missing text is None, and missing numbers and dates are NaN and NaT."""
    listing = pd.DataFrame(rows, columns=_sessions.c.keys(), dtype=object)
    listing = listing.where(listing.notna(), None)
    kinds = dict.fromkeys(("score", "score_min", "score_max", "turns", "goals"), "float64")
    kinds |= dict.fromkeys(("lower_is_better", "invented", "is_bundled"), "bool")
    return listing.astype(kinds | {"date": "datetime64[s]", "added_at": "datetime64[us]"})


def next_revision(connection: sa.Connection) -> int:
    tick = sa.update(schema.clock).values(revision=schema.clock.c.revision + 1)
    return int(connection.execute(tick.returning(schema.clock.c.revision)).scalar_one())


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._refreshing = threading.Lock()
        self._revision, self._listing = -1, as_listing([])

    def listing(self) -> pd.DataFrame:
        """Every session without its words, oldest first. Only what has changed is read again."""
        with self._refreshing, self._database.snapshot() as connection:
            revision = connection.execute(sa.select(schema.clock.c.revision)).scalar_one()
            if revision != self._revision:
                rows = connection.execute(
                    _sessions.select().where(_sessions.c.revision > self._revision)
                )
                fresh = as_listing(
                    [
                        {**row, "track": np.frombuffer(row["track"], TRACK)}
                        for row in rows.mappings()
                    ]
                )
                present = set(connection.scalars(sa.select(_sessions.c.key))) - set(fresh.key)
                both = pd.concat([self._listing[self._listing.key.isin(present)], fresh])
                self._revision, self._listing = (
                    revision,
                    both.sort_values(["added_at", "key"], ignore_index=True),
                )
            return self._listing

    def read(self, keys: Sequence[str]) -> Iterator[tuple[str, Session]]:
        for start in range(0, len(keys), 50):
            wanted = keys[start : start + 50]
            query = sa.select(_transcripts.c.key, _transcripts.c.document).where(
                _transcripts.c.key.in_(wanted)
            )
            with self._database.reading() as connection:
                found = {row.key: row.document for row in connection.execute(query)}
            yield from (
                (key, native.from_record(json.loads(found[key]))) for key in wanted if key in found
            )

    def containing(self, words: str) -> set[str]:
        query = sa.select(_transcripts.c.key).where(
            _transcripts.c.search.contains(words.casefold(), autoescape=True)
        )
        with self._database.reading() as connection:
            return set(connection.scalars(query))

    def twin_of(self, session: Session) -> str | None:
        """The key under which this same session is already stored."""
        with self._database.reading() as connection:
            return _twin(connection, session)

    def id_of(self, key: str) -> str | None:
        with self._database.reading() as connection:
            return connection.scalar(sa.select(_sessions.c.id).where(_sessions.c.key == key))

    def add(self, session: Session, actor: str, *, is_bundled: bool = False) -> tuple[str, bool]:
        """Its key, and whether it is new. One transaction."""
        with self._database.writing() as connection:
            revision = next_revision(connection)
            if twin := _twin(connection, session):
                return twin, False
            key, session = (
                secrets.token_hex(8),
                replace(session, id=session.id or _free_id(connection, session)),
            )
            row = _row(session) | {
                "key": key,
                "revision": revision,
                "is_bundled": is_bundled,
                "added_at": now(),
            }
            connection.execute(_sessions.insert(), row)
            connection.execute(_transcripts.insert(), _text(session) | {"key": key})
            write_audit(connection, actor, "imported", [key])
        return key, True

    def change(
        self, key: str, edit: Callable[[Session], Session], actor: str, action: str
    ) -> Session | None:
        """Apply `edit` to the session as it is now, while nobody else can. None if it is gone."""
        with self._database.writing() as connection:
            revision = next_revision(connection)
            document = connection.scalar(
                sa.select(_transcripts.c.document).where(_transcripts.c.key == key)
            )
            if document is None:
                return None
            session = edit(native.from_record(json.loads(document)))
            row = _row(session) | {"revision": revision}
            # It stays as imported, so that the file is still recognised after a speaker is fixed.
            del row["fingerprint"]
            connection.execute(_sessions.update().where(_sessions.c.key == key), row)
            connection.execute(
                _transcripts.update().where(_transcripts.c.key == key), _text(session)
            )
            write_audit(connection, actor, action, [key])
        return session

    def delete(self, keys: Sequence[str], actor: str, action: str = "deleted") -> None:
        with self._database.writing() as connection:
            next_revision(connection)
            for key in keys:
                connection.execute(_sessions.delete().where(_sessions.c.key == key))
            write_audit(connection, actor, action, keys)
        self._database.scrub()

    def older_than(self, day: dt.date) -> list[str]:
        """By the session's date, or without one by the day it was added."""
        listing = self.listing()
        is_old = listing.date.fillna(listing.added_at) < pd.Timestamp(day)
        return list(listing.key[is_old & ~listing.is_bundled])


def _row(session: Session) -> dict[str, Any]:
    summary = summary_of(session)
    return summary | {"track": summary["track"].tobytes()}


def _text(session: Session) -> dict[str, str]:
    words = "\n".join(turn.text for turn in session.turns)
    return {"document": native.to_line(session), "search": words.casefold()}


def _twin(connection: sa.Connection, session: Session) -> str | None:
    """The same words are the same session, unless an id, a client or a date tells them apart."""
    fingerprint, columns = session.fingerprint(), _sessions.c
    query = sa.select(
        columns.key, columns.id, columns.fingerprint, columns.client, columns.date, columns.invented
    )
    if session.id:
        if len(session.id) > _LONGEST_ID:
            raise InputError(
                "Its id is over {limit} characters long. Shorten it.", limit=_LONGEST_ID
            )
        if row := connection.execute(query.where(columns.id == session.id)).first():
            document = connection.scalar(
                sa.select(_transcripts.c.document).where(_transcripts.c.key == row.key)
            )
            if (
                row.fingerprint != fingerprint
                and native.from_record(json.loads(str(document))).fingerprint() != fingerprint
            ):
                raise InputError(
                    "A different session is already stored under its id. Give it another id, or delete that one first."
                )
            return str(row.key)
    for row in connection.execute(query.where(columns.fingerprint == fingerprint)):
        details = ((session.client, row.client), (session.date, row.date))
        if (
            not session.id
            and row.invented == session.invented
            and not any(a and b and a != b for a, b in details)
        ):
            return str(row.key)
    return None


def _free_id(connection: sa.Connection, session: Session) -> str:
    """The same on every machine, so that two exports of one transcript are known for one."""
    seed = f"{session.fingerprint()} {session.client} {session.date}"
    ids = (hashlib.sha256(f"{seed} {attempt}".encode()).hexdigest()[:10] for attempt in count())
    return next(
        f"s-{x}"
        for x in ids
        if not connection.scalar(sa.select(_sessions.c.key).where(_sessions.c.id == f"s-{x}"))
    )
