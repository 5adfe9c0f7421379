"""Find stored sessions, and take them out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from data.errors import InputError
from data.folding import folded
from data.i18n import translatable
from data.released import forward_moved_names
from data.rubric import Assessment
from data.store.sessions import OnDamage
from data.taxonomy import RISKS
from data.track import NONE
from data.transcript import Session
from workflows.deidentifying import (
    Findings,
    deidentified,
    without_staff_names,
)
from workflows.workspace import Workspace

ORDERS = {
    "added_at": translatable("Last added"),
    "date": translatable("Date"),
    "gravity": translatable("Risk cues"),
    "score": translatable("Lowest rating"),
    "counselor": translatable("Counselor"),
    "client": translatable("Client"),
    "title": translatable("Title"),
}


def find_sessions(workspace: Workspace, words: str, order: str) -> pd.DataFrame:
    """The listing, with each session's gravest cue and the number that nobody has reviewed."""
    listing = workspace.listing()
    if words := folded(words):
        details = zip(
            listing.id, listing.title, listing.counselor, listing.client, listing.tags, strict=True
        )
        named = [
            words in folded(" ".join(filter(None, (*fields, *tags)))) for *fields, tags in details
        ]
        listing = listing[
            listing.key.isin(workspace.containing(words)) | pd.Series(named, listing.index, bool)
        ]
    gravest = [
        min(track["risk"][track["risk"] != NONE].tolist(), default=None) for track in listing.track
    ]
    listing = listing.assign(
        gravity=pd.array(gravest, "Int64"),
        gravest_cue=[None if place is None else RISKS[place] for place in gravest],
        open_cues=[
            len(set(track["turn"][track["is_open_flag"]].tolist())) for track in listing.track
        ],
    )
    return listing.sort_values(
        [order, "date"], ascending=[order not in ("added_at", "date"), False]
    )


def key_of(workspace: Workspace, name: str) -> str:
    """From a session's id, the key in its link, or a title that only it has."""
    listing = workspace.listing()
    for column in (listing.id, listing.key, listing.title):
        if len(keys := list(listing.key[column == name])) == 1:
            return str(keys[0])
    raise InputError(
        'No single stored session has the id "{name}". `counselscope export` shows each id.',
        name=name,
    )


def exported(
    workspace: Workspace,
    keys: Sequence[str],
    findings: Mapping[str, Findings] | None = None,
    *,
    find: Callable[[str, Session], Findings] | None = None,
    on_damage: OnDamage | None = None,
) -> Iterator[Session]:
    """De-identified if there is a way to `find` each session's identifiers, or `findings` for some."""
    whole = _wholly_among(workspace.listing(), keys)
    for key, session in workspace.read(keys, "exported", on_damage):
        if find or findings is not None:
            found = find(key, session) if find else (findings or {}).get(key)
            session = without_staff_names(workspace, deidentified(workspace, session, found))
        elif session.counselor and (whose := (session.counselor, session.invented)) in whole:
            whole.remove(whose)
            if grades := workspace.store.grades.of(*whose):
                assessment = Assessment(tuple(grades), workspace.store.grades.own_rubric())
                session = replace(session, assessment=assessment)
        yield session


def _wholly_among(listing: pd.DataFrame, keys: Sequence[str]) -> set[tuple[str, bool]]:
    """A counselor's grades go with an export of all their sessions, on the first of those."""
    is_whole = listing.key.isin(keys).groupby([listing.counselor, listing.invented]).all()
    return set(is_whole.index[is_whole])


forward_moved_names(__name__)
