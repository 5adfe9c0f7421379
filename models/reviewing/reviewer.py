"""Read a session again from its sentence vectors: cues in context, steps, skills and moments."""

import json
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from safetensors import safe_open
from scipy.special import expit, log_expit, log_softmax, logit, logsumexp

from data.moments import Suggestion
from data.scheme import CUES, LAYERS, SKILLS
from data.taxonomy import skills_open_to
from data.transcript import Session
from models.decoding import read_labels
from models.manifest import Encoder, Reviewing
from models.outputs import HEADS, Floats
from models.reviewing import network
from models.reviewing.inputs import Inputs, inputs_of
from models.reviewing.outputs import ALARM
from models.reviewing.passages import suggestions

_NEVER = -1e4


@dataclass(frozen=True)
class Reading:
    """All that a model makes of a session. `spec` says how `logits` are read."""

    spec: Encoder
    logits: Floats
    moments: tuple[Suggestion, ...] | None = None
    # By layer, a probability for each sentence.
    confidences: dict[str, Floats] = field(default_factory=dict)


class Reviewer:
    def __init__(self, folder: Path, spec: Reviewing) -> None:
        self._spec = spec
        # By network and member.
        self._weights: dict[str, dict[str, dict[str, Floats]]] = defaultdict(
            lambda: defaultdict(dict)
        )
        with safe_open(folder / spec.file, "numpy") as file:
            self._outputs = {name: json.loads(x) for name, x in file.metadata().items()}
            self._centre, self._projection = map(file.get_tensor, ("centre", "projection"))
            for name in (x for x in file.keys() if "/" in x):  # noqa: SIM118
                part, member, weight = name.split("/")
                self._weights[part][member][weight] = file.get_tensor(name).astype(np.float32)
        self._projection = self._projection.astype(np.float32)

    def members(self, part: str) -> dict[str, dict[str, Floats]]:
        return self._weights[part]

    def inputs(self, session: Session, logits: Floats, vectors: Floats, encoder: Encoder) -> Inputs:
        return inputs_of(session, logits, self.projected(vectors), encoder)

    def projected(self, vectors: Floats) -> Floats:
        return np.asarray((vectors - self._centre) @ self._projection)

    def read(self, session: Session, logits: Floats, vectors: Floats, encoder: Encoder) -> Reading:
        inputs = self.inputs(session, logits, vectors, encoder)
        scores, by_turn = (
            dict(
                zip(
                    self._outputs[part],
                    np.mean([run(x, inputs) for x in self._weights[part].values()], axis=0).T,
                    strict=True,
                )
            )
            for part, run in (
                ("sentences", network.sentence_scores),
                ("turns", network.turn_scores),
            )
        )
        logits = logits.copy()
        # What the encoder's users have taught it stands.
        layers = [x for x in self._spec.layers if x == CUES or LAYERS[x].key not in encoder.heads]
        confidences = {}
        for name in layers:
            own = self._columns(scores, name, logits[:, HEADS[name]])
            if name == CUES:
                own, confidences[CUES] = self._cues(scores[ALARM], own, logits[:, HEADS[CUES]])
            elif name == SKILLS:
                own = _fitting_the_act(own, session, logits, encoder)
            elif name in self._spec.thresholds:
                own -= logit(self._spec.thresholds[name])
            logits[:, HEADS[name]] = own
        spec = replace(
            encoder,
            heads=[*encoder.heads, *(LAYERS[name].key for name in layers)],
            risk_threshold=self._spec.thresholds.get(CUES, encoder.risk_threshold),
        )
        return Reading(spec, logits, suggestions(by_turn, self._spec), confidences)

    def _columns(self, scores: dict[str, Floats], layer: str, encoders: Floats) -> Floats:
        never, share = np.full_like(scores[ALARM], _NEVER), self._spec.encoder_shares.get(layer, 0)
        names = [f"{layer}/{code}" for code in LAYERS[layer].classes]
        own = np.column_stack([scores.get(x, never) for x in names])
        shifts = np.array([self._spec.shifts.get(x, 0) for x in names], np.float32)
        return np.asarray((1 - share) * own + share * encoders + shifts)

    def _cues(self, alarm: Floats, kinds: Floats, first: Floats) -> tuple[Floats, Floats]:
        """Both readings count, since the encoder's head has seen far more cues out of context."""
        share = self._spec.cue_share
        first_alarm = (logsumexp(first[:, 1:], axis=1) - first[:, 0]).clip(-9, 9)
        odds = share * alarm + (1 - share) * first_alarm + self._spec.shifts.get(ALARM, 0)
        which = share * expit(kinds[:, 1:]) + (1 - share) * np.exp(
            log_softmax(first[:, 1:], axis=1)
        )
        given = log_expit(odds)[:, None] + np.log(which / which.sum(axis=1, keepdims=True) + 1e-9)
        return np.column_stack([log_expit(-odds), given]), expit(odds)


def _fitting_the_act(scores: Floats, session: Session, logits: Floats, encoder: Encoder) -> Floats:
    """Only a question is open or closed, and only a reflection simple or complex."""
    lines = list(session.sentences())
    guesses = read_labels(logits, [turn.role for turn, _ in lines], encoder, "")
    possible = [
        skills_open_to(s.label if s.review else guess.label, turn.words_of(s))
        for (turn, s), guess in zip(lines, guesses, strict=True)
    ]
    fits = [[code in codes for code in LAYERS[SKILLS].classes] for codes in possible]
    scores = np.where(fits, scores, _NEVER)
    scores[:, 0] = _NEVER / 2
    return scores
