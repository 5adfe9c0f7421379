"""Follow a danger through: check the steps, record what was done, and close it."""

from dataclasses import replace

from analytics import safety
from data.errors import EditConflict, InputError
from data.meeting import Check
from data.transcript import Note, Session
from workflows import edits
from workflows.correcting import written
from workflows.edits import Signature
from workflows.meeting import signature, signed_off, with_entry
from workflows.workspace import Workspace


def is_open(session: Session, danger: safety.Danger) -> bool:
    """Until a supervisor closes it, and again if a new cue of it turns up."""
    is_unread = any(cue.sentence.flag == "open" for cue in danger.cues)
    return is_unread or bool(danger.standing and not session.meeting.closing(danger.name))


def actions_on(session: Session, danger: str) -> list[Note]:
    return [x for x in session.notes if (x.kind, x.about) == ("action", danger)]


def check_step(
    workspace: Workspace, key: str, seen: Session, danger: str, step: str, place: int | None
) -> None:
    """With no `place`, the step was not taken."""
    check = Check(danger, step, **signature(workspace))
    if place is not None:
        turn, index = seen.locate(place)
        check = replace(check, turn=turn, start=seen.turns[turn].sentences[index].start)

    def add(current: Session) -> Session:
        then, now = (x.meeting.check(danger, step) for x in (seen, current))
        if now and now != then and (now.turn, now.start) != (check.turn, check.start):
            raise EditConflict(
                "Someone else has just checked this step, so yours was not saved. Theirs is shown; correct it if you disagree."
            )
        return with_entry(current, "checks", check)

    workspace.change(key, add, "checked a step for safety")


def record_action(workspace: Workspace, key: str, danger: str, text: str, who: str) -> None:
    note = written(workspace, "action", text)
    note = replace(note, about=danger, who=who.strip() or note.by)
    workspace.change(key, lambda x: replace(x, notes=(*x.notes, note)), "recorded an action")


def close(workspace: Workspace, key: str, danger: str) -> None:
    """It says that nothing is left to do here, and not that the client is safe."""
    workspace.viewer.require("supervise")
    signed = Signature.now(workspace.viewer.name)

    def closed(session: Session) -> Session:
        if not actions_on(session, danger):
            raise InputError("Record what was done about it first, even if that is nothing.")
        found = (x for x in safety.dangers(safety.risk_cues(session)) if x.name == danger)
        unread = (cue for x in found for cue in x.cues if cue.sentence.flag == "open")
        for number, index in [session.locate(place) for cue in unread for place in cue.places]:
            turn = edits.with_flag(session.turns[number], index, signed, "acknowledged")
            session = session.with_turn(number, turn)
        return signed_off(workspace, session, "closed", danger)

    workspace.change(key, closed, "closed a risk")


def reopen(workspace: Workspace, key: str, danger: str) -> None:
    workspace.change(key, lambda x: signed_off(workspace, x, "reopened", danger), "reopened a risk")
