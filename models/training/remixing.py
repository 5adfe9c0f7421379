"""New conversations made of pieces of the corpus, for a teacher to label.

A teacher knows its own training sentences by heart, so it has little to teach on them.
"""

import random
import re
from collections.abc import Sequence

from data.language import HAN
from data.sentences import split_sentences
from data.taxonomy import ROLES
from models.windows import Line

# Three Chinese characters stand in for a word.
_WORD = re.compile(rf"[{HAN}]{{1,3}}\W*|[^\s{HAN}]+\s*")
_CLAUSE = re.compile(r"[^,，]+[,，]*\s*")
_SPLICED, _REPLACED, _THINNED, _DROPPED = 0.4, 0.15, 0.15, 0.1


def remixed(conversations: Sequence[list[Line]], seed: int) -> list[list[Line]]:
    """One changed copy of each conversation."""
    chance = random.Random(seed)
    split = [
        [(role, text[start:end]) for role, text in lines for start, end in split_sentences(text)]
        for lines in conversations
    ]
    said = {
        speaker: [text for lines in split for role, text in lines if role == speaker]
        for speaker in ROLES
    }
    copies = (
        [
            (role, _changed(text, chance.choice(said[role]), chance))
            for role, text in lines
            if chance.random() >= _DROPPED
        ]
        for lines in split
    )
    return [copy for copy in copies if copy]


def _changed(text: str, other: str, chance: random.Random) -> str:
    words, draw = _WORD.findall(text), chance.random()
    if draw < _SPLICED and len(words) > 2:
        first, second = chance.sample([text, other], 2)
        return _spliced(first, second, chance.uniform(0.2, 0.8))
    if _SPLICED <= draw < _SPLICED + _REPLACED:
        return other
    if draw >= 1 - _THINNED:
        return "".join(word for word in words if chance.random() > 0.2) or text
    return text


def _spliced(first: str, second: str, cut: float) -> str:
    """The start of one and the end of the other, cut at a comma where the first has one."""
    piece = _CLAUSE if len(_CLAUSE.findall(first)) > 1 else _WORD
    start, end = piece.findall(first), piece.findall(second)
    kept = start[: max(1, int(cut * len(start)))] if len(start) > 1 else []
    return "".join(kept + end[int(cut * len(end)) :]) or first
