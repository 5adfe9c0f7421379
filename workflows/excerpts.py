"""From a figure back to the words: passages and search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from analytics.caseload import Caseload, codes
from analytics.safety import prompt_of
from data.folding import folded
from data.released import forward_moved_names
from data.taxonomy import CLIENT, QUESTIONS, Role
from data.transcript import Sentence, Session
from workflows.workspace import Workspace

_ASKING = (*QUESTIONS, "reasonable_request")


@dataclass(frozen=True)
class Line:
    role: Role
    words: str
    sentence: Sentence
    # From 0.
    turn: int
    time: float | None = None


@dataclass(frozen=True)
class Excerpt:
    # None for a bundled sample that is not stored.
    key: str | None
    session: Session
    first: int
    last: int

    @property
    def lines(self) -> list[Line]:
        return lines_of(self.session, range(self.first, self.last + 1))


def lines_of(session: Session, places: Sequence[int]) -> list[Line]:
    numbered = ((n, turn, s) for n, turn in enumerate(session.turns) for s in turn.sentences)
    sentences = list(islice(numbered, max(places, default=-1) + 1))
    return [
        Line(turn.role, turn.words_of(s), s, number, turn.time)
        for number, turn, s in (sentences[p] for p in places if p < len(sentences))
    ]


def quotation(session: Session, places: Sequence[int]) -> list[Line]:
    """These sentences and, if they answer a question, that question before them."""
    lines = lines_of(session, places)
    if not lines or not (lines[0].role == CLIENT or lines[0].sentence.label == "answer"):
        return lines
    earlier = lines_of(session, range(prompt_of(session, places[0]), places[0]))
    asked = [
        x
        for x in earlier
        if x.role != lines[0].role
        and (x.sentence.label in _ASKING or x.words.endswith(("?", "？")))
    ]
    return asked[-1:] + lines


def excerpts_at(workspace: Workspace, caseload: Caseload, places: pd.DataFrame) -> list[Excerpt]:
    """`places` has the columns session, first and last."""
    keys = caseload.sessions.key.to_numpy()[places.session.to_numpy(int)]
    sessions = dict(workspace.readable(list(dict.fromkeys(keys))))
    rows = zip(keys, places["first"].tolist(), places["last"].tolist(), strict=True)
    return [
        Excerpt(key, sessions[key], first, last) for key, first, last in rows if key in sessions
    ]


def search(
    workspace: Workspace,
    caseload: Caseload,
    words: str,
    labels: Sequence[str],
    *,
    unsure_only: bool,
) -> Iterator[Excerpt]:
    """Sessions are read one by one as results are taken, and only those that can hold one."""
    fits = np.ones(len(caseload.sentences), bool)
    if labels:
        fits &= np.isin(caseload.sentences["label"], codes(labels))
    if unsure_only:
        fits &= caseload.sentences["is_unsure"]
    if caseload.reviewed_only:
        fits &= caseload.sentences["is_reviewed"]
    holding = workspace.containing(words) if words else set(caseload.sessions.key)
    wanted = folded(words)
    for number in np.unique(caseload.session_of[fits])[::-1]:
        key = caseload.sessions.key[number]
        for _, session in workspace.readable([key]) if key in holding else ():
            fitting = fits[caseload.session_of == number]
            for place, ((turn, s), is_fit) in enumerate(
                zip(session.sentences(), fitting, strict=False)
            ):
                # The words begin in this sentence, and may run on into the next.
                onward = folded(turn.text[s.start : s.end + 4 * len(wanted)]) if is_fit else None
                if onward is not None and 0 <= onward.find(wanted) < len(folded(turn.words_of(s))):
                    yield Excerpt(key, session, place, place)


forward_moved_names(__name__)
