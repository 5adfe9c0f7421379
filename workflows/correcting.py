"""Store a person's edits, so that they can be undone and never silently overwrite another's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from data.errors import AccessDenied, EditConflict, InputError
from data.pseudonyms import is_deidentified
from data.ratings import checked_rating, require_usable
from data.transcript import NOTE_NAMES, Note, Session, Turn
from workflows import edits
from workflows.access import OWNER
from workflows.deidentifying import stand_ins
from workflows.edits import Signature
from workflows.labelling import label
from workflows.merging import merged_turn
from workflows.replacing import Placed
from workflows.workspace import Workspace

# Those that the form for a note offers.
NOTE_KINDS = {kind: NOTE_NAMES[kind] for kind in ("note", "instead", "goal")}
# Given a turn, the index of a sentence in it, and who is editing.
Edit = Callable[[Turn, int, Signature], Turn]


@dataclass(frozen=True)
class Change:
    key: str
    turn: int
    before: Turn
    after: Turn


def edit_sentence(workspace: Workspace, key: str, seen: Session, place: int, edit: Edit) -> Change:
    """`seen` is the session as this person had it before them, and `place` a sentence's number in it."""
    return edit_sentences(workspace, key, seen, [place], edit)


def edit_sentences(
    workspace: Workspace, key: str, seen: Session, places: Sequence[int], edit: Edit
) -> Change:
    """Several sentences of one turn, as one change."""
    turn, signed = seen.locate(places[0])[0], Signature.now(workspace.viewer.name)
    after = seen.turns[turn]
    for place in places:
        after = edit(after, seen.locate(place)[1], signed)
    if len({(x.role, x.text, x.timings, len(x.sentences)) for x in (after, seen.turns[turn])}) > 1:
        after = label(seen.with_turn(turn, after)).turns[turn]
    change = Change(key, turn, seen.turns[turn], after)
    _store(workspace, change, "corrected")
    return change


def review_sentences(
    workspace: Workspace, key: str, seen: Session, labels: Mapping[int, str]
) -> None:
    """By sentence number. All of them are stored, or none."""
    after, signed = seen, Signature.now(workspace.viewer.name)
    for place, chosen in labels.items():
        turn, index = seen.locate(place)
        after = after.with_turn(turn, edits.reviewed(after.turns[turn], index, signed, chosen))
    workspace.change(
        key,
        lambda current: current.with_turns(
            map(merged_turn, seen.turns, after.turns, current.turns)
        ),
        "corrected",
    )


def undo(workspace: Workspace, change: Change) -> None:
    _store(
        workspace, replace(change, before=change.after, after=change.before), "undid a correction"
    )


def code_blind(workspace: Workspace, key: str, seen: Session, place: int, chosen: str) -> None:
    """Coders work side by side, so only a change to the sentence itself is a conflict."""
    turn, index = seen.locate(place)

    def add_coding(current: Session) -> Session:
        then, now = seen.turns[turn].sentences[index], current.turns[turn]
        found = [
            i for i, s in enumerate(now.sentences) if (s.start, s.end) == (then.start, then.end)
        ]
        if not found:
            raise EditConflict("Someone has just split or joined this sentence. Label it again.")
        coded = edits.coded(now, found[0], chosen, Signature.now(workspace.viewer.name))
        return current.with_turn(turn, coded)

    workspace.change(key, add_coding, "coded")


def remove_coding(workspace: Workspace, key: str, coder: str | None) -> None:
    """All of one coder's blind labels in a session: one's own, or anyone's for those who may delete."""
    if coder != workspace.viewer.name:
        workspace.viewer.require("delete")
    workspace.change(
        key,
        lambda session: session.with_turns(edits.without_coding(x, coder) for x in session.turns),
        "removed a coding",
    )


def written(workspace: Workspace, kind: str, text: str) -> Note:
    if not text.strip():
        raise InputError("Write something first.")
    signed = Signature.now(workspace.viewer.name)
    return Note(kind, text.strip(), by=signed.by, at=signed.at)


def add_note(
    workspace: Workspace,
    key: str,
    seen: Session,
    kind: str,
    text: str,
    place: int | None = None,
    *,
    measure: str | None = None,
    direction: str | None = None,
) -> None:
    note = replace(written(workspace, kind, text), measure=measure, direction=measure and direction)
    if place is not None:
        turn, index = seen.locate(place)
        note = replace(note, turn=turn, start=seen.turns[turn].sentences[index].start)
    store_note(workspace, key, note)


def store_note(workspace: Workspace, key: str, note: Note) -> None:
    workspace.change(
        key, lambda session: replace(session, notes=(*session.notes, note)), "added a note"
    )


def replace_note(workspace: Workspace, key: str, old: Note, new: Note | None) -> None:
    def swap(session: Session) -> Session:
        if old not in session.notes:
            raise EditConflict("Someone else has just changed or removed this note.")
        return replace(
            session,
            notes=tuple(filter(None, (new if note == old else note for note in session.notes))),
        )

    workspace.change(key, swap, "changed a note" if new else "removed a note")


def may_rewrite(workspace: Workspace, note: Note) -> bool:
    """Under sign-in, nobody changes the words over another's name."""
    return workspace.viewer.role == OWNER or note.by in (None, workspace.viewer.name)


def edit_note(workspace: Workspace, key: str, note: Note, text: str) -> None:
    if not may_rewrite(workspace, note):
        raise AccessDenied("Only its writer can change a note. Add one of your own.")
    new = written(workspace, note.kind, text)
    replace_note(workspace, key, note, replace(note, text=new.text, edited_at=new.at))


def with_details(session: Session, details: dict[str, Any]) -> Session:
    require_usable(*map(details.get, ("score", "score_min", "score_max")))
    session = replace(session, **details)
    checked_rating(session.score, session.score_min, session.score_max)
    return session


def edit_details(workspace: Workspace, key: str, seen: Session, details: dict[str, Any]) -> None:
    changed = {name: value for name, value in details.items() if value != getattr(seen, name)}
    if is_deidentified(seen):
        changed = stand_ins(workspace, changed)

    def update(current: Session) -> Session:
        if any(
            getattr(current, name) not in (getattr(seen, name), value)
            for name, value in changed.items()
        ):
            raise EditConflict(
                "Someone else has just changed these details, so yours were not saved. Open them again to see theirs."
            )
        return with_details(current, changed)

    workspace.change(key, update, "changed the details")


def _store(workspace: Workspace, change: Change, action: str) -> None:
    def merge(current: Session) -> Session:
        merged = merged_turn(change.before, change.after, current.turns[change.turn])
        return _with_places_moved(current, change.turn, merged).with_turn(change.turn, merged)

    workspace.change(change.key, merge, action)


def _with_places_moved(session: Session, number: int, new: Turn) -> Session:
    """Notes and checked steps stay on their sentences when words before them change."""
    if new.text == session.turns[number].text:
        return session

    def moved(entry: Placed) -> Placed:
        if entry.turn != number or entry.start is None:
            return entry
        _, index = session.locate(session.place_at(number, entry.start))
        return replace(entry, start=new.sentences[index].start)

    meeting = replace(session.meeting, checks=tuple(map(moved, session.meeting.checks)))
    return replace(session, notes=tuple(map(moved, session.notes)), meeting=meeting)
