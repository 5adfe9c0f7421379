"""Join a sheet of ratings and details to the stored sessions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from data.errors import AccessDenied, InputError
from data.i18n import t
from data.readers.rating_sheets import SheetRow
from workflows.correcting import with_details
from workflows.workspace import Workspace


@dataclass(frozen=True)
class Joined:
    updated: int
    # By row number, why it was not used.
    unmatched: dict[int, str]


def join_sheet(workspace: Workspace, rows: Sequence[SheetRow]) -> Joined:
    """By id, or else by client and date."""
    workspace.viewer.require("read")
    listing = workspace.listing()
    found = {row.number: _keys_for(row, listing[~listing.is_bundled]) for row in rows}
    claims = Counter(keys[0] for keys in found.values() if len(keys) == 1)
    unmatched = {}
    for row in rows:
        keys = found[row.number]
        if row.fault or not keys:
            unmatched[row.number] = row.fault or t(
                "No stored session has this id, or this client and date."
            )
        elif len(keys) > 1 or claims[keys[0]] > 1:
            unmatched[row.number] = t(
                "Several rows or sessions share this id, or this client and date. Give each its own session id."
            )
        else:
            # A client's name that only served to find the session keeps its stored spelling.
            details = {
                name: value for name, value in row.details.items() if row.id or name != "client"
            }
            try:
                workspace.change(
                    keys[0], partial(with_details, details=details), "changed the details"
                )
            except (InputError, AccessDenied) as error:
                unmatched[row.number] = str(error)
    return Joined(len(rows) - len(unmatched), unmatched)


def _keys_for(row: SheetRow, listing: pd.DataFrame) -> list[str]:
    if row.id:
        # A file that had no id of its own is known by its name.
        for column in (listing.id, listing.title):
            if keys := list(listing.key[column == row.id]):
                return keys
    if "client" not in row.details or "date" not in row.details:
        return []
    that_day = listing[listing.date == pd.Timestamp(row.details["date"])]
    return [
        key
        for key, client in zip(that_day.key, that_day.client, strict=True)
        if (client or "").casefold() == row.details["client"].casefold()
    ]
