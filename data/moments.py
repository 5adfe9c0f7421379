"""The moments that a supervisor raises, as a model suggests them."""

import math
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
# The chance of a single reader's raising it, from which a kind is right seven times in ten.
# Some kinds reach that at none.
BARS = {"rupture": 0.62, "pushing_on": 0.56, "attuned": 0.65, "opened": 0.7}


@dataclass(frozen=True, slots=True)
class Suggestion:
    kind: str
    first_turn: int
    last_turn: int
    # The chance that a reader raises this passage too, on the same side.
    confidence: float

    @property
    def is_likely(self) -> bool:
        """The others are shown only on request."""
        return self.confidence >= BARS.get(self.kind, math.inf)
