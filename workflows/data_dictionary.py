"""What each column of `analyze`'s files holds."""

from collections.abc import Mapping, Sequence

import pandas as pd

from analytics.caseload import Caseload
from analytics.comparison import MEASURE_PREFIX
from analytics.measures import MEASURES, measure_name
from analytics.outcomes import measures_in, with_outcome
from analytics.scales import scales_in
from data.instruments import SCORE, measure_title
from data.reference.paper import STAGE_CURVES
from data.taxonomy import LABELS, name_of

BY_GROUP = "_by_group"
_COMMON = {
    "id": "The session's id, on which the files join",
    "counselor": "The counselor",
    "client": "The client's code",
    "person": "The client, under a name that no other client has",
    "date": "The session's date",
    "language": "The session's language",
    "score": "The client's rating or, with --measure, that measure",
    "score_min": "The lowest possible score",
    "score_max": "The highest possible score",
    "lower_is_better": "Whether a lower score is the better one",
    "invented": "Whether the session is invented",
    "model": "The version of the model that labelled it",
    "turn": "The number of its first turn, from 0",
    "floor": "The number of its floor, from 0",
    "fifth": "Which fifth of the session, from 1 to 5",
    "role": "Counselor or client",
    "label": "A strategy or a behavior",
    "group": "The label's intention or reaction",
    "stage": "Hill's helping stage",
    "sentences": "The number of sentences",
    "characters": "The number of characters",
    "unsure": "Whether the model is unsure of every sentence in it",
    "statistic": "What is counted",
    "value": "Its value here",
    "paper": "Its value in Li et al. (2023)",
    "count": "The number of cases",
    "n": "The number that it is out of, or rests on",
    "share": "count over n",
    "low": "The lower end of the 95% interval",
    "high": "The upper end of the 95% interval",
    "mean_characters": "The mean length of such an act",
    "unsure_share": "The share of them of which the model is unsure",
    "strategy": "The counselor's strategy",
    "behavior": "The client's behavior",
    "intention": "Supporting, challenging or other",
    "reaction": "Positive, negative or other",
    "residual": "The adjusted residual, made smaller where clients differ more than chance allows",
    "adjusted_residual": "Haberman's adjusted residual, which takes pairs to be independent",
    "expected": "The count expected by chance",
    "yules_q": "Yule's Q for this cell against all the others",
    "p": "The two-sided p",
    "q": "The p, corrected by Benjamini and Hochberg's method",
    "difference": "The share here minus the paper's",
    "direction": "Who speaks first",
    "lag": "1 is the other's next floor, 2 the one after it, and so on",
    "given": "The earlier code",
    "target": "The later code",
    "scheme": "One of your own coding schemes",
    "code": "A code of that scheme",
    "sentence": "The sentence's number in the session, from 0",
    "confidence": "The head's probability. Empty where a person gave the code",
    "mean_to_supporting": "The mean distance to the other supporting strategies",
    "mean_to_challenging": "The mean distance to the other challenging strategies",
    "measure": "What is measured",
    "r": "Pearson's r with the outcome",
    "p_by_client": "The p that allows for one client's sessions being alike",
    "intercept": "The fitted line's outcome at a share of 0",
    "slope": "The change in a month",
    "from": "The band's lowest negative share",
    "to": "The band's highest negative share",
    "mean": "The mean outcome",
    "sd": "The outcome's standard deviation",
    "coefficient": "Points of the outcome for one standard deviation of the share",
    "selection_frequency": "The share of resamples in which the lasso keeps it",
    "resampled_low": "The 2.5th percentile of the coefficient over resamples",
    "resampled_high": "Its 97.5th percentile",
    "entry_order": "When it enters as the penalty falls",
    "mean_share": "The behavior's mean share of a session",
    "sd_share": "That share's standard deviation",
    "penalty": "The lasso's penalty",
    "r2": "R² on clients that were held out",
    "beats_mean": "Whether it predicts better than the mean, by a one-sided test at 5%",
    "detectable_r": "The weakest correlation of one behavior that would be found four times in five",
    "sessions": "The number of sessions",
    "clients": "The number of clients",
    "pattern": "An earlier exchange's intention and reaction",
    "change": "The change in the outcome",
    "mark": "1 for a reliable improvement since the session before, and -1 for the reverse",
    "first": "The first outcome",
    "latest": "The latest outcome",
    "is_falling": "Whether the latest is reliably worse than the first",
    "change_points": "The days on which the level shifted",
    "predictor": "The share in the session before",
    "effect": "within: against the client's own mean. between: of that mean",
    "model_share": "The share by the model's labels alone",
    "cases_checked": "The cases in the checked sample, by the model's labels or the reviewer's",
    "rounds_checked": "The size of the checked sample",
    "checks_to_halve": "The further checks that would halve the interval. Empty if it takes more clients",
    "group_a": "The group that is subtracted",
    "group_b": "The group that it is subtracted from",
    "mean_a": "The mean of client means in group_a",
    "mean_b": "The mean of client means in group_b",
    "share_a": "The corrected share in group_a",
    "share_b": "The corrected share in group_b",
    "clients_a": "The clients in group_a",
    "clients_b": "The clients in group_b",
    "hedges_g": "The difference in standard deviations",
    "g_low": "The lower end of its 95% interval",
    "g_high": "The upper end of its 95% interval",
    "model_difference": "The difference by the model's labels alone",
    "note": "Why there is no figure",
}
_BY_FILE = {
    ("correlation", "slope"): "The fitted line's change from a share of 0 to 1",
    ("before_challenge", "coefficient"): "The log odds of extending against defending",
    ("next_session", "coefficient"): "Points of the next outcome for ten percentage points",
    ("comparison", "difference"): "group_b minus group_a",
    ("corrected_differences", "difference"): "group_b minus group_a, corrected",
    ("corrected_shares", "share"): "The share, corrected for the labeler's mistakes",
    ("corrected_transitions", "share"): "The share of the strategy's pairs, corrected likewise",
}


