"""Put two people's changes to one turn together."""

from dataclasses import fields, replace
from typing import Any

from data.errors import EditConflict
from data.transcript import Sentence, Turn


def merged_turn(seen: Turn, mine: Turn, theirs: Turn) -> Turn:
    """Both people's changes to the turn that was `seen`, unless they changed the same thing."""
    if (
        seen not in (mine, theirs)
        and mine != theirs
        and len(set(map(_shape, (seen, mine, theirs)))) > 1
    ):
        raise _conflict()
    merged: Turn = _merged(seen, mine, theirs)
    return merged


def _shape(turn: Turn) -> tuple[object, ...]:
    return turn.role, turn.text, *((s.start, s.end) for s in turn.sentences)


def _merged(seen: Any, mine: Any, theirs: Any) -> Any:
    if mine in (seen, theirs):
        return theirs
    if theirs == seen:
        return mine
    if isinstance(seen, Turn | Sentence):
        names = [field.name for field in fields(seen)]
        return replace(
            seen,
            **{name: _merged(*(getattr(x, name) for x in (seen, mine, theirs))) for name in names},
        )
    if isinstance(seen, dict):
        each = {
            name: _merged(*(x.get(name) for x in (seen, mine, theirs)))
            for name in seen | mine | theirs
        }
        return {name: annotation for name, annotation in each.items() if annotation}
    if isinstance(seen, tuple) and seen and isinstance(seen[0], Sentence):
        return tuple(map(_merged, seen, mine, theirs))
    raise _conflict()


def _conflict() -> EditConflict:
    return EditConflict(
        "Someone else changed this first, so your change was not saved. Their version is shown; make yours again if it still applies."
    )
