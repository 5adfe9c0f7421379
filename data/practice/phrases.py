"""Fixed wording and prompts, in a conversation's language and not the interface's."""

from functools import cache
from pathlib import Path

import msgspec


class Way(msgspec.Struct, frozen=True):
    """How a language model is asked for one kind of sentence."""

    instruction: str
    starts: list[str]
    examples: list[str] = []


class Phrases(msgspec.Struct, frozen=True):
    opening: str
    closing: str
    thanks: str
    going_back: str
    acknowledgements: list[str]
    summary: list[str]
    counselor: str
    client: str
    feelings: str
    general: str
    signs: str
    facts: str
    ways: dict[str, Way]
    moods: dict[str, Way]
    stock: dict[str, list[str]]
    # By danger: the direct question, then one on plan and means, then one on safety.
    risk: dict[str, list[str]]
    interview: dict[str, str]
    tasks: dict[str, str]


@cache
def phrases(language: str | None) -> Phrases:
    file = Path(__file__).with_name("zh.toml" if language == "zh" else "en.toml")
    return msgspec.toml.decode(file.read_bytes(), type=Phrases)
