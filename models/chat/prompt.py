"""What is asked of a language model, and how to tell that its answer is no answer."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

from data.errors import ChatError
from data.language import count_han
from data.sentences import marked_ends

_ENDED = re.compile(r"[.!?。！？][\"'”’)）]*$")


@dataclass(frozen=True)
class Prompt:
    instruction: str
    # The other side and the model in turn, beginning and ending with the other side.
    turns: tuple[str, ...]
    # Pairs of the same. With the instruction they are read once and kept, so they hold nobody's words.
    examples: tuple[str, ...] = ()
    # The answer's first words. Every answer that comes back begins with them, if the model obeys.
    start: str = ""
    sentences: int = 1
    most_tokens: int = 40

    def messages(self, turns: tuple[str, ...]) -> list[dict[str, str]]:
        said = enumerate((*self.examples, *turns))
        return [
            {"role": "system", "content": self.instruction},
            *({"role": ("user", "assistant")[n % 2], "content": text} for n, text in said),
        ]

    def is_complete(self, text: str) -> bool:
        """Not before the next sentence begins, since "Dr." ends none."""
        return len(_sentence_ends(text)) > self.sentences

    def trimmed(self, text: str) -> str:
        """Whole sentences, no more than were asked for. One that was cut off stays only if it is alone."""
        ends = _sentence_ends(text)[: self.sentences]
        if len(ends) > 1 and not is_finished(text[: ends[-1]].rstrip()):
            ends.pop()
        return " ".join(text[: ends[-1]].split()) if ends else ""


class ChatModel(Protocol):
    @property
    def name(self) -> str: ...

    def stream(self, prompt: Prompt, seed: int) -> Iterator[str]:
        """The answer as it grows: each item is all of it so far."""

    def candidates(self, prompt: Prompt, starts: Sequence[str], seed: int) -> Iterable[str]:
        """One sentence for each start."""


def answer(model: ChatModel, prompt: Prompt, seed: int) -> str:
    return ["", *model.stream(prompt, seed)][-1]


def _sentence_ends(text: str) -> list[int]:
    spans = pairwise([0, *marked_ends(text), len(text)])
    return [end for start, end in spans if any(map(str.isalpha, text[start:end]))]


def is_finished(text: str) -> bool:
    return bool(_ENDED.search(text))


def is_babble(text: str, language: str) -> bool:
    """Empty, in the wrong script, in markup, or going round in circles."""
    letters, data = len(re.findall(r"[^\W\d_]", text)), text.encode(errors="replace")
    if letters < max(2, len(text) / 3) or re.search(r"<\|?/?\w+\|?>|```|\ufffd", text):
        return True
    is_chinese = count_han(text) > letters / 2
    loops = len(data) > 1.9 * len(zlib.compress(data)) or re.search(r"(.{3,40}?)\1{3}", text[:600])
    return is_chinese != (language == "zh") or bool(loops)


def babbled(name: str) -> ChatError:
    return ChatError(
        "{name} wrote nothing usable in this language. Try again, or choose another model.",
        name=name,
    )
