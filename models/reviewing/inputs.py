"""What the reviewer is given of a session."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from data.floors import backchannels, floors_of
from data.scheme import ACTS, CLIENT, CUES, DENIALS, LAYERS, STAGING, SYMPTOMS
from data.transcript import Session
from models.decoding import label_probabilities, softmax
from models.manifest import Encoder
from models.outputs import FIRST_OUTLINE, HEADS, Floats


@dataclass(frozen=True)
class Inputs:
    """Arrays of numpy or of torch. A span is a first sentence and the one after the last."""

    # A row for each sentence. None of these depends on a later floor.
    vectors: Any
    findings: Any
    floor_before: Any
    # A span for each turn, and where in the session it stands.
    turns: Any
    places: Any


def inputs_of(session: Session, logits: Floats, vectors: Floats, spec: Encoder) -> Inputs:
    lines = list(session.sentences())
    is_client = np.array([turn.role == CLIENT for turn, _ in lines])
    labels = label_probabilities(logits, [turn.role for turn, _ in lines], spec)[:, _known(ACTS)]
    cues = softmax(_scores(logits, CUES))[:, 1:] * is_client[:, None]
    alarm = cues.sum(axis=1, keepdims=True)
    findings = np.column_stack(
        [
            labels,
            softmax(_scores(logits, STAGING)),
            expit(_scores(logits, SYMPTOMS)),
            expit(_scores(logits, DENIALS)),
            cues,
            np.log(alarm + 1e-3) / 7 + 1,
            np.maximum.accumulate(cues),
            is_client,
            np.log([s.end - s.start for _, s in lines]) / 4,
        ]
    )
    is_backchannel = np.array(backchannels(said := session.lines()))
    floors = np.array(floors_of(said, is_backchannel.tolist()))
    edges = np.searchsorted(floors, np.column_stack([floors - 1, floors]))
    edges[is_backchannel] = np.column_stack([edges[:, 1], np.arange(len(lines))])[is_backchannel]
    ends = np.cumsum([0, *(len(turn.sentences) for turn in session.turns)])
    along = np.linspace(0, 1, len(session.turns))
    from_end = np.arange(len(along))[::-1]
    places = np.column_stack([along, np.exp(-from_end[::-1] / 6), np.exp(-from_end / 6)])
    return Inputs(
        vectors,
        findings.astype(np.float32),
        edges,
        np.column_stack([ends[:-1], ends[1:]]),
        places.astype(np.float32),
    )


def _known(layer: str) -> list[int]:
    """The first scheme's codes alone, so that a reviewer still fits when the scheme has grown."""
    return [LAYERS[layer].classes.index(code) for code in FIRST_OUTLINE.layers[layer]]


def _scores(logits: Floats, layer: str) -> Floats:
    return logits[:, HEADS[layer]][:, _known(layer)]
