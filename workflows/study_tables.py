"""The tidy tables that come of a study's variables, its own codes and its checked sample."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from analytics import sequences
from analytics.caseload import Caseload
from analytics.comparison import MEASURE_PREFIX, compare
from analytics.corrected import corrected_differences
from analytics.outcomes import levels_in, measures_in, values_of
from data.errors import TooLittleData
from data.instruments import SCORE
from data.own_scheme import OwnScheme
from data.study import BY_A_PERSON, UNCODED
from data.taxonomy import ROLES
from workflows.data_dictionary import is_reserved

Makers = dict[str, Callable[[], pd.DataFrame]]


def variable_column(name: str) -> str:
    return f"variable_{name}" if is_reserved(name) else name


def study_columns(sessions: pd.DataFrame) -> pd.DataFrame:
    """Under its own name, unless another column has that."""
    variables = list(levels_in(sessions))
    columns = {
        variable_column(name): [x.variables.get(name) for x in sessions.study] for name in variables
    }
    for name in (x for x in measures_in(sessions) if x != SCORE):
        column = MEASURE_PREFIX + name if is_reserved(name) or name in variables else name
        columns[column] = [x.measures.get(name, np.nan) for x in sessions.study]
    return pd.DataFrame(columns, sessions.index)


def comparisons(caseload: Caseload, variable: str) -> Makers:
    values = values_of(caseload.sessions, variable)

    def each_pair(method: Callable[..., pd.DataFrame]) -> pd.DataFrame:
        tables = []
        for a, b in combinations(levels_in(caseload.sessions)[variable], 2):
            try:
                table = method(caseload, (values == a).to_numpy(), (values == b).to_numpy())
            except TooLittleData as reason:
                table = pd.DataFrame({"note": [str(reason)]})
            tables.append(table.assign(group_a=a, group_b=b)[["group_a", "group_b", *table]])
        if not tables:
            raise TooLittleData(
                "{name} has only one value here, so there is nothing to compare.", name=variable
            )
        return pd.concat(tables, ignore_index=True)

    return {
        "comparison": partial(each_pair, compare),
        "corrected_differences": partial(each_pair, corrected_differences),
    }


def schemes_used(caseload: Caseload, schemes: Sequence[OwnScheme]) -> list[OwnScheme]:
    used = {name for study in caseload.sessions.study for name in study.codes}
    return [scheme for scheme in schemes if scheme.name in used]


def own_code_tables(caseload: Caseload, schemes: Sequence[OwnScheme]) -> Makers:
    def stacked(make: Callable[[Caseload, OwnScheme], pd.DataFrame]) -> pd.DataFrame:
        tables = {x.name: make(caseload, x) for x in schemes_used(caseload, schemes)}
        return pd.concat(tables, names=["scheme"]).reset_index(0).reset_index(drop=True)

    makers: Makers = {
        "own_codes": partial(
            stacked,
            lambda *both: pd.DataFrame(
                _sentences(*both), columns=["id", "sentence", "turn", "role", "code", "confidence"]
            ),
        ),
        "own_sequences": partial(stacked, lambda *both: sequences.all_lags(sequences.coded(*both))),
        "own_trajectories": partial(stacked, _trajectories),
    }
    return makers if schemes_used(caseload, schemes) else {}


def _sentences(caseload: Caseload, scheme: OwnScheme) -> Iterator[tuple[object, ...]]:
    for row in caseload.sessions.itertuples():
        if own := row.study.codes.get(scheme.name):
            sentences = zip(
                own.codes, own.confidences, row.track[["turn", "is_client"]].tolist(), strict=False
            )
            for place, (code, percent, (turn, is_client)) in enumerate(sentences):
                if code != UNCODED and (percent == BY_A_PERSON or not caseload.reviewed_only):
                    confidence = np.nan if percent == BY_A_PERSON else percent / 100
                    yield row.id, place, turn, ROLES[is_client], own.ids[code], confidence


def _trajectories(caseload: Caseload, scheme: OwnScheme) -> pd.DataFrame:
    labels = sequences.coded(caseload, scheme)
    return pd.concat(
        sequences.code_trajectory(labels, role, x) for role in ROLES for x in scheme.codes_of(role)
    )
