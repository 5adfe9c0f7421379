"""Replace names, numbers and addresses with consistent placeholders, everywhere in a session."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from data.language import count_han
from data.readers.speakers import is_surely_speaker
from data.transcript import Note, Session, Turn
from models.bases import Progress, quietly
from models.identifiers import find_identifiers
from workflows.workspace import Workspace

# From the words to replace, to what they are: a role, or a kind in `models.identifiers`.
Findings = Mapping[str, str]

_NOT_A_NAME = re.compile(
    r"(?i)dr|mr|mrs|ms|mx|prof|the|and|van|von|der|del|bin|phd|lcsw|iphone|ipad|she|her|him|they|them|老师|医生"
)


def identifiers_in(session: Session, progress: Progress = quietly) -> dict[str, str]:
    """The speakers' own names, then whatever is found in the words, the notes and the title."""
    found: dict[str, str] = {}
    names = [(turn.speaker, turn.role) for turn in session.turns] + [
        (session.counselor, "counselor"),
        (session.client, "client"),
    ]
    for name, role in dict.fromkeys(names):
        if name and not is_surely_speaker(name):
            found = dict.fromkeys(_spellings(name), role) | found
    texts = (
        [turn.text for turn in session.turns]
        + [note.text for note in session.notes]
        + list(session.tags)
    )
    speakers = dict(found)
    for words, kind in find_identifiers(texts, progress):
        spellings = _spellings(words) if kind == "person" else [words]
        # "Odell Quince" is the speaker who signs as "Odell".
        kind = next((speakers[part] for part in spellings if part in speakers), kind)
        for spelling in spellings:
            found.setdefault(spelling, kind)
    return found


def placeholders(findings: Findings) -> dict[str, str]:
    """A part of a longer name, such as a first name, shares that name's placeholder."""
    given: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for words, kind in findings.items():
        whole = (
            other
            for other in given
            if findings[other] == kind and words.casefold() in map(str.casefold, _spellings(other))
        )
        if kind in ("counselor", "client"):
            given[words] = f"[{kind.upper()}]"
        elif kind == "person" and (other := next(whole, None)):
            given[words] = given[other]
        else:
            counts[kind] += 1
            given[words] = f"[{kind.upper()} {counts[kind]}]"
    return given


def deidentified(
    workspace: Workspace,
    session: Session,
    findings: Findings | None = None,
    *,
    keep_access: bool = False,
) -> Session:
    """`keep_access` leaves a Counselor field alone if someone's right to the session hangs on it."""
    replacer = _Replacer(placeholders(identifiers_in(session) if findings is None else findings))
    counselor, client = session.counselor, session.client
    if counselor and not (keep_access and workspace.decides_access(counselor)):
        counselor = workspace.pseudonym("counselor", counselor)
    return replace(
        session,
        turns=tuple(map(replacer.turn, session.turns)),
        notes=tuple(replacer.note(note, session) for note in session.notes),
        # These often come from a file's name, in any spelling, so they are not searched but replaced.
        id=session.id and f"s-{workspace.opaque_id(session.id)}",
        group=session.group and workspace.opaque_id(session.group),
        title=None,
        counselor=counselor,
        client=client and workspace.pseudonym("client", client),
        tags=tuple(map(replacer.text, session.tags)),
    )


def replaced_turns(session: Session, findings: Findings) -> list[Turn]:
    return list(map(_Replacer(placeholders(findings)).turn, session.turns))


def without_staff_names(workspace: Workspace, session: Session) -> Session:
    """For an export: whoever corrected, coded or noted may be the session's counselor."""
    return session.with_authors(lambda name: workspace.pseudonym("reviewer", name))


def _spellings(name: str) -> list[str]:
    """A name, and the parts of it that people are called by."""
    name = name.strip()
    if count_han(name) == len(name):
        parts = (
            [
                name[-2:],
                f"小{name[0]}",
                f"老{name[0]}",
                *(name[0] + title for title in ("老师", "老師", "医生", "醫生", "先生", "女士")),
            ]
            if len(name) in (2, 3)
            else []
        )
    else:
        parts = [
            part
            for part in re.findall(r"[^\W\d_][^\W\d_]+(?:['’-][^\W\d_]{2,})*", name)
            if not _NOT_A_NAME.fullmatch(part)
        ]
    return list(dict.fromkeys([name, *parts]))


class _Replacer:
    def __init__(self, given: dict[str, str]) -> None:
        spellings = sorted(filter(str.strip, given), key=len, reverse=True)
        self._placeholders = [given[words] for words in spellings]
        self._pattern = re.compile(
            "|".join(f"({_pattern_for(words)})" for words in spellings) or "(?!)"
        )

    def text(self, text: str) -> str:
        return self._pattern.sub(self._placeholder, text)

    def turn(self, turn: Turn) -> Turn:
        matches = list(self._pattern.finditer(turn.text))
        sentences, reached = [], 0
        for sentence in turn.sentences:
            start, end = (
                max(self._moved(sentence.start, matches), reached),
                self._moved(sentence.end, matches),
            )
            # A sentence that lay wholly inside an identifier is gone with it.
            if start < end:
                sentences.append(replace(sentence, start=start, end=end))
                reached = end
        marks = tuple(
            replace(mark, value=None) if mark.kind == "speaker" else mark for mark in turn.marks
        )
        return replace(
            turn, text=self.text(turn.text), speaker=None, sentences=tuple(sentences), marks=marks
        )

    def note(self, note: Note, session: Session) -> Note:
        if note.turn is not None and note.start is not None:
            note = replace(
                note,
                start=self._moved(
                    note.start, list(self._pattern.finditer(session.turns[note.turn].text))
                ),
            )
        return replace(note, text=self.text(note.text))

    def _placeholder(self, match: re.Match[str]) -> str:
        return self._placeholders[(match.lastindex or 1) - 1]

    def _moved(self, place: int, matches: list[re.Match[str]]) -> int:
        before = [match for match in matches if match.start() < place]
        growth = sum(len(self._placeholder(match)) - len(match[0]) for match in before)
        return max([place, *(match.end() for match in before[-1:])]) + growth


def _pattern_for(words: str) -> str:
    """Whole words, in any case, except for the names that in lower case are everyday words."""
    edges = ("(?<![A-Za-z0-9])" * words[0].isascii(), "(?![A-Za-z0-9])" * words[-1].isascii())
    body = r"\s+".join(map(re.escape, words.split()))
    if words.lower() in _EVERYDAY:
        return f"{edges[0]}(?:{body}|{words.capitalize()}){edges[1]}"
    return f"{edges[0]}(?i:{body}){edges[1]}"


_EVERYDAY = frozenset(
    "will may mark bill hope grace joy faith rose art pat sue rob drew frank rich young long white black brown "  # noqa: SIM905
    "green day best love page park price hall wood cook lee he an so do no me min sun song ma more good early".split()
)
