"""The interviewer of a first depression interview, after D4. It only ever talks to a simulated client."""

from collections.abc import Callable

from analytics import symptoms
from analytics.caseload import Caseload
from analytics.next_move import floors_in, next_move
from data.practice.phrases import phrases
from data.readers.parts import join_pieces
from data.transcript import Session
from models.chat.prompt import ChatModel
from workflows.excerpts import lines_of
from workflows.practice.suggesting import words_for

_MOST_QUOTED = 6


def is_over(session: Session) -> bool:
    return any(turn.text.startswith(phrases(session.language).summary[0]) for turn in session.turns)


def next_words(session: Session, model: Callable[[], ChatModel] | None) -> str:
    """Risk first; then the next topic that has not come up; then the summary."""
    own, move = phrases(session.language), next_move(session)
    covered = symptoms.coverage(Caseload.of([session]).sentences)
    answered = {x.topic for x in covered if x.asked or x.reported or x.denied} - {"suicide"}
    due = own.risk[move.danger[0]] if move.danger else []
    due = [*due, *(words for topic, words in own.interview.items() if topic not in answered)]
    unasked = [x for x in due if not any(x in turn.text for turn in session.turns)]
    if not unasked:
        return _summary(session, covered)
    if unasked[0] not in own.interview.values():
        return unasked[0]
    heard = words_for(session, "restatement", model()) if model else None
    plain = own.acknowledgements[len(floors_in(session)) // 2 % len(own.acknowledgements)]
    return join_pieces([heard or plain, unasked[0]])


def _summary(session: Session, covered: list[symptoms.Coverage]) -> str:
    opening, quote, closing = phrases(session.language).summary
    gravest_first = sorted(covered, key=lambda x: x.topic != "suicide")
    places = list(dict.fromkeys(x.reported[0] for x in gravest_first if x.reported))
    lines = lines_of(session, sorted(places[:_MOST_QUOTED]))
    return join_pieces([opening, *(quote.format(words=x.words) for x in lines), closing])
