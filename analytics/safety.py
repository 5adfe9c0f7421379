"""A session's risk cues, each with what the counselor did about it."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from data.floors import backchannels, floors_of
from data.meeting import Check
from data.scheme import CHILDREN, LAYERS, STEPS
from data.standing import danger_of, is_sure
from data.taxonomy import COUNSELOR, QUESTIONS, RISKS
from data.transcript import Sentence, Session, Turn

CHILD = "child_at_risk"
# For a session that no model has read for steps. Its topic covers suicide and self-harm, and these
# words the other kinds of harm.
_SAFETY_WORDS = re.compile(
    r"\b(?:safe(?:ty)?|unsafe|danger|(?:hurt|harm)\w* (?:you|him|her|them|anyone))\b|安全|危[险險]|[伤傷]害|受[伤傷]",
    re.I,
)
_ASKS = re.compile(r"[?？吗嗎]")
_TO_THE_SELF = ("suicide", "self_harm")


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
    concerns_a_child: bool = False
    # False where the model doubts it, or only the phrase list raised it.
    is_sure: bool = True

    @property
    def place(self) -> int:
        return self.places[0]

    @property
    def kinds(self) -> list[str]:
        return list(dict.fromkeys([self.sentence.risk or "", *[CHILD] * self.concerns_a_child]))


@dataclass(frozen=True)
class Danger:
    """The cues that tell of one kind of harm, in the order in which they were said."""

    cues: list[Cue]

    @property
    def name(self) -> str:
        return danger_of(self.lead.sentence.risk or "")

    @property
    def standing(self) -> list[Cue]:
        return [cue for cue in self.cues if cue.sentence.flag != "dismissed"]

    @property
    def start(self) -> int:
        """The sentence from which its steps are counted."""
        return (self.standing or self.cues)[0].place

    @property
    def lead(self) -> Cue:
        return min(self.cues, key=_urgency)


@dataclass(frozen=True)
class Step:
    """A line of a danger's checklist. Without a `check`, it is only the model's word."""

    name: str
    # The sentence in which it was taken.
    place: int | None
    check: Check | None


def checklist(session: Session, danger: Danger) -> list[Step]:
    found = {
        step: place
        for place, step in reversed(steps_after(session, danger.start) or [])
        if not danger.standing
        or _is_about_the_self(session, place) == (danger.name in _TO_THE_SELF)
    }
    steps = []
    for name in LAYERS[STEPS].ids:
        place = found.get(name)
        if check := session.meeting.check(danger.name, name):
            place = None if check.turn is None else session.place_at(check.turn, check.start)
        steps.append(Step(name, place, check))
    return steps


def _is_about_the_self(session: Session, step: int) -> bool:
    """A question about being hit is no step for a wish to die. The nearest cue tells which it is."""
    sentences = [sentence for _, sentence in session.sentences()]
    cues = {
        place: danger_of(x.risk or "") in _TO_THE_SELF
        for place, x in enumerate(sentences)
        if x.flag in ("open", "acknowledged")
    }
    if "suicide" in (sentences[step].topics or ()) and any(cues.values()):
        return True
    return cues[min(cues, key=lambda place: abs(place - step))]


def dangers(cues: Sequence[Cue]) -> list[Danger]:
    """The sure ones first, and among those the gravest. Deciding on a cue moves none."""
    groups: dict[str, list[Cue]] = {}
    for cue in sorted(cues, key=_urgency):
        groups.setdefault(danger_of(cue.sentence.risk or ""), []).append(cue)
    return [Danger(sorted(group, key=lambda cue: cue.place)) for group in groups.values()]


def prompt_of(session: Session, place: int) -> int:
    """The first sentence of the floor that the one at `place` answers."""
    floors = floors_of(lines := session.lines(), backchannels(lines))
    return bisect_left(floors, floors[place] - 1)


def steps_after(session: Session, place: int) -> list[tuple[int, str]] | None:
    """By sentence number, from the floor that `place` answers. None where no model has looked."""
    lines = list(session.sentences())
    if all(sentence.value(STEPS) is None for _, sentence in lines):
        return None
    start = prompt_of(session, place)
    return [
        (number, step)
        for number, (turn, sentence) in enumerate(lines[start:], start)
        for step in sentence.value(STEPS) or ()
        if turn.role == COUNSELOR
    ]


def risk_cues(session: Session) -> list[Cue]:
    """The sure ones first, the gravest first among those, and the dismissed ones last."""
    lines = list(session.sentences())
    # A backchannel counts with the floor that it interrupts.
    by_counselor = [
        (turn.role == COUNSELOR) != listens
        for (turn, _), listens in zip(lines, backchannels(session.lines()), strict=True)
    ]
    questions = [n for n, line in enumerate(lines) if by_counselor[n] and _asks_about_safety(*line)]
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
                any(lines[i][1].value(CHILDREN) for i in places),
                any(is_sure(lines[i][1]) for i in places),
            )
        )
    return sorted(cues, key=lambda cue: (cue.sentence.flag == "dismissed", _urgency(cue)))


def _asks_about_safety(turn: Turn, sentence: Sentence) -> bool:
    if (steps := sentence.value(STEPS)) is not None:
        return any(step.startswith("asks_") for step in steps)
    words = turn.words_of(sentence)
    return bool(
        (sentence.label in QUESTIONS or _ASKS.search(words))
        and ("suicide" in (sentence.topics or ()) or _SAFETY_WORDS.search(words))
    )


def _urgency(cue: Cue) -> tuple[bool, int]:
    return not cue.is_sure, _gravity(cue.sentence)


def _gravity(sentence: Sentence) -> int:
    return RISKS.index(sentence.risk or "")
