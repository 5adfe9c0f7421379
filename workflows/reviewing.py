"""A session's review by turn: what `counselscope review` writes, and the model card measures."""

from typing import Any

from analytics import review, safety
from data.moments import CONCERN, STRENGTH
from data.transcript import Session


def review_record(session: Session) -> dict[str, Any]:
    """Of a labelled session, exactly as its page has it."""
    turn_of = [number for number, turn in enumerate(session.turns) for _ in turn.sentences]
    standing = [cue for cue in safety.risk_cues(session) if cue.sentence.flag != "dismissed"]
    kinds: dict[int, dict[str, None]] = {}
    for cue in (cue for danger in safety.dangers(standing) for cue in danger.cues):
        kinds.setdefault(turn_of[cue.place], {}).update(dict.fromkeys(cue.kinds))
    steps = standing and safety.steps_after(session, min(cue.place for cue in standing))
    return {
        "id": session.id or session.title,
        "moments": [
            {
                "kind": moment.kind,
                "side": STRENGTH if moment.is_strength else CONCERN,
                "first_turn": turn_of[moment.first],
                "last_turn": turn_of[moment.last],
            }
            for moment in review.moments_of(session)
        ],
        "cues": [{"turn": turn, "kinds": list(found)} for turn, found in kinds.items()],
        "steps": [
            {"turn": turn, "step": step}
            for turn, step in dict.fromkeys((turn_of[place], step) for place, step in steps or ())
        ],
    }
