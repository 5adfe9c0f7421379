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
    places: list[int]
    reply: range
    # A later question about safety, or else the one that the client was answering.
    safety_question: int | None
    words: str
    # The gravest of them.
    sentence: Sentence

    @property
    def place(self) -> int:
        return self.places[0]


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
    # The flagged sentences of one turn are one disclosure, unless a reviewer treated them apart.
    flagged: dict[tuple[int, str], list[int]] = {}
    for place, (_, sentence) in enumerate(lines):
        if sentence.flag:
            flagged.setdefault((session.locate(place)[0], sentence.flag), []).append(place)
    cues = []
    for places in flagged.values():
        place = places[0]
        start = next((i for i in range(place, len(lines)) if by_counselor[i]), len(lines))
        end = next((i for i in range(start, len(lines)) if not by_counselor[i]), len(lines))
        asked = next((i for i in range(place, -1, -1) if by_counselor[i]), -1)
        prompt = next((i for i in questions if i <= asked and all(by_counselor[i:asked])), None)
        question = next((i for i in questions if i > place), prompt)
        words = " ".join(turn.words_of(s) for turn, s in lines[place : places[-1] + 1])
        cues.append(
            Cue(
                places,
                range(start, end),
                question,
                words,
                min((lines[i][1] for i in places), key=_gravity),
            )
        )
    return sorted(cues, key=lambda cue: (cue.sentence.flag == "dismissed", _gravity(cue.sentence)))


def _gravity(sentence: Sentence) -> int:
    return RISKS.index(sentence.risk or "")
