"""Join a sheet of ratings and details to the stored sessions: plan it, apply it, undo it."""

import datetime as dt
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import msgspec

from analytics.scales import Scale
from data.errors import EditConflict, InputError
from data.i18n import t, translatable
from data.instruments import Range, check_measure, range_of
from data.ratings import checked_rating, doubt_about
from data.readers.rating_sheets import SheetRow
from data.store.sheets import AppliedSheet
from data.study import as_text, require_same_types
from data.transcript import Session, Variable
from workflows.access import OWNER
from workflows.deidentifying import stand_ins
from workflows.sheet_matching import (
    STUDY_FIELDS,
    Details,
    SessionIndex,
    is_same_person,
    several_fit,
)
from workflows.workspace import Workspace

# A score means nothing without its scale, so the four change together.
_UNRATED: Details = {"score": None, "score_min": None, "score_max": None, "lower_is_better": False}
_NAMES = {
    "counselor": translatable("Counselor"),
    "client": translatable("Client"),
    "date": translatable("Date"),
    "title": translatable("Title"),
    "tags": translatable("Tags"),
}
_PEOPLE = ("counselor", "client")


@dataclass(frozen=True)
class RowChange:
    row: int
    key: str
    # The session's id, or its title if it has one.
    name: str
    before: Details
    after: Details
    # Whether it would replace something that is already stored.
    is_conflict: bool
    doubt: str | None = None

    def __str__(self) -> str:
        parts = [
            (t(_NAMES[x]), _shown(self.before[x]), _shown(self.after[x]))
            for x in _NAMES
            if x in self.after
        ]
        if "score" in self.after:
            parts.insert(0, (t("Client's rating"), _rating(self.before), _rating(self.after)))
        parts += [
            (name, _value(self.before[field].get(name)), _value(value))
            for field in STUDY_FIELDS
            for name, value in self.after.get(field, {}).items()
            if value != self.before[field].get(name)
        ]
        return "; ".join(f"{name}: {old} → {new}" for name, old, new in parts)


@dataclass(frozen=True)
class Plan:
    changes: list[RowChange]
    # The rows that say only what is already stored.
    unchanged: int
    # By row number, why it cannot be used.
    unmatched: dict[int, str]

    def chosen(self, *, overwrite: bool) -> list[RowChange]:
        return [change for change in self.changes if overwrite or not change.is_conflict]


@dataclass(frozen=True)
class Joined:
    updated: int
    # By row number, why it was not used.
    unmatched: dict[int, str]


def join_sheet(
    workspace: Workspace, rows: Sequence[SheetRow], *, overwrite: bool = False
) -> Joined:
    return apply_plan(workspace, plan_sheet(workspace, rows), overwrite=overwrite)


def plan_sheet(workspace: Workspace, rows: Sequence[SheetRow]) -> Plan:
    """Changes nothing."""
    workspace.viewer.require("read")
    index, found, unmatched = SessionIndex(workspace), {}, {}
    for row in rows:
        try:
            found[row.number] = index.session_for(row)
        except InputError as error:
            unmatched[row.number] = str(error)
    claims, changes = Counter(stored["key"] for stored in found.values()), []
    listing = workspace.listing()
    types = {
        name: x for study in listing.study[~listing.invented] for name, x in study.variables.items()
    }
    for row in (row for row in rows if row.number in found):
        try:
            if claims[found[row.number]["key"]] > 1:
                raise several_fit()
            changes.append(_change(workspace, _typed_as(row, types), found[row.number]))
        except InputError as error:
            unmatched[row.number] = str(error)
    real = [change for change in changes if change.after]
    return Plan(real, len(changes) - len(real), dict(sorted(unmatched.items())))


def apply_plan(workspace: Workspace, plan: Plan, *, overwrite: bool) -> Joined:
    """All of it or, if a session has changed since it was planned, none."""
    chosen = plan.chosen(overwrite=overwrite)
    if not {change.key for change in chosen} <= set(workspace.listing().key):
        raise _changed_since()
    workspace.store.sheets.apply(
        {
            x.key: (
                workspace.guarded(partial(_swapped, x.before, x.after)),
                msgspec.json.encode([x.before, x.after]).decode(),
            )
            for x in chosen
        },
        workspace.viewer.name,
    )
    conflicts = {
        x.row: t("It would replace what is stored. {change}", change=x)
        for x in plan.changes
        if x.is_conflict and not overwrite
    }
    return Joined(len(chosen), dict(sorted((plan.unmatched | conflicts).items())))


def last_sheet(workspace: Workspace) -> AppliedSheet | None:
    workspace.viewer.require("read")
    return workspace.store.sheets.last(
        None if workspace.viewer.role == OWNER else workspace.viewer.name
    )


