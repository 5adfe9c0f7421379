"""The scenarios. A language model wrote them, and no clinician has checked them."""

from functools import cache
from pathlib import Path

import msgspec

from data.i18n import translatable

AREAS = {
    "work": translatable("Work"),
    "study": translatable("Study"),
    "family": translatable("Family"),
    "relationships": translatable("Relationships"),
    "health": translatable("Health"),
    "money": translatable("Money"),
    "loss": translatable("Loss"),
}
INTERVIEW = "interview"
KINDS = {
    "reluctant": translatable("A reluctant client"),
    "rupture": translatable("A rupture"),
    "feeling": translatable("A hard feeling"),
    "risk": translatable("A risk disclosure"),
    INTERVIEW: translatable("A first depression interview"),
}


class Script(msgspec.Struct, frozen=True):
    """A client in one language. docs/practice.md says when each kind of line is said."""

    title: str
    brief: str
    profile: str
    opening: list[str]
    surface: list[str] = []
    deeper: list[str] = []
    guarded: list[str] = []
    cue: str | None = None
    # By step for safety, and by symptom.
    safety: dict[str, str] = {}
    symptoms: dict[str, str] = {}


class Scenario(msgspec.Struct, frozen=True):
    area: str
    kind: str
    en: Script
    zh: Script

    def script(self, language: str | None) -> Script:
        return self.zh if language == "zh" else self.en


class Question(msgspec.Struct, frozen=True):
    id: str
    area: str
    language: str
    task: str
    said: str
    # The right one first.
    options: list[str]


@cache
def scenarios() -> dict[str, Scenario]:
    files = sorted(Path(__file__).with_name("scenarios").glob("*.toml"))
    return {x.stem: msgspec.toml.decode(x.read_bytes(), type=Scenario) for x in files}


def questions() -> list[Question]:
    lines = Path(__file__).with_name("questions.jsonl").read_bytes()
    return msgspec.json.Decoder(Question).decode_lines(lines)
