"""Pack a conversation's sentences into windows, so that each token is encoded about once.

A window's edges depend only on the text before them, and a floor attends only to itself and to
earlier floors. So no label can depend on the answer that it was given. A backchannel sees what it
follows, but takes no place and is seen by nothing: the other labels are the same without it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from data.errors import ModelError
from data.floors import Line as Line
from data.floors import backchannels
from data.folding import normalised
from data.released import forward_moved_names
from data.taxonomy import CLIENT, COUNSELOR, Role
from data.transcript import Session

Ints = NDArray[np.int64]
# A sentence's role and tokens, and whether it is a backchannel.
_Said = tuple[Role, list[int], bool]

_LONGEST_SENTENCE = 96
_ROLE_WORDS = {COUNSELOR: " Doctor", CLIENT: " Client"}


@dataclass(frozen=True)
class Window:
    """`floors` numbers each token's floor. `spans` are the tokens of sentences `first` onward."""

    ids: Ints
    floors: Ints
    spans: Ints
    first: int
    # For each token: the number of its backchannel or 0, and its place in the text.
    listening: Ints | None = None
    places: Ints | None = None

    @property
    def positions(self) -> Ints:
        return np.arange(len(self.ids)) if self.places is None else self.places

    @property
    def sees(self) -> NDArray[np.bool_]:
        """[token, token]: whether the first attends to the second."""
        sees = self.floors[:, None] >= self.floors
        if self.listening is None:
            return sees
        own, other = self.listening[:, None], self.listening
        is_earlier = np.tri(len(self.ids), dtype=bool)
        return sees & ((own == other) | ((other == 0) & is_earlier))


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
        roles = [role for role, _ in lines]
        return self.arrange(roles, self.tokenise(lines), self.window, backchannels(lines))

    def tokenise(self, lines: Sequence[Line]) -> list[list[int]]:
        return self._tokens([self._lead + normalised(text) for _, text in lines])

    def arrange(
        self,
        roles: Sequence[Role],
        tokens: list[list[int]],
        first_window: int,
        is_backchannel: Sequence[bool] = (),
    ) -> list[Window]:
        """A shorter `first_window` lets training move every edge."""
        said = list(zip(roles, tokens, is_backchannel or [False] * len(roles), strict=True))
        windows: list[Window] = []
        first = 0
        while first < len(roles):
            windows.append(self._fill(said, first, self.window if windows else first_window))
            first += len(windows[-1].spans)
        return windows

    def _fill(self, said: list[_Said], first: int, size: int) -> Window:
        ids, floors, listening, places = [self.start], [0], [0], [0]
        spans: list[tuple[int, int]] = []
        speaker, floor, used = None, -1, 1
        context = self._left_context(said, first)
        for index, (role, piece, listens) in enumerate(
            chain(context, (said[n] for n in range(first, len(said)))), first - len(context)
        ):
            added = (self._markers[role] if role != speaker else []) + piece
            if spans and not listens and used + len(added) > size:
                break
            ids += added
            places += range(used, used + len(added))
            if not listens:
                speaker, floor, used = role, floor + (role != speaker), used + len(added)
            floors += [max(floor, 0)] * len(added)
            listening += [index * listens] * len(added)
            if index >= first:
                spans.append((len(ids) - len(piece), len(ids)))
        window = Window(np.array(ids), np.array(floors), np.array(spans), first)
        if not any(listening):
            return window
        last_place = max(self.window, used) - 1
        return replace(window, listening=np.array(listening), places=np.minimum(places, last_place))

    def _left_context(self, said: list[_Said], first: int) -> list[_Said]:
        """The ends of the sentences before `first`."""
        pieces: list[_Said] = []
        room = self.context
        while room > 3 and first:
            role, tokens, listens = said[first := first - 1]
            if not listens:
                pieces.append((role, tokens[-room:], False))
                room -= len(tokens[-room:])
        return pieces[::-1]

    def _tokens(self, texts: list[str]) -> list[list[int]]:
        half = _LONGEST_SENTENCE // 2
        encoded = (self.tokenizer.encode(text, add_special_tokens=False).ids for text in texts)
        return [
            ids[:half] + ids[-half:] if len(ids) > _LONGEST_SENTENCE else ids or [self.separator]
            for ids in encoded
        ]


def lines_of(session: Session) -> list[Line]:
    return session.lines()


forward_moved_names(__name__)
