"""How far the figures move when another transcriber types the same conversations."""

from collections.abc import Callable, Iterator, Sequence

from analytics import measures
from analytics.caseload import Caseload
from data.language import count_han
from data.sentences import split_sentences, unpunctuated, with_sentences
from data.taxonomy import CLIENT, COUNSELOR
from data.transcript import Session, Turn
from models.labeler import Labeler

MEASURES = ("negative_share", "challenging_share", "reflections_per_question")


def with_backchannels(turn: Turn) -> Iterator[Turn]:
    """The counselor's, after each of a client's sentences but the last."""
    spans = split_sentences(turn.text) if turn.role == CLIENT else [(0, len(turn.text))]
    for number, (start, end) in enumerate(spans):
        if number:
            yield Turn(COUNSELOR, "嗯。" if count_han(turn.text) else "Mm-hm.")
        yield Turn(turn.role, turn.text[start:end])


def without_punctuation(turn: Turn) -> Iterator[Turn]:
    yield Turn(turn.role, unpunctuated(turn.text, "" if count_han(turn.text) else " ").lower())


def retyped(session: Session, change: Callable[[Turn], Iterator[Turn]]) -> Session:
    return with_sentences(Session(tuple(x for turn in session.turns for x in change(turn))))


def figures_by_transcriber(
    labeler: Labeler, sessions: Sequence[Session]
) -> dict[str, dict[str, float]]:
    """By measure and change, over all the sessions' acts."""
    changes: dict[str, Callable[[Turn], Iterator[Turn]]] = {
        "as_typed": lambda turn: iter([Turn(turn.role, turn.text)]),
        "backchannels": with_backchannels,
        "unpunctuated": without_punctuation,
    }
    found: dict[str, dict[str, float]] = {name: {} for name in MEASURES}
    for way, change in changes.items():
        caseload = Caseload.of([labeler.label(retyped(x, change)) for x in sessions])
        for name in MEASURES:
            part, whole = measures.parts(caseload, name)
            found[name][way] = float(part.sum() / max(whole.sum(), 1))
    return found
