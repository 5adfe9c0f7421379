"""The moments that a supervisor raises, as a model suggests them."""

from dataclasses import dataclass

CONCERN, STRENGTH = SIDES = ("concern", "strength")
# These two follow from a session's cues and steps, and so from people's corrections of those.
RISK_LEFT_OPEN, RISK_HANDLED = "risk_left_open", "risk_handled"
SIDE_OF = dict.fromkeys(
    (
        RISK_LEFT_OPEN,
        "dropped_disclosure",
        "rupture",
        "pushing_on",
        "early_advice",
        "questions",
        "parroting",
        "open_request",
        "missed_insight",
    ),
    CONCERN,
) | dict.fromkeys(("opened", "attuned", "repaired", RISK_HANDLED), STRENGTH)
LEARNED_KINDS = [kind for kind in SIDE_OF if kind not in (RISK_LEFT_OPEN, RISK_HANDLED)]


@dataclass(frozen=True, slots=True)
class Suggestion:
    kind: str
    first_turn: int
    last_turn: int
    # The chance that a reader raises this passage too, on the same side.
    confidence: float
