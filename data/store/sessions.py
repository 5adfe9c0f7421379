"""Stored sessions. Nothing here asks who is looking: `workflows.workspace` does."""

import datetime as dt
import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
import pandas as pd
import sqlalchemy as sa

from data.errors import DamagedSession
from data.folding import folded
from data.released import forward_moved_names
from data.standing import Standing
from data.store import documents, grades, schema, twins
from data.store.clinic import now, read_setting, write_audit, write_setting
from data.store.database import Database
from data.store.documents import next_revision
from data.store.sounds import Sounds
from data.study import Study
from data.summary import summary_table, with_people
from data.track import TRACK
from data.transcript import Session

# Runs in the transaction that stores a session, given its key and whether it is new.
Alongside = Callable[[sa.Connection, str, bool], None]
OnDamage = Callable[[DamagedSession], object]

_sessions, _transcripts = schema.sessions, schema.transcripts
# Set with a deletion, and cleared once the files have been rewritten.
_UNSCRUBBED = "unscrubbed"


def as_listing(rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """A summary table, with the store's own columns."""
    listing = summary_table(rows, ("is_bundled", "bundled_for", "added_at", "revision"))
    return listing.astype({"is_bundled": "bool", "added_at": "datetime64[us]"})


class Sessions:
    def __init__(self, database: Database, sounds: Sounds | None = None) -> None:
        self._database, self._sounds = database, sounds
        self._refreshing = threading.Lock()
        self._revision, self._stored = -1, as_listing([])
        self._listing = with_people(self._stored)

    def listing(self) -> pd.DataFrame:
        """Every session without its words, oldest first. Only what has changed is read again."""
        with self._refreshing, self._database.snapshot() as connection:
            revision = connection.execute(sa.select(schema.clock.c.revision)).scalar_one()
            if revision != self._revision:
                rows = connection.execute(
                    _sessions.select().where(_sessions.c.revision > self._revision)
                )
                fresh = as_listing([_listed(row) for row in rows.mappings()])
                present = set(connection.scalars(sa.select(_sessions.c.key))) - set(fresh.key)
                both = pd.concat([self._stored[self._stored.key.isin(present)], fresh])
                self._stored = both.sort_values(["added_at", "key"], ignore_index=True)
                self._revision, self._listing = revision, with_people(self._stored)
            return self._listing

    def read(
        self, keys: Sequence[str], on_damage: OnDamage | None = None
    ) -> Iterator[tuple[str, Session]]:
        """A damaged one is raised or, with `on_damage`, passed to it and skipped."""
        for start in range(0, len(keys), 50):
            wanted = keys[start : start + 50]
            query = sa.select(_transcripts.c.key, _transcripts.c.document).where(
                _transcripts.c.key.in_(wanted)
            )
            with self._database.reading() as connection:
                found = {row.key: row.document for row in connection.execute(query)}
            for key in wanted:
                if session := documents.parsed(found.get(key)):
                    yield key, session
                elif name := self.id_of(key):
                    if on_damage is None:
                        raise damaged(name)
                    on_damage(damaged(name))

    def containing(self, words: str) -> set[str]:
        query = sa.select(_transcripts.c.key).where(
            _transcripts.c.search.contains(folded(words), autoescape=True)
        )
        with self._database.reading() as connection:
            return set(connection.scalars(query))

    def twin_of(self, session: Session) -> str | None:
        """The key under which this same session is already stored."""
        with self._database.reading() as connection:
            return twins.twin_of(connection, session)

    def id_of(self, key: str) -> str | None:
        with self._database.reading() as connection:
            return connection.scalar(sa.select(_sessions.c.id).where(_sessions.c.key == key))

    def names(self, role: str, name: str) -> bool:
        """Whether any session has exactly this counselor, or this client."""
        with self._database.reading() as connection:
            return bool(
                connection.scalar(
                    sa.select(_sessions.c.key).where(_sessions.c[role] == name).limit(1)
                )
            )

    def add(
        self,
        session: Session,
        actor: str,
        *,
        is_bundled: bool = False,
        bundled_for: str | None = None,
        alongside: Alongside | None = None,
    ) -> tuple[str, bool]:
        """Its key, and whether it is new. One transaction."""
        with self._database.writing() as connection:
            revision = next_revision(connection)
            twin = twins.twin_of(connection, session)
            key = twin or secrets.token_hex(8)
            if session.assessment and session.counselor:
                grades.take_in(connection, session.counselor, session.invented, session.assessment)
            if not twin:
                documents.require_stored_types(connection, session)
                name = twins.free_id(connection, session)
                # Where another client's session has its id, that is still what people know it by.
                title = session.title or (session.id if session.id != name else None)
                session = replace(
                    session, id=name, title=None if session.deidentified else title, assessment=None
                )
                row = documents.session_columns(session) | {
                    "key": key,
                    "revision": revision,
                    "is_bundled": is_bundled,
                    "bundled_for": bundled_for,
                    "added_at": now(),
                }
                connection.execute(_sessions.insert(), row)
                connection.execute(
                    _transcripts.insert(), documents.transcript_columns(session) | {"key": key}
                )
                write_audit(connection, actor, "imported", [key])
            if alongside:
                alongside(connection, key, not twin)
        return key, not twin

    def change(
        self, key: str, edit: Callable[[Session], Session], actor: str, action: str
    ) -> Session | None:
        """Apply `edit` to the session as it is now, while nobody else can. None if it is gone."""
        with self._database.writing() as connection:
            return change_in(connection, key, edit, actor, action)

    def delete(self, keys: Sequence[str], actor: str, action: str = "deleted") -> None:
        """With the practices that quote them."""
        listing, doomed = self.listing(), set(keys)
        quoting = [bool(x.practice and x.practice.source in doomed) for x in listing.standing]
        keys = list(dict.fromkeys([*keys, *listing.key[quoting]]))
        with self._database.writing() as connection:
            next_revision(connection)
            counselors = {
                connection.scalar(
                    _sessions.delete().filter_by(key=key).returning(_sessions.c.counselor)
                )
                for key in keys
            }
            grades.drop_with_last_session(connection, filter(None, counselors))
            write_audit(connection, actor, action, keys)
            write_setting(connection, _UNSCRUBBED, "yes")
        if self._sounds:
            self._sounds.remove(keys)
        self.finish_deleting()

    def finish_deleting(self) -> None:
        """Also after a kill between a deletion and its scrubbing."""
        with self._database.reading() as connection:
            if not read_setting(connection, _UNSCRUBBED):
                return
        self._database.scrub()
        with self._database.writing() as connection:
            write_setting(connection, _UNSCRUBBED, None)

    def older_than(self, day: dt.date) -> list[str]:
        """By the session's date, or without one by the day it was added."""
        listing = self.listing()
        is_old = listing.date.fillna(listing.added_at) < pd.Timestamp(day)
        return list(listing.key[is_old & ~listing.is_bundled])


def change_in(
    connection: sa.Connection, key: str, edit: Callable[[Session], Session], actor: str, action: str
) -> Session | None:
    """`Sessions.change`, as a part of a larger transaction."""
    revision = next_revision(connection)
    if (name := connection.scalar(sa.select(_sessions.c.id).where(_sessions.c.key == key))) is None:
        return None
    if (stored := documents.parsed(documents.document_of(connection, key))) is None:
        raise damaged(name)
    documents.rewrite(connection, key, session := edit(stored), revision)
    write_audit(connection, actor, action, [key])
    return session


def damaged(name: str) -> DamagedSession:
    return DamagedSession(
        'The stored session "{name}" is damaged and cannot be read. Delete it, then add it again from its file or a backup.',
        name=name,
    )


def _listed(row: sa.RowMapping) -> dict[str, Any]:
    """A damaged cell leaves its session in the list, where it can be found and deleted."""
    track = row["track"]
    is_whole = isinstance(track, bytes) and len(track) % TRACK.itemsize == 0
    lists: dict[str, Any] = {
        name: row[name] if isinstance(row[name], list) else [] for name in ("tags", "models")
    }
    return {
        **row,
        **lists,
        "track": np.frombuffer(track if is_whole else b"", TRACK),
        "standing": _decoded(row["standing"], Standing),
        "study": _decoded(row["study"], Study),
    }


def _decoded(cell: Any, kind: Any) -> Any:
    try:
        return msgspec.json.decode(cell, type=kind)
    except (msgspec.DecodeError, TypeError):
        return kind()


forward_moved_names(__name__)
