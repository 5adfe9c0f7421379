"""Does what happens in a session go with the next one's outcome, within clients and between them?"""

import warnings

import numpy as np
import pandas as pd

from analytics import measures
from analytics.caseload import Caseload
from analytics.resampling import critical_t, p_value
from analytics.scales import only_scale, require_ratings
from data.errors import TooLittleData

PREDICTORS = ["negative_share", "deeper_share", "challenging_share", "reflection_share"]
SESSION_NUMBERS = (
    "session_number",
    "session_no",
    "session_nr",
    "session_num",
    "session",
    "咨询次数",
)
_FEWEST_PAIRS, _FEWEST_CLIENTS = 30, 10
# The effects are for ten percentage points.
_STEP = 0.1


def session_pairs(caseload: Caseload, predictor: str) -> pd.DataFrame:
    """A row for each session whose client's next one has an outcome. By number, or else by date."""
    sessions = caseload.sessions
    stated = [
        next((x.variables[name] for name in SESSION_NUMBERS if name in x.variables), None)
        for x in sessions.study
    ]
    numbers = pd.to_numeric(pd.Series(stated, dtype=object), errors="coerce")
    is_numbered = numbers.count() >= sessions.date.count()
    table = pd.DataFrame(
        {
            "key": sessions.key,
            "client": caseload.clients,
            "when": numbers if is_numbered else sessions.date,
            "predictor": measures.per_session(caseload, predictor),
            "score": sessions.score,
        }
    )
    table = table.dropna(subset="when").sort_values("when", kind="stable")
    by_client = table.groupby("client")
    following = by_client.score.shift(-1)
    if is_numbered:
        following = following.where(by_client.when.shift(-1) == table.when + 1)
    table = table.assign(
        outcome=following, order=table.when if is_numbered else by_client.cumcount()
    )
    return table.drop(columns=["when", "score"]).dropna()


def next_session_effects(caseload: Caseload, predictor: str) -> pd.DataFrame:
    """A random level for each client, the predictor split by centring on their mean, and a trend."""
    from statsmodels.regression.mixed_linear_model import MixedLM

    only_scale(caseload)
    pairs = session_pairs(caseload, predictor)
    clients, outcome = pd.factorize(pairs.client)[0], pairs.outcome.to_numpy(float)
    count = len(np.unique(clients))
    if len(pairs) < _FEWEST_PAIRS or len(pairs) - count < _FEWEST_CLIENTS:
        raise TooLittleData(
            "This needs {least} sessions that are followed by one with an outcome, and clients with three sessions or more. There are {count} such sessions. Each needs a client, and a date or a session number.",
            least=_FEWEST_PAIRS,
            count=len(pairs),
        )
    require_ratings(outcome, clients, _FEWEST_PAIRS, _FEWEST_CLIENTS)
    usual = pairs.groupby("client").predictor.transform("mean")
    columns = [
        (pairs.predictor - usual) / _STEP,
        (usual - usual.mean()) / _STEP,
        pairs.order - pairs.order.mean(),
    ]
    design = np.column_stack([*columns, np.ones(len(pairs))]).astype(float)
    unsettled = TooLittleData("The model did not settle on these sessions, so no effect is given.")
    if np.linalg.matrix_rank(design, 1e-9) < design.shape[1]:
        raise unsettled
    with warnings.catch_warnings(action="ignore"):
        try:
            fit = MixedLM(outcome / outcome.std(), design, clients).fit(
                method=["bfgs", "powell"], gtol=1e-4
            )
        except np.linalg.LinAlgError:
            raise unsettled from None
        effects, errors = fit.params[:2] * outcome.std(), fit.bse[:2] * outcome.std()
    if not (fit.converged and (errors > 1e-9).all()):
        raise unsettled
    freedom = np.array([len(pairs) - count - 2, count - 2])
    reach = critical_t(freedom) * errors
    return pd.DataFrame(
        {
            "predictor": predictor,
            "effect": ["within", "between"],
            "coefficient": effects,
            "low": effects - reach,
            "high": effects + reach,
            "p": p_value(effects / errors, freedom),
            "sessions": len(pairs),
            "clients": count,
        }
    )
