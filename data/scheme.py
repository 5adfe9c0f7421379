"""The coding scheme: named layers of codes, read from scheme.toml."""

from functools import cached_property
from pathlib import Path
from typing import Final, Literal

import msgspec

Role = Literal["counselor", "client"]
COUNSELOR: Final = "counselor"
CLIENT: Final = "client"
ROLES: tuple[Role, Role] = (COUNSELOR, CLIENT)

# By the code of a language.
Words = dict[str, str]
# What a layer says of a sentence or a turn: one code, several, or yes or no.
Value = str | tuple[str, ...] | bool


class Code(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: Words
    meaning: Words = {}
    role: Role | None = None
    group: str | None = None


class Layer(msgspec.Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    title: Words
    # Its name in the native format, and among a model's heads.
    key: str
    # Its name in a track, if that is not its key.
    column: str | None = None
    unit: Literal["sentence", "turn"] = "sentence"
    choice: Literal["one", "many", "yes_no"] = "one"
    roles: tuple[Role, ...] = ROLES
    codes: dict[str, Code] = {}
    # The code which says that someone looked and found nothing.
    empty: str | None = None
    # Another layer, without whose codes this one says nothing.
    qualifies: str | None = None
    # A miss costs more than a false alarm, and its codes run from the gravest down.
    is_alarm: bool = False
    # For training: its share of the loss, and whether few sentences have a code.
    weight: float = 0.7
    is_rare: bool = False

    @cached_property
    def ids(self) -> list[str]:
        """Its codes, without the empty one."""
        return [code for code in self.codes if code != self.empty]

    @cached_property
    def classes(self) -> list[str]:
        """What a model scores for it."""
        if self.choice == "yes_no":
            return [self.key]
        return [self.empty, *self.ids] if self.empty else self.ids

    def rivals_of(self, code: str) -> list[str]:
        """The codes of its group, itself among them."""
        return [x for x in self.ids if self.codes[x].group == self.codes[code].group]


class Outline(msgspec.Struct, frozen=True):
    """What a store or a model records of the scheme that it was made with."""

    version: int
    layers: dict[str, list[str]]

    @property
    def places(self) -> list[tuple[str, str]]:
        return [(layer, code) for layer, codes in self.layers.items() for code in codes]


class Scheme(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    version: int
    layers: dict[str, Layer]

    @property
    def outline(self) -> Outline:
        return Outline(self.version, {name: x.classes for name, x in self.layers.items()})


SCHEME = msgspec.toml.decode(Path(__file__).with_suffix(".toml").read_bytes(), type=Scheme)
LAYERS = SCHEME.layers
ACTS, STAGING, SYMPTOMS, CUES, DENIALS = "acts", "stages", "topics", "cues", "denials"
CHILDREN, STEPS, SKILLS, TALK = "children", "steps", "skills", "talk"
# A sentence's act has a confidence and a history of reviews. The other layers are all alike.
FURTHER_LAYERS = {name: layer for name, layer in LAYERS.items() if name != ACTS}
SENTENCE_LAYERS = {name: x for name, x in FURTHER_LAYERS.items() if x.unit == "sentence"}
TURN_LAYERS = {name: x for name, x in FURTHER_LAYERS.items() if x.unit == "turn"}
