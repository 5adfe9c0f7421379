"""From logits to the codes of each layer. Nothing here changes a session."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from data.released import forward_moved_names
from data.scheme import LAYERS, STAGING, Value
from data.taxonomy import LABEL_IDS, ROLES, STAGES, Role
from data.transcript import Prediction, Turn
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


def softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))


def label_probabilities(logits: Floats, roles: Sequence[Role], spec: Encoder) -> Floats:
    bias = np.array([spec.label_bias.get(label, 0) for label in LABEL_IDS], np.float32)
    allowed = outputs.ALLOWED[[ROLES.index(role) for role in roles]]
    return softmax(np.where(allowed, (logits[:, outputs.LABEL] + bias) / spec.temperature, -np.inf))


def read_labels(
    logits: Floats, roles: Sequence[Role], spec: Encoder, model: str
) -> list[Prediction]:
    chances = label_probabilities(logits, roles, spec)
    # The intention or reaction is decided first, by the sum of its labels.
    group_chances = (chances[:, :, None] * outputs.SAME_GROUP).sum(axis=1)
    in_best_group = outputs.SAME_GROUP[group_chances.argmax(axis=1)]
    best = np.where(in_best_group, chances, -1).argmax(axis=1)
    is_best = np.arange(len(LABEL_IDS)) == best[:, None]
    runners_up = np.where(is_best, -1, chances).argmax(axis=1)
    return [
        Prediction(LABEL_IDS[first], round(confidence, 3), model, LABEL_IDS[second])
        for first, confidence, second in zip(
            best.tolist(), chances[is_best].tolist(), runners_up.tolist(), strict=True
        )
    ]


def read_layer(
    name: str, logits: Floats, roles: Sequence[Role], spec: Encoder
) -> list[Value | None]:
    """A value for each row. For a role that the layer is not about, its empty code or None."""
    layer, scores = LAYERS[name], logits[:, outputs.HEADS[name]]
    threshold = spec.threshold(layer.key)
    is_given = scores >= np.log(threshold / (1 - threshold))
    values: list[Any]
    if layer.choice == "yes_no":
        values = is_given[:, 0].tolist()
    elif layer.choice == "many":
        values = [tuple(compress(layer.ids, row)) for row in is_given.tolist()]
    else:
        chances = softmax(scores)[:, -len(layer.ids) :]
        is_found = chances.sum(axis=1) >= threshold
        codes = np.array([*layer.ids, layer.empty], object)
        values = codes[np.where(is_found, chances.argmax(axis=1), -1)].tolist()
    return [
        value if role in layer.roles else layer.empty
        for value, role in zip(values, roles, strict=True)
    ]


def read_turns(
    name: str, logits: Floats, turns: Sequence[Turn], spec: Encoder
) -> Sequence[Value | None]:
    """For a layer whose unit is the turn."""
    sizes = [len(turn.sentences) for turn in turns]
    if name == STAGING:
        return read_stages(logits, sizes)
    return read_layer(name, _turn_means(logits, sizes), [turn.role for turn in turns], spec)


def _turn_means(rows: Floats, sizes: Sequence[int]) -> Floats:
    """Zero for a turn with no sentence."""
    totals = np.zeros((len(sizes), rows.shape[1]), np.float32)
    np.add.at(totals, np.repeat(np.arange(len(sizes)), sizes), rows)
    return np.asarray(totals / np.maximum(sizes, 1)[:, None], np.float32)


def read_stages(logits: Floats, sentences_per_turn: Sequence[int]) -> list[str]:
    """A stage for each turn, smoothed into stretches by the Viterbi algorithm."""
    evidence = np.log(softmax(logits[:, outputs.HEADS[STAGING]]) + 1e-3)
    turns = _turn_means(evidence, sentences_per_turn)
    # In a longer conversation, a stretch has to be longer to count as a stage.
    costs = _STAGE_CHANGE * np.clip(len(turns) / 35, 1, 2.5)
    scores = np.zeros(len(STAGES))
    came_from = []
    for turn in turns:
        options = scores[:, None] - costs
        came_from.append(options.argmax(axis=0))
        scores = options.max(axis=0) + turn
    path = [int(scores.argmax())]
    for step in reversed(came_from[1:]):
        path.append(int(step[path[-1]]))
    return [STAGES[stage] for stage in reversed(path)]


forward_moved_names(__name__)
