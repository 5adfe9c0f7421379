"""Prepare and hold a meeting. Each change is made to the session as it is now, so none is lost."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from analytics.agenda import agenda_of
from data.errors import EditConflict, InputError
from data.meeting import PINNED, Decision, Meeting, Signing, SignOff, Span, State, about
from data.moments import SIDE_OF
from data.standing import rating_of
from data.transcript import Note, Session
from workflows.correcting import written
from workflows.edits import Signature
from workflows.workspace import Workspace

LONGEST_PIN = 40


def signature(workspace: Workspace) -> dict[str, Any]:
    return vars(Signature.now(workspace.viewer.name))


def with_entry(session: Session, field: str, entry: object) -> Session:
    entries: Any = {field: (*getattr(session.meeting, field), entry)}
    return replace(session, meeting=replace(session.meeting, **entries))


def signed_off(
    workspace: Workspace, session: Session, kind: Signing, subject: str | None = None
) -> Session:
    return with_entry(session, "sign_offs", SignOff(kind, subject, **signature(workspace)))


def decide(
    workspace: Workspace,
    key: str,
    seen: Session,
    state: State,
    span: Span,
    side: Any,
    kind: str | None = None,
) -> None:
    """Pin a passage, dismiss it, or withdraw the decision on it."""
    is_inside = 0 <= span[0] <= span[1] < len(seen.turns) and seen.places_of(*span)
    if not is_inside or (state == PINNED and span[1] - span[0] >= LONGEST_PIN):
        raise InputError(
            "Choose a passage of 1 to {limit} turns, with its first turn before its last.",
            limit=LONGEST_PIN,
        )
    known = kind if SIDE_OF.get(kind or "") == side else None
    decision = Decision(state, *span, side, known, **signature(workspace))

    def add(current: Session) -> Session:
        then, now = (x.meeting.standing.get(span) for x in (seen, current))
        if now and (now.state, now.side) == (state, side) and known in (None, now.kind):
            return current
        if now not in (then, None):
            raise EditConflict(
                "Someone else has just decided on this passage, so yours was not saved. Theirs is shown; decide again if you disagree."
            )
        return _in_same_order(current, lambda x: with_entry(x, "decisions", decision))

    workspace.change(
        key, add, f"{state} a passage" if state != "withdrawn" else "withdrew a decision"
    )


def move(workspace: Workspace, key: str, span: Span, before: Span) -> None:
    """Put one of the agenda's passages just before another."""

    def reorder(current: Session) -> Session:
        order = [item.span for item in agenda_of(current)]
        if span not in order or before not in order:
            raise EditConflict("Someone else has just changed the agenda. Move it again.")
        order.remove(span)
        order.insert(order.index(before), span)
        return _ordered(current, order)

    workspace.change(key, reorder, "reordered the agenda")


def comment(workspace: Workspace, key: str, span: Span, text: str) -> None:
    note = replace(written(workspace, "comment", text), turn=span[0], start=0, about=about(span))
    workspace.change(key, lambda x: replace(x, notes=(*x.notes, note)), "added a note")


def comments_on(session: Session, span: Span) -> list[Note]:
    return [x for x in session.notes if (x.kind, x.about) == ("comment", about(span))]


def mark_reviewed(workspace: Workspace, key: str, *, is_reviewed: bool = True) -> None:
    workspace.viewer.require("supervise")
    kind: Signing = "reviewed" if is_reviewed else "unreviewed"
    workspace.change(
        key, lambda x: signed_off(workspace, x, kind, rating_of(x)), f"marked as {kind}"
    )


def reveal(workspace: Workspace, key: str, reading: str | None = None) -> None:
    """Go on to the machine's reading, with one's own or without."""
    notes = () if reading is None else (written(workspace, "reading", reading),)
    workspace.change(
        key,
        lambda x: signed_off(workspace, replace(x, notes=x.notes + notes), "revealed"),
        "wrote a reading" if notes else "went on without a reading",
    )


def has_revealed(meeting: Meeting, name: str) -> bool:
    return any((x.kind, x.by) == ("revealed", name) for x in meeting.sign_offs)


def _in_same_order(session: Session, change: Callable[[Session], Session]) -> Session:
    """So that pinning a passage does not move it from under the pointer."""
    return change(_ordered(session, [item.span for item in agenda_of(session)]))


def _ordered(session: Session, order: list[Span]) -> Session:
    return replace(session, meeting=replace(session.meeting, order=tuple(order)))
