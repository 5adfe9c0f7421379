"""Turn labelled sessions into batches of windows with their targets."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from data.taxonomy import CLIENT, LABEL_IDS, ROLES, STAGES, TOPICS
from data.transcript import Sentence, Session, Turn
from models.outputs import RISK_CLASSES
from models.windows import Ints, Packer, Window

UNKNOWN = -1
# The columns of a sentence's targets. One for each topic follows.
ROLE, LABEL, STAGE, RISK, DENIED, FIRST_TOPIC = range(6)

_UNPUNCTUATED_SHARE = 0.08
_PUNCTUATION = re.compile(r"[.,!?;:…\"“”。，！？；：、]+")


@dataclass(frozen=True)
class Batch:
    windows: list[Window]
    targets: Ints


def targets_of(session: Session) -> Ints:
    rows = [_targets(turn, sentence) for turn, sentence in session.sentences()]
    return np.array(rows, dtype=np.int64).reshape(-1, FIRST_TOPIC + len(TOPICS))


def _targets(turn: Turn, sentence: Sentence) -> list[int]:
    topics = sentence.topics
    return [
        ROLES.index(turn.role),
        LABEL_IDS.index(sentence.label) if sentence.label else UNKNOWN,
        STAGES.index(turn.stage) if turn.stage else UNKNOWN,
        RISK_CLASSES.index(sentence.risk) if sentence.risk and turn.role == CLIENT else UNKNOWN,
        UNKNOWN if sentence.denied is None else int(sentence.denied),
        *(UNKNOWN if topics is None else int(topic in topics) for topic in TOPICS),
    ]


def epoch_of(
    sessions: Sequence[Session], packer: Packer, batch_tokens: int, chance: random.Random
) -> list[list[Batch]]:
    """One pass over the sessions, as steps. Window edges and noise are new on every pass."""
    examples: list[tuple[Window, Ints]] = []
    for session in sessions:
        lines = [(turn.role, turn.words_of(sentence)) for turn, sentence in session.sentences()]
        if chance.random() < _UNPUNCTUATED_SHARE:
            lines = [(role, _PUNCTUATION.sub(" ", text).lower()) for role, text in lines]
        targets = targets_of(session)
        for window in packer.pack(lines, chance.randint(packer.window // 2, packer.window)):
            rows = targets[window.first : window.first + len(window.spans)]
            if (rows[:, LABEL:] != UNKNOWN).any():
                examples.append((window, rows))
    chance.shuffle(examples)
    steps: list[list[tuple[Window, Ints]]] = []
    room = 0
    for example in examples:
        if room <= 0:
            steps.append([])
            room = batch_tokens
        steps[-1].append(example)
        room -= len(example[0].ids)
    return [_by_length(step) for step in steps]


def _by_length(examples: list[tuple[Window, Ints]]) -> list[Batch]:
    """Batch only windows of like length: on a CPU, padding costs as much as text."""
    groups: list[list[tuple[Window, Ints]]] = []
    for example in sorted(examples, key=lambda e: -len(e[0].ids)):
        if not groups or len(groups[-1][0][0].ids) - len(example[0].ids) > 24:
            groups.append([])
        groups[-1].append(example)
    return [Batch([w for w, _ in g], np.concatenate([t for _, t in g])) for g in groups]
