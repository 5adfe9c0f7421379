"""Sessions without their words, one a row: what the store lists and the analyses read."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import pandas as pd

from data.folding import folded_code
from data.pseudonyms import is_deidentified
from data.ratings import LARGEST_RATING
from data.standing import standing_of
from data.study import Study, study_of
from data.track import track_of
from data.transcript import Session

_RATING = ("score", "score_min", "score_max")
_SWITCHES = ("lower_is_better", "invented", "client_is_shared")
_DETAILS = (
    "id",
    "local_id",
    "title",
    "language",
    "counselor",
    "client",
    "date",
    *_RATING,
    *_SWITCHES,
)
_DERIVED = (
    "fingerprint",
    "deidentified",
    "tags",
    "models",
    "turns",
    "goals",
    "track",
    "standing",
    "study",
)
_NO_STUDY = Study()
_folded = lru_cache(100_000)(folded_code)


def summary_of(session: Session) -> dict[str, Any]:
    return {name: getattr(session, name) for name in _DETAILS} | {
        "fingerprint": session.fingerprint(),
        "deidentified": is_deidentified(session),
        "tags": list(session.tags),
        "models": session.models,
        "turns": len(session.turns),
        "goals": sum(note.kind == "goal" for note in session.notes),
        "track": track_of(session),
        "standing": standing_of(session),
        "study": study_of(session),
    }


def summary_table(rows: Sequence[dict[str, Any]], more: Sequence[str] = ()) -> pd.DataFrame:
    """Each row has a `key`. Missing text is None, and missing numbers and dates are NaN and NaT."""
    table = pd.DataFrame(rows, columns=["key", *_DETAILS, *_DERIVED, *more], dtype=object)
    table = table.where(table.notna(), None).astype(
        dict.fromkeys((*_RATING, "turns", "goals"), "float64")
        | dict.fromkeys((*_SWITCHES, "deidentified"), "bool")
        | {"date": "datetime64[s]"}
    )
    table[list(_RATING)] = table[list(_RATING)].where(table[list(_RATING)].abs() <= LARGEST_RATING)
    studies = pd.Series([x or _NO_STUDY for x in table.study], table.index, object)
    # Random enough, and the same after an export and an import.
    lots = [
        zlib.crc32(str(x or y).encode(errors="replace"))
        for x, y in zip(table.id, table.key, strict=True)
    ]
    return table.assign(study=studies, lot=pd.Series(lots, table.index, "int64"))


def with_people(table: pd.DataFrame) -> pd.DataFrame:
    """Add `person`, a name that is the same for one client's sessions and for nobody else's.

    A client's code is their counselor's own, unless a session says that it is shared. A session
    that names no counselor goes with the only one who has that code.
    """
    names = (table[role].to_numpy(object, na_value=None) for role in ("client", "counselor"))
    rows = list(zip(table.invented.tolist(), *names, strict=True))
    sharing = table[table.client_is_shared & table.client.notna()]
    shared = set(zip(sharing.invented.tolist(), map(_folded, sharing.client), strict=True))
    spellings: dict[tuple[bool, str], str] = {}
    counselors: dict[tuple[bool, str], dict[str, str]] = {}
    named = [row for row in dict.fromkeys(rows) if row[1]]
    for invented, client, counselor in named:
        spellings.setdefault(code := (invented, _folded(client)), client)
        if counselor and code not in shared:
            counselors.setdefault(code, {}).setdefault(_folded(counselor), counselor)
    people = {}
    for invented, client, counselor in named:
        theirs = counselors.get(code := (invented, _folded(client)), {})
        whose = f" ({theirs[_folded(counselor)]})" if counselor and len(theirs) > 1 else ""
        people[invented, client, counselor] = spellings[code] + whose
    is_shared = [
        bool(client) and (invented, _folded(client)) in shared for invented, client, _ in rows
    ]
    return table.assign(
        person=pd.Series([people.get(row) for row in rows], table.index, object),
        client_is_shared=pd.Series(is_shared, table.index, bool),
    )