def data_dictionary(columns: Mapping[str, Sequence[str]], caseload: Caseload) -> pd.DataFrame:
    """`columns` are by file."""
    own = {
        x: "One of the study's variables"
        for study in caseload.sessions.study
        for x in study.variables
    }
    own |= {f"variable_{name}": meaning for name, meaning in own.items()}
    for name in (x for x in measures_in(caseload.sessions) if x != SCORE):
        scales = "; ".join(map(str, scales_in(with_outcome(caseload, name))))
        own |= dict.fromkeys(
            (name, MEASURE_PREFIX + name), f"The measure {measure_title(name)} ({scales})"
        )
    rows = [
        (
            f"{file}.csv",
            column,
            _meaning(file.removesuffix(BY_GROUP), column) or own.get(column, ""),
        )
        for file, names in columns.items()
        for column in names
    ]
    return pd.DataFrame(rows, columns=["file", "column", "meaning"])


def is_reserved(column: str) -> bool:
    return bool(_meaning("", column))


def _meaning(file: str, column: str) -> str | None:
    if found := _BY_FILE.get((file, column)) or _COMMON.get(column):
        return found
    if column in LABELS:
        what = "Its distance to" if file == "strategy_distances" else "The coefficient of"
        return f"{what} {name_of(column)}"
    if column in MEASURES:
        return f"{measure_name(column)}, as a share or a ratio"
    if column in STAGE_CURVES:
        return f"The share of a challenge's pairs with {column.partition('_')[0]}"
    if curve := next((x for x in STAGE_CURVES if column.startswith(f"{x}_")), None):
        return f"For {curve}: {_meaning(file, column.removeprefix(f'{curve}_'))}"
    return (
        f"The {column.removeprefix('paper_')} in Li et al. (2023)"
        if column.startswith("paper_")
        else None
    )
