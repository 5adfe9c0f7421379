"""The reviewer's arithmetic, in operators that numpy and torch share: one copy trains and runs."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from models.reviewing.inputs import Inputs

Weights = Mapping[str, Any]
Dropout = Callable[[Any], Any]

# Each round lets a turn see the turns at these distances.
NEIGHBOURS = ((-2, -1, 0, 1, 2), (-3, -1, 0, 1, 3), (-6, -3, 0, 3, 6))


def kept(values: Any) -> Any:
    return values


def sentence_scores(w: Weights, x: Inputs, drop: Dropout = kept) -> Any:
    """From a sentence and what came before it."""
    own = _sentences(w, x, drop)
    before = _means(own, x.floor_before)
    hidden = (own @ w["own"] + drop(before) @ w["before"] + w["hidden_bias"]).clip(min=0)
    direct = drop(x.vectors) @ w["vectors_out"] + x.findings @ w["findings_out"]
    return drop(hidden) @ w["out"] + direct + w["out_bias"]


def turn_scores(w: Weights, x: Inputs, drop: Dropout = kept) -> Any:
    """For each turn and each kind of moment. These also look at later turns."""
    states = _means(_sentences(w, x, drop), x.turns) + x.places @ w["places"]
    whole = states.mean(0) @ w["whole"]
    turns = np.arange(len(states))
    for number, distances in enumerate(NEIGHBOURS):
        near = (turns[:, None] + distances).clip(0, turns[-1])
        mixed = states[near].reshape(len(turns), -1) @ w[f"round_{number}"]
        states = states + drop((mixed + whole + w[f"round_{number}_bias"]).clip(min=0))
    return states @ w["out"] + w["out_bias"]


def _sentences(w: Weights, x: Inputs, drop: Dropout) -> Any:
    mixed = drop(x.vectors) @ w["vectors"] + x.findings @ w["findings"] + w["bias"]
    return drop(mixed.clip(min=0))


def _means(rows: Any, spans: Any) -> Any:
    """Zero for an empty span."""
    totals, start, end = rows.cumsum(0), spans[:, 0], spans[:, 1]
    before, through = (totals[at - 1] * (at > 0)[:, None] for at in (start, end))
    return (through - before) / (end - start).clip(min=1)[:, None]
