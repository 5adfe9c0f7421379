"""Choose which measure stands as the outcome, and group sessions by a variable."""

from collections import Counter

import numpy as np
import pandas as pd

from analytics.caseload import Caseload
from data.errors import InputError
from data.instruments import SCORE, known_name, range_of
from data.study import as_text

MOST_GROUPS = 12


def measures_in(sessions: pd.DataFrame) -> list[str]:
    """The score first if any session has one, then the most used."""
    counts = Counter(name for study in sessions.study for name in study.measures)
    has_score = bool(sessions.score.notna().any())
    return [SCORE] * has_score + [name for name, _ in counts.most_common() if name != SCORE]


def with_outcome(caseload: Caseload, measure: str) -> Caseload:
    """The same sessions with this measure in the score's columns, which every analysis reads."""
    if measure == SCORE:
        return caseload
    studies = caseload.sessions.study
    ranges = [range_of(measure, study.scales) for study in studies]
    columns = {
        "score": np.array([study.measures.get(measure) for study in studies], float),
        "score_min": np.array([x.min for x in ranges], float),
        "score_max": np.array([x.max for x in ranges], float),
        "lower_is_better": np.array([x.lower_is_better for x in ranges], bool),
    }
    return caseload.with_details(outcome=measure, **columns)


def with_outcomes_of(caseload: Caseload, scored: Caseload) -> Caseload:
    """All its sessions, with an outcome only for those among `scored`."""
    whole = with_outcome(caseload, outcome_of(scored))
    return whole.with_details(
        score=whole.sessions.score.where(whole.sessions.key.isin(scored.sessions.key))
    )


def outcome_of(caseload: Caseload) -> str:
    return next(iter(caseload.sessions.get("outcome", ())), SCORE)


def measure_named(sessions: pd.DataFrame, spelling: str) -> str:
    present = measures_in(sessions)
    alike = (
        x
        for x in present
        if x.casefold() == spelling.casefold() or known_name(x) == (known_name(spelling) or "")
    )
    if found := spelling if spelling in (*present, SCORE) else next(alike, None):
        return found
    raise InputError(
        "None of these sessions has the measure {name}. They have: {names}.",
        name=spelling,
        names=", ".join(present) or "–",
    )


def levels_in(sessions: pd.DataFrame) -> dict[str, list[str]]:
    """Each variable's values, numbers in their own order."""
    pairs = {pair for study in sessions.study for pair in study.variables.items()}
    levels: dict[str, list[str]] = {}
    for name, value in sorted(pairs, key=lambda x: (x[0], isinstance(x[1], str), x[1])):
        levels.setdefault(name, []).append(as_text(value))
    return levels


def values_of(sessions: pd.DataFrame, variable: str) -> "pd.Series[str]":
    values = (study.variables.get(variable) for study in sessions.study)
    return pd.Series([None if x is None else as_text(x) for x in values], sessions.index, object)


def require_variable(sessions: pd.DataFrame, variable: str) -> list[str]:
    if variable not in (levels := levels_in(sessions)):
        raise InputError(
            "None of these sessions has the variable {name}. They have: {names}.",
            name=variable,
            names=", ".join(levels) or "–",
        )
    return levels[variable]


def groups_by(caseload: Caseload, variable: str) -> dict[str, Caseload]:
    if len(levels := require_variable(caseload.sessions, variable)) > MOST_GROUPS:
        raise InputError(
            "{name} has {count} values, and there can be up to {limit} groups. Filter on some of them first.",
            name=variable,
            count=len(levels),
            limit=MOST_GROUPS,
        )
    values = values_of(caseload.sessions, variable)
    return {level: caseload.where(values == level) for level in levels}
