"""Released names that the scheme's layers have replaced. Reached only through `data.released`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from data.scheme import CUES, DENIALS, LAYERS, STAGING, SYMPTOMS, Role
from data.transcript import Prediction
from models.decoding import read_labels, read_layer
from models.manifest import Encoder
from models.outputs import HEADS, Floats
from models.training.examples import COLUMNS

RISK_CLASSES = LAYERS[CUES].classes
STAGE, TOPIC, RISK, DENIED = HEADS[STAGING], HEADS[SYMPTOMS], HEADS[CUES], HEADS[DENIALS].start
STAGE_COLUMN, RISK_COLUMN, DENIED_COLUMN, FIRST_TOPIC = (
    COLUMNS[name].start for name in (STAGING, CUES, DENIALS, SYMPTOMS)
)


@dataclass(frozen=True)
class Reading:
    prediction: Prediction
    topics: tuple[str, ...] | None
    risk: str | None
    denied: bool | None


def read_sentences(
    logits: Floats, roles: Sequence[Role], spec: Encoder, model: str
) -> list[Reading]:
    columns: list[Any] = [
        read_layer(name, logits, roles, spec)
        if LAYERS[name].key in spec.heads
        else [None] * len(roles)
        for name in (SYMPTOMS, CUES, DENIALS)
    ]
    return list(map(Reading, read_labels(logits, roles, spec, model), *columns))
