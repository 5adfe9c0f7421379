"""A session's risk cues, each with what the counselor did about it."""

import re
from dataclasses import dataclass

from data.taxonomy import COUNSELOR, QUESTIONS, RISKS
from data.transcript import Sentence, Session

# The model's topic covers suicide and self-harm. These words cover the other kinds of harm.
_SAFETY_WORDS = re.compile(
    r"\b(?:safe(?:ty)?|unsafe|danger|(?:hurt|harm)\w* (?:you|him|her|them|anyone))\b|安全|危[险險]|[伤傷]害|受[伤傷]",
    re.I,
)
_ASKS = re.compile(r"[?？吗嗎]")


@dataclass(frozen=True)
class Cue:
    # Sentence numbers.
    place: int
    reply: range
    # A later question about safety, or else the one that the client was answering.
    safety_question: int | None
    words: str
    sentence: Sentence


def risk_cues(session: Session) -> list[Cue]:
    """The gravest first, and the dismissed ones last."""
    lines = list(session.sentences())
    by_counselor = [turn.role == COUNSELOR for turn, _ in lines]
    questions = [
        place
        for place, (turn, s) in enumerate(lines)
        if by_counselor[place]
        and (s.label in QUESTIONS or _ASKS.search(turn.words_of(s)))
        and ("suicide" in (s.topics or ()) or _SAFETY_WORDS.search(turn.words_of(s)))
    ]
    cues = []
    for place, (turn, sentence) in enumerate(lines):
        if sentence.flag:
            start = next((i for i in range(place, len(lines)) if by_counselor[i]), len(lines))
            end = next((i for i in range(start, len(lines)) if not by_counselor[i]), len(lines))
            asked = next((i for i in range(place, -1, -1) if by_counselor[i]), -1)
            prompt = next((i for i in questions if i <= asked and all(by_counselor[i:asked])), None)
            question = next((i for i in questions if i > place), prompt)
            cues.append(Cue(place, range(start, end), question, turn.words_of(sentence), sentence))
    return sorted(
        cues,
        key=lambda cue: (cue.sentence.flag == "dismissed", RISKS.index(cue.sentence.risk or "")),
    )
