"""Turn labelled sessions into batches of windows with their targets."""

import hashlib
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from data.floors import backchannels
from data.released import forward_moved_names
from data.scheme import FURTHER_LAYERS
from data.sentences import unpunctuated
from data.taxonomy import LABEL_IDS, ROLES
from data.transcript import Sentence, Session, Turn
from models.outputs import Floats
from models.windows import Ints, Line, Packer, Window, lines_of

UNKNOWN = -1
# The columns of a sentence's targets: its role, one for each layer that has one value, and then
# one for each code of the layers that have several.
ROLE, LABEL = 0, 1
_WIDTHS = {name: 1 for name, x in FURTHER_LAYERS.items() if x.choice != "many"} | {
    name: len(x.ids) for name, x in FURTHER_LAYERS.items() if x.choice == "many"
}
_WIDTH = LABEL + 1 + sum(_WIDTHS.values())
COLUMNS = {
    name: slice(start, start + width)
    for (name, width), start in zip(
        _WIDTHS.items(), accumulate(_WIDTHS.values(), initial=LABEL + 1), strict=False
    )
}

_UNPUNCTUATED_SHARE = 0.1


@dataclass(frozen=True)
class Lesson:
    """One conversation to learn from. What is optional is in all lessons or in none."""

    lines: list[Line]
    targets: Ints
    # A teacher's logits.
    taught: Floats | None = None
    # [sentence, side or kind]: the share of readers who have it in such a moment, or `UNKNOWN`.
    moments: Floats | None = None


@dataclass(frozen=True)
class Batch:
    windows: list[Window]
    targets: Ints
    taught: Floats | None
    moments: Floats | None = None


def lesson_of(session: Session) -> Lesson:
    return Lesson(lines_of(session), targets_of(session))


def unlabelled(lines: list[Line]) -> Lesson:
    targets = np.full((len(lines), _WIDTH), UNKNOWN)
    targets[:, ROLE] = [ROLES.index(role) for role, _ in lines]
    return Lesson(lines, targets)


def digest_of_lessons(lessons: Sequence[Lesson]) -> str:
    digest = hashlib.sha256()
    for lesson in lessons:
        digest.update(repr(lesson.lines).encode() + lesson.targets.tobytes())
    return digest.hexdigest()[:12]


def targets_of(session: Session) -> Ints:
    rows = [_targets(turn, sentence) for turn, sentence in session.sentences()]
    return np.array(rows, dtype=np.int64).reshape(-1, _WIDTH)


def _targets(turn: Turn, sentence: Sentence) -> list[int]:
    row = [ROLES.index(turn.role), LABEL_IDS.index(sentence.label) if sentence.label else UNKNOWN]
    for name, width in _WIDTHS.items():
        layer = FURTHER_LAYERS[name]
        value = (turn if layer.unit == "turn" else sentence).value(name)
        if value is None or turn.role not in layer.roles:
            row += [UNKNOWN] * width
        elif layer.choice == "many":
            row += [int(code in value) for code in layer.ids]
        else:
            row.append(layer.classes.index(value) if layer.choice == "one" else int(value))
    return row


def epochs_of(
    lessons: Sequence[Lesson], packer: Packer, batch_tokens: int, padding: int, seed: int
) -> Iterator[list[list[Batch]]]:
    """Pass after pass, each as steps of batches. Window edges and noise are new on every pass."""
    chance = random.Random(seed)
    tokenised = [packer.tokenise(lesson.lines) for lesson in lessons]
    while True:
        singles = [
            single
            for lesson, tokens in zip(lessons, tokenised, strict=True)
            for single in _one_window_each(lesson, tokens, packer, chance)
        ]
        chance.shuffle(singles)
        steps: list[list[Batch]] = []
        room = 0
        for single in singles:
            if room <= 0:
                steps.append([])
                room = batch_tokens
            steps[-1].append(single)
            room -= _length(single)
        yield [_by_length(step, padding) for step in steps]


def _one_window_each(
    lesson: Lesson, tokens: list[list[int]], packer: Packer, chance: random.Random
) -> Iterator[Batch]:
    if chance.random() < _UNPUNCTUATED_SHARE:
        bare = [(role, unpunctuated(text).lower()) for role, text in lesson.lines]
        tokens = packer.tokenise(bare)
    roles = [role for role, _ in lesson.lines]
    first_window = chance.randint(packer.window // 2, packer.window)
    for window in packer.arrange(roles, tokens, first_window, backchannels(lesson.lines)):
        rows = slice(window.first, window.first + len(window.spans))
        taught, moments = (x if x is None else x[rows] for x in (lesson.taught, lesson.moments))
        if taught is not None or (lesson.targets[rows, LABEL:] != UNKNOWN).any():
            yield Batch([window], lesson.targets[rows], taught, moments)


def _length(batch: Batch) -> int:
    return len(batch.windows[0].ids)


def _by_length(singles: list[Batch], padding: int) -> list[Batch]:
    groups: list[list[Batch]] = []
    for single in sorted(singles, key=_length, reverse=True):
        if not groups or _length(groups[-1][0]) - _length(single) > padding:
            groups.append([])
        groups[-1].append(single)
    return [_joined(group) for group in groups]


def _joined(batches: list[Batch]) -> Batch:
    taught = [batch.taught for batch in batches if batch.taught is not None]
    moments = [batch.moments for batch in batches if batch.moments is not None]
    return Batch(
        [window for batch in batches for window in batch.windows],
        np.concatenate([batch.targets for batch in batches]),
        np.concatenate(taught) if taught else None,
        np.concatenate(moments) if moments else None,
    )


forward_moved_names(__name__)
