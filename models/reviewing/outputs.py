"""The names of the reviewer's scores."""

from data.moments import LEARNED_KINDS, SIDES
from data.scheme import CHILDREN, CUES, LAYERS, SKILLS, STEPS, TALK

# Whether a sentence holds any cue, apart from which.
ALARM = "alarm"
REVIEWED_LAYERS = (CUES, CHILDREN, STEPS, SKILLS, TALK)
SENTENCE_OUTPUTS = [
    ALARM,
    *(
        f"{name}/{code}"
        for name in REVIEWED_LAYERS
        for code in LAYERS[name].classes
        if code != LAYERS[name].empty
    ),
]
TURN_OUTPUTS = [*SIDES, *LEARNED_KINDS]


def columns_of(layer: str) -> list[int]:
    return [n for n, name in enumerate(SENTENCE_OUTPUTS) if name.startswith(f"{layer}/")]
