"""Find stored sessions, and take them out."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from data.errors import InputError
from data.i18n import later
from data.taxonomy import RISKS
from data.track import NONE
from data.transcript import Session
from workflows.deidentifying import Findings, deidentified, without_staff_names
from workflows.workspace import Workspace

ORDERS = {
    "added_at": later("Last added"),
    "date": later("Date"),
    "gravity": later("Risk cues"),
    "score": later("Lowest rating"),
    "counselor": later("Counselor"),
    "client": later("Client"),
    "title": later("Title"),
}


def find_sessions(workspace: Workspace, words: str, order: str) -> pd.DataFrame:
    """The listing, with each session's gravest cue and the number that nobody has reviewed."""
    listing = workspace.listing()
    if words := words.strip().casefold():
        details = zip(
            listing.id, listing.title, listing.counselor, listing.client, listing.tags, strict=True
        )
        named = [
            words in " ".join(filter(None, (*fields, *tags))).casefold()
            for *fields, tags in details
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


def keys_of_client(workspace: Workspace, client: str, *, invented: bool = False) -> list[str]:
    """Under their name, or under the pseudonym that de-identification gave them."""
    listing = workspace.listing()
    return list(
        listing.key[
            listing.client.isin([client, workspace.pseudonym("client", client)])
            & (listing.invented == invented)
        ]
    )


def exported(
    workspace: Workspace, keys: Sequence[str], findings: Mapping[str, Findings] | None = None
) -> Iterator[Session]:
    """With `findings`, de-identified: by those that were reviewed, and by a search for the rest."""
    for key, session in workspace.read(keys, "exported"):
        yield (
            session
            if findings is None
            else without_staff_names(workspace, deidentified(workspace, session, findings.get(key)))
        )
