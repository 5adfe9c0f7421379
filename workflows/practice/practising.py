"""A practice is a stored session that grows a turn at a time, so that nothing typed is lost."""

import datetime as dt
import secrets
from dataclasses import replace

import pandas as pd

from data.errors import EditConflict, InputError
from data.i18n import t
from data.native import clean_text
from data.practice.scenario import scenarios
from data.sentences import with_sentences
from data.taxonomy import CLIENT, COUNSELOR, ROLES, Role
from data.transcript import Practice, PracticeKind, Session, Turn
from workflows.labelling import label
from workflows.practice.suggesting import up_to_the_client
from workflows.workspace import Workspace

LONGEST_REPLY, MOST_TURNS = 1500, 120
_TURNS_BEFORE_A_MOMENT = 9


def opening_of(name: str, language: str, kind: PracticeKind = "own") -> Session:
    script = scenarios()[name].script(language)
    turns = tuple(Turn(ROLES[n % 2], text) for n, text in enumerate(script.opening))
    practice = Practice(len(turns), kind, scenario=name)
    return label(
        Session(turns, title=script.title, language=language, invented=True, practice=practice)
    )


def with_words(session: Session, role: Role, words: str) -> Session:
    """Earlier labels stay, so that feedback which was given is not taken back."""
    turns = (*session.turns, Turn(role, words))
    return label(with_sentences(replace(session, turns=turns, moments=None)))


def start_scenario(
    workspace: Workspace,
    name: str,
    language: str,
    counselor: str | None,
    kind: PracticeKind = "own",
) -> str:
    opening = opening_of(name, language, _counted(workspace, kind))
    return _stored(workspace, replace(opening, counselor=counselor, date=dt.date.today()))


def start_moment(workspace: Workspace, key: str, first: int, last: int) -> str:
    """From where the counselor last had the choice in these turns. It keeps the session's people, and so its readers."""
    source = workspace.session(key)
    own = [n for n in range(first, last + 1) if source.turns[n].role == COUNSELOR]
    answering = [n for n in own if n > first and source.turns[n - 1].role == CLIENT]
    is_opened_by_client = source.turns[first].role == CLIENT
    turn = answering[0] - 1 if answering and is_opened_by_client else last
    context = up_to_the_client(source, turn).turns[-_TURNS_BEFORE_A_MOMENT:]
    session = Session(
        tuple(replace(x, time=None, end_time=None, timings=()) for x in context),
        title=t("Again: {name}", name=source.title or source.id),
        invented=True,
        practice=Practice(len(context), _counted(workspace, "own"), source=key),
        **{
            name: getattr(source, name)
            for name in ("language", "counselor", "client", "date", "deidentified")
        },
    )
    if (
        not workspace.viewer.sees_every_counselor
        and source.counselor not in workspace.viewer.counselors
    ):
        session = replace(session, counselor=workspace.viewer.counselors[0])
    return _stored(workspace, session)


def say(workspace: Workspace, key: str, seen: Session, role: Role, words: str) -> Session:
    words = clean_text(words).strip()
    if not any(map(str.isalnum, words)) or len(words) > LONGEST_REPLY:
        raise InputError("Write a reply of up to {limit:,} characters.", limit=LONGEST_REPLY)
    if not seen.practice or len(seen.turns) >= MOST_TURNS:
        raise InputError("This practice is as long as one can be. Finish it, and start another.")
    grown = with_words(seen, role, words)

    def add(current: Session) -> Session:
        if len(current.turns) != len(seen.turns) or current.turns[-1].role == role:
            raise EditConflict(
                "This practice has gone on in another tab. It is shown as it now stands."
            )
        return replace(current, turns=(*current.turns, grown.turns[-1]), moments=grown.moments)

    return workspace.change(key, add, "practised")


def practices(workspace: Workspace) -> pd.DataFrame:
    """The newest first."""
    listing = workspace.listing()
    is_practice = [x.practice is not None and x.practice.kind != "bench" for x in listing.standing]
    return listing.loc[is_practice].iloc[::-1]


def _counted(workspace: Workspace, kind: PracticeKind) -> PracticeKind:
    """What a supervisor types is not the counselor's practice."""
    return "demonstration" if workspace.viewer.role == "supervisor" else kind


def _stored(workspace: Workspace, session: Session) -> str:
    return workspace.add(replace(session, id=f"practice-{secrets.token_hex(5)}"))[0]
