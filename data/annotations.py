"""Who said that a code applies, and whose word counts."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Flag, auto

from data.scheme import LAYERS, Layer, Value


class Source(Flag):
    """Several can back one annotation: the model and the phrase list, or a person who settled it."""

    PHRASES = auto()
    MODEL = auto()
    FILE = auto()
    PERSON = auto()

    @property
    def rank(self) -> int:
        return 2 if Source.PERSON in self else 1 if Source.FILE in self else 0

    @property
    def is_machine(self) -> bool:
        return self.rank == 0


@dataclass(frozen=True, slots=True)
class Annotation:
    value: Value
    source: Source
    # A model's probability, where it gives one.
    confidence: float | None = None


# By the name of a layer. Where a layer is missing, nobody has looked.
Annotations = Mapping[str, Annotation]


def prevailing(layer: str, standing: Annotation | None, offered: Annotation) -> Annotation:
    """The one rule: a person's word beats a file's, and a file's beats a machine's.

    Between equals the later person and the earlier machine wins. Only a person can silence an
    alarm, and of two machines' alarms the graver counts.
    """
    if standing is None or Source.PERSON in offered.source:
        return offered
    if LAYERS[layer].is_alarm and Source.PERSON not in standing.source:
        first, second = (gravity(LAYERS[layer], x.value) for x in (standing, offered))
        if not (first and second) and first != second:
            return standing if first else offered
        if first and standing.source.is_machine and offered.source.is_machine:
            confidence = standing.confidence or offered.confidence
            graver = standing if first >= second else offered
            return Annotation(graver.value, standing.source | offered.source, confidence)
    return offered if offered.source.rank > standing.source.rank else standing


def gravity(layer: Layer, value: Value | None) -> int:
    """Higher for the graver of an alarm's codes, and 0 for none."""
    return len(layer.ids) - layer.ids.index(str(value)) if value in layer.ids else 0
