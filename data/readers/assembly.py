"""Give a draft's speakers their roles, and make a session of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import PurePath

from data.errors import InputError
from data.folding import folded
from data.i18n import plural, t
from data.language import language_of
from data.ratings import doubt_about, require_usable
from data.readers.draft import Draft, Utterance
from data.readers.parts import join_pieces
from data.readers.speakers import likeliest_counselor, role_named, stated_roles
from data.sentences import split_sentences
from data.taxonomy import CLIENT, COUNSELOR, ROLES, Role, find_label
from data.transcript import Review, Sentence, Session, Turn

# None leaves a speaker out.
Roles = Mapping[str, Role | None]


@dataclass(frozen=True)
class Casting:
    roles: dict[str, Role | None]
    is_guess: bool


def propose_roles(draft: Draft) -> Casting:
    speakers = draft.speakers
    roles: dict[str, Role | None] = dict(stated_roles(speakers))
    is_complete = len(roles) == len(speakers) and set(roles.values()) == set(ROLES)
    if is_complete or len(speakers) < 2 or (draft.session and roles):
        return Casting({speaker: roles.get(speaker) for speaker in speakers}, is_guess=False)
    if len(set(roles.values())) == 1 and len(roles) == len(speakers):
        roles = {}
    if COUNSELOR not in roles.values():
        unnamed = [speaker for speaker in speakers if speaker not in roles]
        roles[likeliest_counselor(draft.utterances, unnamed)] = COUNSELOR
    return Casting({speaker: roles.get(speaker, CLIENT) for speaker in speakers}, is_guess=True)


def roles_from_names(
    draft: Draft, counselors: Sequence[str], clients: Sequence[str], left_out: Sequence[str]
) -> Casting:
    """For the command line, where nobody can be asked: a third speaker has to be named."""
    speakers = draft.speakers
    named: dict[str, Role | None] = {}
    wanted: list[tuple[Sequence[str], Role | None]] = [
        (counselors, COUNSELOR),
        (clients, CLIENT),
        (left_out, None),
    ]
    for names, role in wanted:
        named |= {speaker: role for name in names if (speaker := _matching(name, speakers))}
    proposed = propose_roles(draft)
    if not named and not proposed.is_guess:
        return proposed
    listed = ", ".join(f'"{speaker}"' for speaker in speakers[:12])
    if counselors and COUNSELOR not in named.values() and proposed.is_guess:
        raise InputError(
            "--counselor names none of its speakers, who are {speakers}.", speakers=listed
        )
    rest = [speaker for speaker in speakers if speaker not in named]
    missing = [role for role in ROLES if role not in named.values()]
    if len(rest) == 1 and len(missing) == 1:
        return Casting(named | {rest[0]: missing[0]}, is_guess=False)
    if all(role_named(speaker) for speaker in rest) and (named or len(rest) > 2):
        return Casting(named | {speaker: role_named(speaker) for speaker in rest}, is_guess=False)
    if len(rest) == len(missing) == 2:
        others = propose_roles(
            replace(draft, utterances=[u for u in draft.utterances if u.speaker in rest])
        )
        return Casting(named | others.roles, others.is_guess)
    raise InputError(
        "It has {count} speakers: {speakers}. Give each a place with --counselor, --client or --leave-out.",
        count=len(speakers),
        speakers=listed,
    )


def _matching(name: str, speakers: Sequence[str]) -> str | None:
    wanted = folded(name)
    exact = [speaker for speaker in speakers if folded(speaker) == wanted]
    partial = [speaker for speaker in speakers if wanted and wanted in folded(speaker)]
    return exact[0] if exact else partial[0] if len(partial) == 1 else None


def assemble(draft: Draft, roles: Roles) -> Session:
    if not draft.speakers:
        raise InputError(
            "No speakers were found. Export it again with speaker names, start each turn with "
            '"Counselor:" or "Client:", or assign the speakers in the dashboard.'
        )
    if len(draft.speakers) == 1:
        raise InputError(
            "It has only one speaker, and a session needs a counselor and a client. Export it "
            "again with both speakers, or assign them in the dashboard."
        )
    if set(ROLES) - set(roles.values()):
        raise InputError("One speaker must be the counselor, and another the client.")
    session = _recast(draft.session, roles) if draft.session else _from_utterances(draft, roles)
    if not session.title and not session.id and draft.source:
        session = replace(session, title="/".join((*draft.folders, PurePath(draft.source).stem)))
    require_usable(session.score, session.score_min, session.score_max)
    return replace(session, language=session.language or language_of(session))


def notes_on(draft: Draft, roles: Roles) -> list[str]:
    """What the user should know about how the draft was read."""
    notes = list(draft.warnings)
    unknown = sum(
        find_label(u.label, role) is None
        for u in draft.utterances
        if u.label and (role := roles.get(u.speaker or ""))
    )
    if unknown:
        notes.append(
            plural(
                "{count} label in the file is not in the codebook. The model labels that sentence.",
                "{count} labels in the file are not in the codebook. The model labels those sentences.",
                unknown,
            )
        )
    if draft.speakers and draft.utterances[0].speaker is None:
        notes.append(t("The first words have no speaker. They were given to the first one named."))
    stated = draft.session or Session((), **draft.details)
    if doubt := doubt_about(stated.score, stated.score_min, stated.score_max):
        notes.append(doubt)
    return notes


def _recast(session: Session, roles: Roles) -> Session:
    if all(roles[role] == role for role in ROLES):
        return session
    turns = (
        replace(turn, role=role, sentences=turn.sentences if role == turn.role else ())
        for turn in session.turns
        if (role := roles[turn.role])
    )
    return replace(session, turns=tuple(turns))


def _from_utterances(draft: Draft, roles: Roles) -> Session:
    opener = draft.speakers[0]
    utterances = [u if u.speaker else replace(u, speaker=opener) for u in draft.utterances]
    if draft.is_captions:
        runs = (list(run) for _, run in groupby(utterances, lambda u: u.speaker))
        utterances = [
            replace(run[0], text=join_pieces([u.text for u in run]), end_time=run[-1].end_time)
            for run in runs
        ]
    turns = (_turn(u, role) for u in utterances if (role := roles.get(u.speaker or "")))
    return Session(tuple(turns), **draft.details)


def _turn(utterance: Utterance, role: Role) -> Turn:
    label = find_label(utterance.label, role) if utterance.label else None
    spans = split_sentences(utterance.text) if label else []
    sentences = tuple(Sentence(start, end, review=Review(label or "")) for start, end in spans)
    start, end = utterance.time, utterance.end_time
    is_ordered = start is not None and end is not None and start <= end
    return Turn(
        role,
        utterance.text,
        utterance.speaker,
        start,
        sentences=sentences,
        end_time=end if is_ordered else None,
        timings=utterance.timings,
        is_speaker_unsure=utterance.is_speaker_unsure,
    )
