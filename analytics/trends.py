"""One counselor's ratings, or use of a strategy, over time: trend, control limits, change points."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.caseload import Array, Caseload, share
from analytics.drift import DAYS_A_MONTH
from analytics.resampling import LEVEL, MIN_CLIENTS, critical_t, p_value
from analytics.scales import require_ratings
from data.errors import TooLittleData

MIN_SESSIONS = 12
_MIN_SEGMENT, _MIN_CLIENTS_TO_SPLIT, _FLIPS = 5, 8, 499


@dataclass(frozen=True)
class Trend:
    """The slope and its interval are per month."""

    slope: float
    low: float
    high: float
    p: float
    sessions: int
    clients: int


def dated_series(caseload: Caseload, values: Array) -> pd.DataFrame:
    """`values` has one number for each session. Those with a date are put in order."""
    series = caseload.sessions[["key", "date"]].assign(client=caseload.clients, value=values)
    return series.dropna().sort_values("date", kind="stable")


def trend(series: pd.DataFrame) -> Trend:
    """From a mixed model in which each client has a level of their own."""
    from statsmodels.regression.linear_model import OLS
    from statsmodels.regression.mixed_linear_model import MixedLM

    values, clients = series.value.to_numpy(float), pd.factorize(series.client)[0]
    require_ratings(values, clients, MIN_SESSIONS, MIN_CLIENTS)
    if series.date.nunique() < 3:
        raise TooLittleData("A trend needs sessions on at least three different days.")
    months = (
        (series.date - series.date.mean()).dt.total_seconds() / 86_400 / DAYS_A_MONTH
    ).to_numpy()
    design, count = np.column_stack([np.ones(len(months)), months]), int(clients.max()) + 1
    with warnings.catch_warnings(action="ignore"):
        # With hardly any client seen twice, there is no level to estimate.
        is_mixed = len(values) - count >= 3
        try:
            if is_mixed:
                start = np.array([0, 0, _spread_of_levels(values, clients)])
                model = MixedLM(values / values.std(), design, clients)
                fit = model.fit(start, method=["bfgs", "powell"], gtol=1e-4)
            else:
                fit = OLS(values / values.std(), design).fit()
            slope, error = fit.params[1] * values.std(), fit.bse[1] * values.std()
        except np.linalg.LinAlgError:
            error = np.nan
    if not error > 1e-9 or (is_mixed and not fit.converged):
        raise TooLittleData(
            "The trend model did not settle on these sessions, so no trend is given."
        )
    freedom = max(count, len(values) - count) - 2
    reach = critical_t(freedom) * error
    return Trend(
        slope, slope - reach, slope + reach, p_value(slope / error, freedom), len(values), count
    )


def _spread_of_levels(values: Array, clients: Array) -> float:
    """Roughly, as a multiple of the spread within a client. Starting here halves the fit's time."""
    deviations = values - pd.Series(values).groupby(clients).transform("mean")
    within = (deviations**2).sum() / (len(values) - clients.max() - 1)
    return float(np.sqrt(np.clip(values.var(ddof=1) / max(within, 1e-12) - 1, 0.01, 100)))


def control_chart(series: pd.DataFrame) -> pd.DataFrame:
    """Limits at three standard deviations, and the mean of each stretch between change points."""
    values = series.value
    reach = 3 * values.std() if len(series) >= MIN_SESSIONS else np.nan
    starts = _change_points(series, LEVEL)
    stretch = np.searchsorted(starts, np.arange(len(series)), side="right")
    return series.assign(
        level=values.groupby(stretch).transform("mean"),
        lower_limit=values.mean() - reach,
        upper_limit=values.mean() + reach,
        is_outside=(values - values.mean()).abs() > reach + 1e-9,
        is_change=np.isin(np.arange(len(series)), starts),
    )


def _change_points(series: pd.DataFrame, level: float) -> list[int]:
    """Binary segmentation on the cumulative sum of ranks, tested by flipping whole clients' signs."""
    clients, size = pd.factorize(series.client)[0], len(series)
    if size < MIN_SESSIONS or clients.max() + 1 < _MIN_CLIENTS_TO_SPLIT:
        return []
    ranks = series.value.rank().to_numpy() - (size + 1) / 2
    signs = np.random.default_rng(0).choice(
        np.array([-1, 1], np.int8), (_FLIPS + 1, clients.max() + 1)
    )
    signs[0] = 1
    worlds = signs[:, clients] * ranks.astype(np.float32)
    worlds -= worlds.mean(axis=1, keepdims=True)
    cuts = np.arange(_MIN_SEGMENT, size - _MIN_SEGMENT + 1)
    scale = np.sqrt(cuts * (size - cuts)) * worlds.std(axis=1, keepdims=True)
    strength = np.nan_to_num(share(np.abs(worlds.cumsum(axis=1)[:, cuts - 1]), scale))
    if (strength.max(axis=1) >= strength[0].max() - 1e-6).mean() > level:
        return []
    cut = int(cuts[strength[0].argmax()])
    before, after = (
        _change_points(part, level / 2) for part in (series.iloc[:cut], series.iloc[cut:])
    )
    return [*before, cut, *(cut + place for place in after)]
