"""From logits to labels, stages, topics and risk cues. Nothing here changes a session."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from data.taxonomy import CLIENT, LABEL_IDS, NO_RISK, RISKS, ROLES, STAGES, TOPICS, Role
from data.transcript import Prediction
from models import outputs
from models.manifest import Encoder
from models.outputs import Floats

# What a change of stage costs, in units of one turn's log-probability. [from, to]
_STAGE_CHANGE = np.array(
    [
        [0, 1, 6, 6, 9],
        [12, 0, 2, 2, 2],
        [12, 2, 0, 2, 2],
        [12, 2, 2, 0, 1],
        [12, 5, 5, 5, 0],
    ],
    dtype=np.float32,
)


@dataclass(frozen=True)
class Reading:
    """What the model makes of one sentence. None where it has no head for that."""

    prediction: Prediction
    topics: tuple[str, ...] | None
    risk: str | None
    denied: bool | None


def softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))


def label_probabilities(logits: Floats, roles: Sequence[Role], spec: Encoder) -> Floats:
    bias = np.array([spec.label_bias.get(label, 0) for label in LABEL_IDS], np.float32)
    allowed = outputs.ALLOWED[[ROLES.index(role) for role in roles]]
    return softmax(np.where(allowed, (logits[:, outputs.LABEL] + bias) / spec.temperature, -np.inf))


def read_sentences(
    logits: Floats, roles: Sequence[Role], spec: Encoder, model: str
) -> list[Reading]:
    chances = label_probabilities(logits, roles, spec)
    # The intention or reaction is decided first, by the sum of its labels.
    group_chances = (chances[:, :, None] * outputs.SAME_GROUP).sum(axis=1)
    in_best_group = outputs.SAME_GROUP[group_chances.argmax(axis=1)]
    best = np.where(in_best_group, chances, -1).argmax(axis=1)
    has_topic = logits[:, outputs.TOPIC] >= np.log(
        spec.topic_threshold / (1 - spec.topic_threshold)
    )
    risks = softmax(logits[:, outputs.RISK])[:, 1:]
    readings = []
    for row, role in enumerate(roles):
        runner_up = next(i for i in np.argsort(-chances[row]) if i != best[row])
        confidence = round(float(chances[row, best[row]]), 3)
        is_cue = role == CLIENT and risks[row].sum() >= spec.risk_threshold
        readings.append(
            Reading(
                Prediction(LABEL_IDS[best[row]], confidence, model, LABEL_IDS[runner_up]),
                tuple(TOPICS[i] for i in np.flatnonzero(has_topic[row]))
                if "topics" in spec.heads
                else None,
                (RISKS[risks[row].argmax()] if is_cue else NO_RISK)
                if "risk" in spec.heads
                else None,
                bool(logits[row, outputs.DENIED] > 0)
                if role == CLIENT and "denied" in spec.heads
                else None,
            )
        )
    return readings


def read_stages(logits: Floats, sentences_per_turn: Sequence[int]) -> list[str]:
    """A stage for each turn, smoothed into stretches by the Viterbi algorithm."""
    evidence = np.log(softmax(logits[:, outputs.STAGE]) + 1e-3)
    turns = np.split(evidence, np.cumsum(sentences_per_turn)[:-1])
    # In a longer conversation, a stretch has to be longer to count as a stage.
    costs = _STAGE_CHANGE * np.clip(len(turns) / 35, 1, 2.5)
    scores = np.zeros(len(STAGES))
    came_from = []
    for turn in turns:
        options = scores[:, None] - costs
        came_from.append(options.argmax(axis=0))
        scores = options.max(axis=0) + (turn.mean(axis=0) if len(turn) else 0)
    path = [int(scores.argmax())]
    for step in reversed(came_from[1:]):
        path.append(int(step[path[-1]]))
    return [STAGES[stage] for stage in reversed(path)]
