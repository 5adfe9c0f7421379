"""What one reply of a counselor's did, from its labels and those before it."""

from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Literal

from rapidfuzz import fuzz

from analytics.next_move import Floor, Move, floors_in, next_move
from data.scheme import SKILLS, STEPS
from data.taxonomy import CLIENT, COUNSELOR, QUESTIONS, REFLECTIONS
from data.transcript import Sentence, Session

Effect = Literal["understood", "pushed", "heard"]
_UNDERSTANDING = {*REFLECTIONS, "interpretation"}
_LECTURE_SENTENCES, _QUESTIONS_IN_A_ROW, _SAME_FROM = 4, 3, 90


@dataclass(frozen=True)
class Reply:
    turn: int
    said: Floor
    # What fitted before it was made.
    move: Move
    steps: list[str]
    topics: list[str]
    questions: int
    is_open_question: bool
    # It says again what one of the two has said.
    is_repeated: bool
    # In which way it pushed, if it did: "confronts", "advises", "lectures" or "interrogates".
    push: str | None

    @property
    def reflects(self) -> bool:
        return bool(self.said.labels & _UNDERSTANDING) and not self.is_repeated

    @property
    def effect(self) -> Effect:
        return "pushed" if self.push else "understood" if self.reflects else "heard"

    @property
    def leaves_risk(self) -> bool:
        return self.move.danger is not None and self.move.danger[1] == 0 and not self.steps

    @property
    def is_sound(self) -> bool:
        """It shows understanding, opens the talk or attends to safety, and does nothing against those."""
        helps = self.reflects or self.is_open_question or bool(self.steps)
        helps |= bool(self.topics and self.questions)
        return helps and not (self.push or self.leaves_risk or self.is_repeated)


def reply_at(session: Session, turn: int) -> Reply:
    """A turn of the counselor's that follows one of the client's."""
    before = replace(session, turns=session.turns[:turn], meeting=session.meeting.within(turn))
    floors, own = floors_in(before), session.turns[turn]
    said, move = (
        Floor(COUNSELOR, list(own.sentences), list(map(own.words_of, own.sentences))),
        next_move(before),
    )
    asked = [
        s for s in own.sentences if s.label in QUESTIONS or own.words_of(s).endswith(("?", "？"))
    ]
    topics = list(dict.fromkeys(x for s in asked for x in s.topics or ()))
    steps = list(dict.fromkeys(x for s in own.sentences for x in s.value(STEPS) or ()))
    if "suicide" in topics and not steps:
        steps = ["asks_directly"]
    return Reply(
        turn,
        said,
        move,
        steps,
        topics,
        len(asked),
        any(s.value(SKILLS) == "open" for s in asked),
        any(fuzz.ratio(own.text, x.words) >= _SAME_FROM for x in floors[-12:]),
        None if steps else _push(said, floors, move, asked, topics),
    )


def replies_in(session: Session, start: int = 0) -> list[Reply]:
    turns = session.turns
    return [
        reply_at(session, n)
        for n in range(max(start, 1), len(turns))
        if (turns[n - 1].role, turns[n].role) == (CLIENT, COUNSELOR)
        and turns[n].sentences
        and turns[n - 1].sentences
    ]


def _push(
    said: Floor, floors: list[Floor], move: Move, asked: list[Sentence], topics: list[str]
) -> str | None:
    is_invited = move.strategy in ("invite_new_actions", "answer")
    own = [said, *(x for x in reversed(floors) if x.role == COUNSELOR)]
    fact_finding = list(takewhile(lambda x: x.labels == {"inquiring_objective"}, own))
    if "confrontation" in said.labels:
        return "confronts"
    if not is_invited and any(
        s.label == "invite_new_actions" and s not in asked for s in said.sentences
    ):
        return "advises"
    if len(said.sentences) >= _LECTURE_SENTENCES and not said.labels & _UNDERSTANDING:
        return "lectures"
    if len(fact_finding) >= _QUESTIONS_IN_A_ROW and not (topics or move.danger):
        return "interrogates"
    return None
