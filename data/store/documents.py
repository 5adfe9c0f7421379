"""A session as the store holds it: one document, and columns that follow from that."""

import json
from contextlib import suppress
from typing import Any

import msgspec
import sqlalchemy as sa

from data import native
from data.errors import InputError, StoreError
from data.folding import folded
from data.moments import BARS
from data.scheme import SCHEME, Outline
from data.standing import Standing
from data.store import schema
from data.store.clinic import read_setting, write_setting
from data.study import Study, require_same_types
from data.summary import summary_of
from data.track import TRACK
from data.transcript import Session

_sessions, _transcripts = schema.sessions, schema.transcripts
_DERIVED_WITH = "derived_with"


class _Derivation(msgspec.Struct):
    scheme: Outline
    track: str


def parsed(document: object) -> Session | None:
    """None if it is damaged."""
    try:
        return native.from_record(json.loads(document)) if isinstance(document, str) else None
    except (ValueError, RecursionError, InputError):
        return None


def document_of(connection: sa.Connection, key: str) -> str | None:
    return connection.scalar(sa.select(_transcripts.c.document).where(_transcripts.c.key == key))


def session_columns(session: Session) -> dict[str, Any]:
    summary = summary_of(session)
    encoded = {name: msgspec.json.encode(summary[name]).decode() for name in ("standing", "study")}
    return summary | encoded | {"track": summary["track"].tobytes()}


def transcript_columns(session: Session) -> dict[str, str]:
    return {"document": native.to_line(session), "search": _searched(session)}


def rewrite(connection: sa.Connection, key: str, session: Session, revision: int) -> None:
    _update(connection, key, session, revision, transcript_columns(session))


def require_stored_types(connection: sa.Connection, session: Session) -> None:
    """A variable has one type among the real sessions, and one among the invented."""
    for name in session.variables:
        holds_it = _sessions.c.study.contains(
            f"{msgspec.json.encode(name).decode()}:", autoescape=True
        )
        query = sa.select(_sessions.c.study).where(
            holds_it, _sessions.c.invented == session.invented
        )
        for stored in connection.scalars(query.limit(3)):
            with suppress(msgspec.DecodeError):
                require_same_types(
                    session.variables, msgspec.json.decode(stored, type=Study).variables
                )


def next_revision(connection: sa.Connection) -> int:
    connection.execute(sa.update(schema.clock).values(revision=schema.clock.c.revision + 1))
    return int(connection.execute(sa.select(schema.clock.c.revision)).scalar_one())


def drop_damaged(connection: sa.Connection) -> list[str]:
    """From a copy, of any version. Gives their ids."""
    rows = connection.execute(sa.select(_sessions.c.key, _sessions.c.id)).all()
    damaged = {key: name for key, name in rows if parsed(document_of(connection, key)) is None}
    for key in damaged:
        connection.execute(_sessions.delete().where(_sessions.c.key == key))
    return list(damaged.values())


def is_derived(connection: sa.Connection) -> bool:
    """Whether the derived columns were made as they would be today."""
    recorded = read_setting(connection, _DERIVED_WITH)
    try:
        then = msgspec.json.decode(recorded or "", type=_Derivation)
    except msgspec.DecodeError:
        return False
    if then.scheme.version > SCHEME.version:
        raise StoreError(
            "This database was made by a newer CounselScope and was left untouched. Upgrade to open it."
        )
    return then == _derivation()


def derive(connection: sa.Connection) -> None:
    """Make every derived column anew. The documents hold codes by name, and stay as they are."""
    revision = next_revision(connection)
    if is_derived(connection):
        return
    for key in connection.scalars(sa.select(_sessions.c.key)).all():
        if session := parsed(document_of(connection, key)):
            _update(connection, key, session, revision, {"search": _searched(session)})
        else:
            connection.execute(_sessions.update().where(_sessions.c.key == key), {"track": b""})
    write_setting(connection, _DERIVED_WITH, msgspec.json.encode(_derivation()).decode())


def _derivation() -> _Derivation:
    return _Derivation(
        SCHEME.outline,
        repr((TRACK.descr, Standing.__struct_fields__, Study.__struct_fields__, BARS)),
    )


def _searched(session: Session) -> str:
    return "\n".join(folded(turn.text) for turn in session.turns)


def _update(
    connection: sa.Connection, key: str, session: Session, revision: int, text: dict[str, str]
) -> None:
    row = session_columns(session) | {"revision": revision}
    # It stays as imported, so that the file is still recognised after a speaker is fixed.
    del row["fingerprint"]
    connection.execute(_sessions.update().where(_sessions.c.key == key), row)
    connection.execute(_transcripts.update().where(_transcripts.c.key == key), text)
