"""A study's measures: the instruments that are known by name, and the scale of any other."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import msgspec

from data.errors import InputError
from data.i18n import t
from data.ratings import LARGEST_RATING

# The measure that a session has always had, under its own keys.
SCORE = "score"
LONGEST_NAME = 60


class Range(msgspec.Struct, frozen=True, omit_defaults=True):
    min: float | None = None
    max: float | None = None
    lower_is_better: bool = False


@dataclass(frozen=True)
class Instrument:
    name: str
    range: Range
    # The smallest change that counts as reliable, as commonly used with adults.
    reliable_change: float | None = None


INSTRUMENTS = {
    "phq9": Instrument("PHQ-9", Range(0, 27, True), 6),
    "gad7": Instrument("GAD-7", Range(0, 21, True), 4),
    "core10": Instrument("CORE-10", Range(0, 40, True), 6),
    "oq45": Instrument("OQ-45", Range(0, 180, True), 14),
    "ors": Instrument("ORS", Range(0, 40), 5),
    "srs": Instrument("SRS", Range(0, 40)),
    "waisr": Instrument("WAI-SR", Range(12, 60)),
}
_AROUND_A_NAME = (
    r"(?:total|score|sum|client|patient|counsell?or|therapist|[总總得]?分|来访者|咨询师)*"
)
_NAMED = re.compile(rf"{_AROUND_A_NAME}({'|'.join(INSTRUMENTS)}){_AROUND_A_NAME}")
_BY_THE_COUNSELOR = re.compile("counsell?or|therapist|咨询师", re.I)


def known_name(spelling: str) -> str | None:
    """ "PHQ-9 total" is phq9, and "SRS (therapist)" is srs_counselor."""
    found = _NAMED.fullmatch(re.sub(r"[\W_]+", "", spelling[:LONGEST_NAME].casefold()))
    return found and found[1] + "_counselor" * bool(_BY_THE_COUNSELOR.search(spelling))


def instrument_of(measure: str) -> Instrument | None:
    return INSTRUMENTS.get((known_name(measure) or "").removesuffix("_counselor"))


def range_of(measure: str, stated: Mapping[str, Range]) -> Range:
    instrument = instrument_of(measure)
    return stated.get(measure) or (instrument.range if instrument else Range())


def measure_title(measure: str) -> str:
    if measure == SCORE:
        return t("Client's rating")
    if not (instrument := instrument_of(measure)):
        return measure
    is_counselors = _BY_THE_COUNSELOR.search(measure)
    return t("{name}, by the counselor", name=instrument.name) if is_counselors else instrument.name


def check_measure(measure: str, value: float, scale: Range) -> None:
    low = -LARGEST_RATING if scale.min is None else scale.min
    high = LARGEST_RATING if scale.max is None else scale.max
    if not low <= value <= high:
        raise InputError(
            "The measure {name} is {value:g}, outside its range of {low:g} to {high:g}. Correct it, leave it empty if it is missing, or state its scale.",
            name=measure,
            value=value,
            low=low,
            high=high,
        )
