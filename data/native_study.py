"""The measures and variables of a record in the native format."""

import math
from typing import Any

from data.errors import InputError
from data.instruments import LONGEST_NAME, Range, check_measure, range_of
from data.transcript import Variable

_LONGEST_VALUE = 200


def measures_in(given: dict[str, Any], scales: dict[str, Range]) -> dict[str, float]:
    measures = {}
    for name, value in _filled(given).items():
        try:
            measures[name] = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError, OverflowError):
            measures[name] = math.nan
        if math.isnan(measures[name]):
            raise InputError("The measure {name} must be a number.", name=name)
        check_measure(name, measures[name], range_of(name, scales))
    return measures


def variables_in(given: dict[str, Any]) -> dict[str, Variable]:
    variables: dict[str, Variable] = {}
    for name, value in _filled(given).items():
        if isinstance(value, bool):
            variables[name] = str(value).lower()
        elif isinstance(value, str) and len(value) <= _LONGEST_VALUE:
            variables[name] = value
        elif isinstance(value, int | float) and abs(value) < 1e15:
            variables[name] = float(value)
        else:
            raise InputError(
                "The variable {name} must be a number, or text of up to {limit} characters.",
                name=name,
                limit=_LONGEST_VALUE,
            )
    return variables


def _filled(given: dict[str, Any]) -> dict[str, Any]:
    if not all(0 < len(name) <= LONGEST_NAME for name in given):
        raise InputError(
            "A measure's or variable's name must have 1 to {limit} characters.", limit=LONGEST_NAME
        )
    return {name: value for name, value in given.items() if value not in (None, "")}
