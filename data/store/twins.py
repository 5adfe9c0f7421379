"""Whether a session is already stored, and the id under which a new one goes in."""

import hashlib
from itertools import count
from typing import Any

import sqlalchemy as sa

from data.errors import InputError
from data.folding import folded_code
from data.pseudonyms import is_deidentified
from data.store import schema
from data.store.documents import document_of, parsed
from data.transcript import Session

_LONGEST_ID = 300
_columns = schema.sessions.c
_QUERY = sa.select(*(column for column in _columns if column.name != "track"))


def twin_of(connection: sa.Connection, session: Session) -> str | None:
    """The same words are the same session, unless an id, a client or a date tells them apart."""
    fingerprint = session.fingerprint()
    if len(session.id or "") > _LONGEST_ID:
        raise InputError("Its id is over {limit} characters long. Shorten it.", limit=_LONGEST_ID)
    for row in _with_its_id(connection, session):
        if row.fingerprint == fingerprint:
            return str(row.key)
        # Its speakers may have been put right since it came in.
        if (
            stored := parsed(document_of(connection, row.key))
        ) and stored.fingerprint() == fingerprint:
            return str(row.key)
        raise InputError(
            "A different session is already stored under its id. Give it another id or its own client, or delete that one first."
        )
    if session.id and not session.local_id:
        return None
    for row in connection.execute(_QUERY.where(_columns.fingerprint == fingerprint)).all():
        details = (
            (session.client, row.client),
            (session.date, row.date),
            (session.local_id, row.local_id),
            *([(session.counselor, row.counselor)] if session.client else []),
        )
        is_alike = (row.invented, row.deidentified) == (session.invented, is_deidentified(session))
        if is_alike and not any(a and b and _code(a) != _code(b) for a, b in details):
            return str(row.key)
    return None


def free_id(connection: sa.Connection, session: Session) -> str:
    """Its own if that is free. Else one that is the same on every machine, for one transcript."""
    seed = f"{session.fingerprint()} {session.client} {session.date}"
    made = (hashlib.sha256(f"{seed} {attempt}".encode()).hexdigest()[:10] for attempt in count())
    name = session.id or f"s-{next(made)}"
    while connection.scalar(sa.select(_columns.key).where(_columns.id == name)):
        name = f"s-{next(made)}"
    return name


def _with_its_id(connection: sa.Connection, session: Session) -> list[sa.Row[Any]]:
    local = session.local_id
    if not local:
        return (
            list(connection.execute(_QUERY.where(_columns.id == session.id))) if session.id else []
        )
    # An id other than the table's own was made by a store, and is nobody else's.
    made = session.id if session.id != local else None
    rows = connection.execute(
        _QUERY.where((_columns.local_id == local) | _columns.id.in_([local, made or local]))
    )
    return [row for row in rows if row.id == made or _is_one_client(session, row)]


def _is_one_client(session: Session, row: sa.Row[Any]) -> bool:
    """Two counselors who share a client still number their own sessions."""
    return all(
        _code(getattr(session, x)) == _code(getattr(row, x)) for x in ("client", "counselor")
    )


def _code(detail: object) -> str:
    return folded_code(str(detail or ""))
