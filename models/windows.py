"""Pack a conversation's sentences into windows, so that each token is encoded about once.

A window's edges depend only on the text before them, and a floor attends only to itself and to
earlier floors. So no label can depend on the answer that it was given.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from data.errors import ModelError
from data.folding import normalised
from data.released import forward_moved_names
from data.taxonomy import CLIENT, COUNSELOR, Role
from data.transcript import Session

Ints = NDArray[np.int64]
Line = tuple[Role, str]

_LONGEST_SENTENCE = 96
_ROLE_WORDS = {COUNSELOR: " Doctor", CLIENT: " Client"}


@dataclass(frozen=True)
class Window:
    """`floors` numbers each token's floor. `spans` are the tokens of sentences `first` onward."""

    ids: Ints
    floors: Ints
    spans: Ints
    first: int


class Packer:
    def __init__(self, base: Path, window: int, context: int) -> None:
        try:
            self.tokenizer = Tokenizer.from_file(str(path := base / "tokenizer.json"))
        except Exception as error:  # The library raises nothing narrower.
            raise ModelError(
                "{path} is damaged or incomplete. Delete it and download or copy it again.",
                path=path,
            ) from error
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        # "<mask>" in a transcript is something that was said.
        self.tokenizer.encode_special_tokens = True
        self.window, self.context = window, context
        self.start, self.separator = self.tokenizer.encode("").ids
        self._markers = {
            role: [self.separator, self._tokens([word])[0][0]] for role, word in _ROLE_WORDS.items()
        }
        # Byte-level vocabularies need the space that stands before a word; the others add it.
        self._lead = " " if self._tokens(["a"]) != self._tokens([" a"]) else ""

    def pack(self, lines: Sequence[Line]) -> list[Window]:
        return self.arrange([role for role, _ in lines], self.tokenise(lines), self.window)

    def tokenise(self, lines: Sequence[Line]) -> list[list[int]]:
        return self._tokens([self._lead + normalised(text) for _, text in lines])

    def arrange(
        self, roles: Sequence[Role], tokens: list[list[int]], first_window: int
    ) -> list[Window]:
        """A shorter `first_window` lets training move every edge."""
        windows: list[Window] = []
        first = 0
        while first < len(roles):
            size = self.window if windows else first_window
            windows.append(self._fill(roles, tokens, first, size))
            first += len(windows[-1].spans)
        return windows

    def _fill(
        self, roles: Sequence[Role], tokens: list[list[int]], first: int, size: int
    ) -> Window:
        ids, floors = [self.start], [0]
        spans: list[tuple[int, int]] = []
        speaker, floor = None, -1
        pieces = self._left_context(tokens, first)
        index = first - len(pieces)
        while index < len(roles):
            piece = tokens[index] if index >= first else pieces[first - index - 1]
            role = roles[index]
            marker = self._markers[role] if role != speaker else []
            if spans and len(ids) + len(marker) + len(piece) > size:
                break
            speaker, floor = role, floor + bool(marker)
            ids += marker + piece
            floors += [floor] * (len(marker) + len(piece))
            if index >= first:
                spans.append((len(ids) - len(piece), len(ids)))
            index += 1
        return Window(np.array(ids), np.array(floors), np.array(spans), first)

    def _left_context(self, tokens: list[list[int]], first: int) -> list[list[int]]:
        """The ends of the sentences before `first`, nearest first."""
        pieces: list[list[int]] = []
        room = self.context
        while room > 3 and len(pieces) < first:
            pieces.append(tokens[first - len(pieces) - 1][-room:])
            room -= len(pieces[-1])
        return pieces

    def _tokens(self, texts: list[str]) -> list[list[int]]:
        half = _LONGEST_SENTENCE // 2
        encoded = (self.tokenizer.encode(text, add_special_tokens=False).ids for text in texts)
        return [
            ids[:half] + ids[-half:] if len(ids) > _LONGEST_SENTENCE else ids or [self.separator]
            for ids in encoded
        ]


def lines_of(session: Session) -> list[Line]:
    return [(turn.role, turn.words_of(sentence)) for turn, sentence in session.sentences()]


forward_moved_names(__name__)
