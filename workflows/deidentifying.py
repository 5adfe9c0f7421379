"""Replace names, numbers and addresses with consistent placeholders, everywhere in a session."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from data.progress import Progress, quietly
from data.transcript import Session, Turn
from models.identifiers import find_identifiers
from workflows.names import is_a_name, is_same_name, own_forms, surname_forms
from workflows.replacing import Replacer
from workflows.workspace import Workspace

# From the words to replace, to what they are: a role, or a kind in `models.identifiers`.
Findings = Mapping[str, str]
Tagged = list[tuple[str, str]]

# A client's relatives have the client's surname, so on its own it stands for nobody in particular.
_SURNAME = "surname"
_ROLES = ("counselor", "client")


def tagged_in(session: Session, progress: Progress = quietly) -> Tagged:
    """The slow part, which depends on nothing but the words, the notes and the tags."""
    return find_identifiers(texts_of(session), progress)


def texts_of(session: Session) -> tuple[str, ...]:
    return (
        *(turn.text for turn in session.turns),
        *(note.text for note in session.notes),
        *session.tags,
        *(x for x in session.variables.values() if isinstance(x, str)),
    )


def identifiers_in(
    session: Session, progress: Progress = quietly, tagged: Tagged | None = None
) -> dict[str, str]:
    """The speakers' own names, then whatever was `tagged` or is now found in the words."""
    names = [(turn.speaker, turn.role) for turn in session.turns]
    names += [(session.counselor, "counselor"), (session.client, "client")]
    speakers = {name: role for name, role in reversed(names) if name and is_a_name(name)}
    found: dict[str, str] = {}
    for name, role in speakers.items():
        found |= dict.fromkeys(surname_forms(name), _SURNAME if role == "client" else role)
    for name, role in speakers.items():
        found |= dict.fromkeys(own_forms(name), role)
    for words, kind in tagged_in(session, progress) if tagged is None else tagged:
        if kind != "person":
            found.setdefault(words, kind)
        elif words not in found and is_a_name(words):
            kind = next(
                (role for name, role in speakers.items() if is_same_name(words, name)), kind
            )
            for spelling in own_forms(words):
                found.setdefault(spelling, kind)
            for spelling in surname_forms(words):
                found.setdefault(spelling, _SURNAME if kind == "client" else kind)
    return found


def reviewed(
    found: Findings, added: Iterable[str] = (), kept: Collection[str] = ()
) -> dict[str, str]:
    """With the names that a person has added, and without the words that they chose to keep."""
    more = {form: "person" for name in added for form in (*own_forms(name), *surname_forms(name))}
    return {
        words: kind
        for words, kind in (dict(found) | more | dict(found)).items()
        if words not in kept
    }


def placeholders(findings: Findings) -> dict[str, str]:
    """A part of a longer name, such as a first name, shares that name's placeholder."""
    given: dict[str, str] = {}
    of_part: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for words, kind in findings.items():
        if kind in (*_ROLES, _SURNAME):
            given[words] = f"[{kind.upper()}]"
        elif kind == "person" and words.casefold() in of_part:
            given[words] = of_part[words.casefold()]
        else:
            counts[kind] += 1
            given[words] = f"[{kind.upper()} {counts[kind]}]"
            for part in (*own_forms(words), *surname_forms(words)) if kind == "person" else ():
                of_part.setdefault(part.casefold(), given[words])
    return given


def deidentified(
    workspace: Workspace,
    session: Session,
    findings: Findings | None = None,
    *,
    keep_access: bool = False,
) -> Session:
    """`keep_access` leaves a Counselor field alone if someone's right to the session hangs on it."""
    replacer = Replacer(placeholders(identifiers_in(session) if findings is None else findings))
    names = stand_ins(
        workspace, {role: getattr(session, role) for role in _ROLES}, keep_access=keep_access
    )
    return replace(
        session,
        turns=tuple(map(replacer.turn, session.turns)),
        notes=tuple(replacer.note(note, session) for note in session.notes),
        meeting=replacer.meeting(session),
        # These often come from a file's name, in any spelling, so they are not searched but replaced.
        id=session.id and hidden_id(workspace, session.id),
        local_id=session.local_id and hidden_id(workspace, session.local_id),
        group=session.group and workspace.opaque_id(session.group),
        title=None,
        tags=tuple(map(replacer.text, session.tags)),
        variables={
            name: replacer.text(x) if isinstance(x, str) else x
            for name, x in session.variables.items()
        },
        deidentified=True,
        assessment=None,
        **names,
    )


def hidden_id(workspace: Workspace, given: str) -> str:
    return f"s-{workspace.opaque_id(given)}"


def stand_ins(
    workspace: Workspace, details: Mapping[str, Any], *, keep_access: bool = True
) -> dict[str, Any]:
    """The same details with pseudonyms for the counselor and the client."""
    return dict(details) | {
        role: workspace.stand_in(role, name)
        for role in _ROLES
        if (name := details.get(role))
        and not (role == "counselor" and keep_access and workspace.decides_access(name))
    }


def replaced_turns(session: Session, findings: Findings) -> list[Turn]:
    return list(map(Replacer(placeholders(findings)).turn, session.turns))


def without_staff_names(workspace: Workspace, session: Session) -> Session:
    """For an export: whoever corrected, coded or noted may be the session's counselor."""
    return session.with_authors(lambda name: workspace.pseudonym("reviewer", name))
