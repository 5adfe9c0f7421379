"""Replace many spellings in one pass over a text, and keep sentences and notes in their places."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import TypeVar

from msgspec import structs

from data.folding import folded
from data.language import HAN
from data.meeting import Check, Meeting
from data.transcript import Note, Session, Turn

Placed = TypeVar("Placed", Note, Check)

# A whole word, or one Chinese character or sign.
_TOKEN = re.compile(rf"(?:[^\W_{HAN}]|[\u0300-\u036f])+|\S")
# Names that are everyday words too, and so count only as they were found or with a capital.
_EVERYDAY = frozenset(
    "will may mark bill hope grace joy faith rose art pat sue rob drew frank rich young long white black brown "  # noqa: SIM905
    "green day best love page park price hall wood cook lee he an so do no me min sun song ma more good early".split()
)


@dataclass(slots=True)
class _Node:
    """Of a tree of tokens, in which a path spells an identifier."""

    following: dict[str, "_Node"] = field(default_factory=dict)
    placeholder: str | None = None
    only_as: tuple[str, ...] = ()


class _Replaced:
    def __init__(self, original: str, matches: list[tuple[int, int, str]]) -> None:
        self._starts = [start for start, _, _ in matches]
        self._ends = [0, *(end for _, end, _ in matches)]
        self._growth = [0, *accumulate(len(new) - (end - start) for start, end, new in matches)]
        pieces = (
            original[at:start] + new
            for at, (start, _, new) in zip(self._ends, matches, strict=False)
        )
        self.text = "".join(pieces) + original[self._ends[-1] :]

    def moved(self, place: int) -> int:
        """A place inside an identifier goes to its end."""
        before = bisect_left(self._starts, place)
        return max(place, self._ends[before]) + self._growth[before]


class Replacer:
    def __init__(self, placeholders: Mapping[str, str]) -> None:
        self._root = _Node()
        for words, placeholder in placeholders.items():
            node = self._root
            for token in _TOKEN.findall(words):
                node = node.following.setdefault(folded(token), _Node())
            if node.placeholder is None:
                node.placeholder = placeholder
                node.only_as = (words, words.capitalize()) if words.lower() in _EVERYDAY else ()

    def text(self, text: str) -> str:
        return self._replaced(text).text

    def turn(self, turn: Turn) -> Turn:
        replaced = self._replaced(turn.text)
        sentences, reached = [], 0
        for sentence in turn.sentences:
            start, end = max(replaced.moved(sentence.start), reached), replaced.moved(sentence.end)
            # A sentence that lay wholly inside an identifier is gone with it.
            if start < end:
                sentences.append(replace(sentence, start=start, end=end))
                reached = end
        marks = tuple(replace(x, value=None) if x.kind == "speaker" else x for x in turn.marks)
        moved = (
            structs.replace(x, start=replaced.moved(x.start), end=replaced.moved(x.end))
            for x in turn.timings
        )
        return replace(
            turn,
            text=replaced.text,
            speaker=None,
            sentences=tuple(sentences),
            marks=marks,
            timings=tuple(x for x in moved if x.start < x.end),
        )

    def note(self, note: Note, session: Session) -> Note:
        return replace(self._moved(note, session), text=self.text(note.text))

    def meeting(self, session: Session) -> Meeting:
        checks = tuple(self._moved(check, session) for check in session.meeting.checks)
        return replace(session.meeting, checks=checks)

    def _moved(self, entry: Placed, session: Session) -> Placed:
        if entry.turn is None or entry.start is None:
            return entry
        return replace(
            entry, start=self._replaced(session.turns[entry.turn].text).moved(entry.start)
        )

    def _replaced(self, text: str) -> _Replaced:
        tokens = list(_TOKEN.finditer(text))
        keys = [folded(token[0]) for token in tokens]
        matches, first = [], 0
        while first < len(tokens):
            node, last, longest = self._root, first, None
            while last < len(tokens) and keys[last] in node.following:
                node, last = node.following[keys[last]], last + 1
                if node.placeholder and (not node.only_as or tokens[first][0] in node.only_as):
                    longest = (last, node.placeholder)
            if longest:
                matches.append((tokens[first].start(), tokens[longest[0] - 1].end(), longest[1]))
            first = longest[0] if longest else first + 1
        return _Replaced(text, matches)