def undo_sheet(workspace: Workspace, sheet: AppliedSheet) -> tuple[int, int]:
    """How many sessions were put back, and how many were left because they have changed since."""
    undone, visible = [], set(workspace.listing().key)

    def undo(key: str, session: Session) -> Session:
        before, after = map(_from_json, json.loads(sheet.records[key]))
        if not _holds(session, after):
            return session
        undone.append(key)
        return replace(session, **before)

    edits = {key: partial(undo, key) for key in sheet.records if key in visible}
    workspace.store.sheets.undo(sheet.number, edits, workspace.viewer.name)
    return len(undone), len(sheet.records) - len(undone)


def _change(workspace: Workspace, row: SheetRow, stored: Details) -> RowChange:
    given = {
        name: value
        for name, value in row.details.items()
        if not (
            name in _PEOPLE
            and stored[name]
            and is_same_person(workspace, name, value, stored[name])
        )
    }
    if stored["deidentified"]:
        # Free text could hold a name.
        given = stand_ins(
            workspace, {name: x for name, x in given.items() if name not in ("title", "tags")}
        )
    if (
        "counselor" in given
        and not workspace.viewer.sees_every_counselor
        and given["counselor"] not in workspace.viewer.counselors
    ):
        raise InputError(
            "The session's counselor must be one of yours: {names}.",
            names=", ".join(workspace.viewer.counselors),
        )
    if "tags" in given:
        given["tags"] = tuple(dict.fromkeys(stored["tags"] + given["tags"]))
    after = {name: given[name] for name in _NAMES if given.get(name, stored[name]) != stored[name]}
    is_conflict = any(stored[name] for name in after if name != "tags")
    old, stated = ({name: x[name] for name in _UNRATED if name in x} for x in (stored, given))
    if row.score_measure and old["score"] not in (None, stored["measures"].get(row.score_measure)):
        # The score is another rating, and the measure keeps this one.
        stated = {}
    is_new_score = stated.get("score", old["score"]) != old["score"]
    new = (_UNRATED if is_new_score else old) | stated
    if new != old:
        checked_rating(new["score"], new["score_min"], new["score_max"])
        after |= new
        is_conflict |= old["score"] is not None and any(old[x] not in (None, new[x]) for x in old)
    for field in STUDY_FIELDS:
        if (merged := stored[field] | given.get(field, {})) != stored[field]:
            after[field] = merged
            is_conflict |= any(merged[name] != x for name, x in stored[field].items())
    for name, value in after.get("measures", {}).items():
        check_measure(name, value, range_of(name, (stored | after)["scales"]))
    return RowChange(
        row.number,
        stored["key"],
        " · ".join(filter(None, (stored["title"] or stored["id"], stored["client"]))),
        {name: stored[name] for name in after},
        after,
        is_conflict,
        doubt_about(new["score"], new["score_min"], new["score_max"]) if new != old else None,
    )


def _typed_as(row: SheetRow, stored: Mapping[str, Variable]) -> SheetRow:
    """A sheet cannot say that its 1 and 2 are text, but the stored sessions can."""
    variables = {
        name: as_text(x) if isinstance(stored.get(name), str) else x
        for name, x in row.details.get("variables", {}).items()
    }
    require_same_types(variables, stored)
    return replace(row, details=row.details | {"variables": variables})


def _value(value: Variable | Range | None) -> str:
    if isinstance(value, Range):
        return str(Scale(value.min, value.max, value.lower_is_better))
    return "–" if value is None else as_text(value)


def _holds(session: Session, details: Details) -> bool:
    return all(getattr(session, name) == value for name, value in details.items())


def _swapped(before: Details, after: Details, session: Session) -> Session:
    if not _holds(session, before):
        raise _changed_since()
    return replace(session, **after)


def _from_json(details: Details) -> Details:
    readers: Details = {
        "date": dt.date.fromisoformat,
        "tags": tuple,
        "scales": partial(msgspec.convert, type=dict[str, Range]),
    }
    return {
        name: readers[name](x) if name in readers and x is not None else x
        for name, x in details.items()
    }


def _shown(value: object) -> str:
    return (", ".join(value) if isinstance(value, tuple) else str(value or "")) or "–"


def _rating(details: Details) -> str:
    scale = Scale(details["score_min"], details["score_max"], details["lower_is_better"])
    return "–" if details["score"] is None else f"{details['score']:g} ({scale})"


def _changed_since() -> EditConflict:
    return EditConflict(
        "Someone has just changed one of these sessions, so nothing was changed. Look at the sheet again."
    )
