"""Find the stored session that a row of a sheet is about."""

import re
from collections import defaultdict
from typing import Any

import pandas as pd

from data.errors import InputError
from data.folding import folded_code
from data.readers.rating_sheets import SheetRow
from workflows.deidentifying import hidden_id
from workflows.workspace import Workspace

Details = dict[str, Any]
STUDY_FIELDS = ("measures", "scales", "variables")


class SessionIndex:
    """The viewer's sessions, by what a row can know them by."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, listing = workspace, workspace.listing()
        rows = listing[~listing.is_bundled].astype(object)
        self._by: dict[tuple[str, object], list[Details]] = defaultdict(list)
        for stored in rows.where(rows.notna(), None).to_dict("records"):
            stored |= {
                "date": stored["date"] and pd.Timestamp(stored["date"]).date(),
                "tags": tuple(stored["tags"]),
                **{name: getattr(stored["study"], name) for name in STUDY_FIELDS},
            }
            for name in {stored["id"], stored["local_id"]}:
                self._by["id", name].append(stored)
            # A file that had no id of its own is known by its name, with or without its folders.
            for name in {stored["title"], (stored["title"] or "").rpartition("/")[2]}:
                self._by["title", name].append(stored)
            self._by["date", stored["date"]].append(stored)

    def session_for(self, row: SheetRow) -> Details:
        """By id, or else by client and date. Among several, the row's client and counselor decide."""
        if row.fault:
            raise InputError("{cause}", cause=row.fault)
        named = []
        if row.id:
            named = self._by["id", row.id] + self._by["id", hidden_id(self._workspace, row.id)]
            named = named or self._by["title", row.id]
        found = [x for x in named if self._is_theirs(row, x, "client")]
        if not found and {"client", "date"} <= row.details.keys():
            found = [
                x
                for x in self._by["date", row.details["date"]]
                if x["client"] and self._is_theirs(row, x, "client")
            ]
        found = [x for x in found if x["client_is_shared"] or self._is_theirs(row, x, "counselor")]
        # Only an id that is no client's own can say that a session is filed under the wrong name.
        found = found or [
            x for x in named if x["id"] == row.id and not x["local_id"] and not x["id"].isdecimal()
        ]
        if not found and named:
            raise InputError(
                "The session with this id is another client's. If it is misfiled, change that under its Details."
            )
        if not found:
            raise InputError("No stored session has this id, or this client and date.")
        if len(found) > 1:
            raise several_fit()
        return found[0]

    def _is_theirs(self, row: SheetRow, stored: Details, role: str) -> bool:
        given, held = row.details.get(role), stored[role]
        return not given or not held or is_same_person(self._workspace, role, given, held)


def is_same_person(workspace: Workspace, role: str, given: str, held: str) -> bool:
    hidden = (workspace.pseudonym(role, name) for name in (given, folded_code(given)))
    return _unspaced(given) == _unspaced(held) or held in hidden


def _unspaced(code: str) -> str:
    """People type "KP-204" for "KP 204". "1-2" and "12" stay apart."""
    return re.sub(r"(?<=[^\W\d])[-_./](?=\d)", "", folded_code(code))


def several_fit() -> InputError:
    return InputError(
        "Several rows or sessions share this id, or this client and date. Add the client and the counselor, or give each its own session id."
    )
