"""Score what was heard against what was said."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from analytics.review import moments_of
from benchmarks.spoken import Said
from data.heard import Word
from data.transcript import Session


@dataclass(frozen=True)
class Scores:
    word_error: float
    right_speaker: float
    # The share of the words that are marked as doubtful, and of the wrong ones.
    doubtful: tuple[float, float]
    unsure_speaker: tuple[float, float]

    def __str__(self) -> str:
        marked = "{:.1%} of all, {:.0%} of the wrong"
        return (
            f"word error {self.word_error:.1%}, right speaker {self.right_speaker:.1%}; doubtful words "
            f"{marked.format(*self.doubtful)}; unsure speakers {marked.format(*self.unsure_speaker)}"
        )


def tokens(text: str) -> list[str]:
    """By Whisper's own normaliser, which drops fillers and unifies numbers and spellings."""
    return _normaliser()(re.sub(r"(?i)\b(mm-hm+|mhm|uh-huh|er|erm)\b", " ", text)).split()


def word_error(truth: Sequence[Said], heard: str) -> float:
    said = tokens(" ".join(x.text for x in truth))
    return Levenshtein.distance(said, tokens(heard)) / len(said) if said else np.nan


def is_right_speaker(truth: Sequence[Said], words: Sequence[Word]) -> np.ndarray[Any, Any]:
    """With the better of the two pairings. Where both speak, either is right."""
    times = np.array([max(x.end_time - 0.15, (x.time + x.end_time) / 2) for x in words])[:, None]
    starts, ends, who = np.array([(x.start, x.end, x.speaker) for x in truth]).T
    away = np.maximum(np.maximum(starts - times, times - ends), 0)
    is_nearest = away == away.min(axis=1, keepdims=True)
    is_same = np.array([x.speaker for x in words])[:, None] == who
    return max(((is_nearest & x).any(axis=1) for x in (is_same, ~is_same)), key=np.sum)


def scores(truth: Sequence[Said], words: Sequence[Word], text: str, bar: float) -> Scores:
    said = _letters(" ".join(line.text for line in truth))
    is_misheard = np.zeros(len(words), bool)
    for edit in Levenshtein.editops([re.sub(r"\W", "", x.text.lower()) for x in words], said):
        if edit.tag != "insert":
            is_misheard[edit.src_pos] = True
    is_misheard &= bool(said)
    is_right = is_right_speaker(truth, words)
    doubtful = np.array([x.confidence < bar for x in words])
    unsure = np.array([x.is_speaker_unsure for x in words])
    return Scores(
        word_error(truth, text),
        is_right.mean(),
        (doubtful.mean(), is_misheard[doubtful].sum() / max(is_misheard.sum(), 1)),
        (unsure.mean(), unsure[~is_right].sum() / max((~is_right).sum(), 1)),
    )


@cache
def _normaliser() -> Any:
    import json

    from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

    from models.converted import source_of

    spellings = source_of("openai/whisper-small") / "normalizer.json"
    return EnglishTextNormalizer(json.loads(spellings.read_bytes()))


def same_labels(true: Session, heard: Session) -> float:
    """Of the true text's words, those that were heard and are in a sentence with the same label."""
    said, made = (
        [(x, s.label) for turn, s in session.sentences() for x in _letters(turn.words_of(s))]
        for session in (true, heard)
    )
    pairs = [
        (said[x.src_start + n][1], made[x.dest_start + n][1])
        for x in Levenshtein.opcodes([x for x, _ in said], [x for x, _ in made])
        if x.tag in ("equal", "replace")
        for n in range(x.src_end - x.src_start)
    ]
    return sum(a == b for a, b in pairs) / len(said)


def same_moments(true: Session, heard: Session) -> tuple[int, int, int]:
    """How many of the true text's overlap one of their kind in the heard text, and each one's count."""
    before, after = (
        [
            (
                x.kind,
                session.turns[session.locate(x.first)[0]].time or 0,
                session.turns[session.locate(x.last)[0]].end_time or 0,
            )
            for x in moments_of(session)
        ]
        for session in (true, heard)
    )
    kept = sum(any(x[0] == y[0] and x[1] < y[2] and y[1] < x[2] for y in after) for x in before)
    return kept, len(before), len(after)


def _letters(text: str) -> list[str]:
    return [re.sub(r"\W", "", word) for word in text.lower().split()]
