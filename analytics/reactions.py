"""Negative reactions against the client's rating: the paper's Figure 3 and Tables 3 and 10."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from analytics.caseload import Array, Caseload, share
from analytics.resampling import (
    MIN_CLIENTS,
    by_client,
    critical_t,
    mean_with_interval,
    p_value,
    resampled,
    standard_error,
)
from analytics.scales import only_scale, require_ratings, scales_in
from data.errors import TooLittleData
from data.reference import paper
from data.taxonomy import BEHAVIORS, NEGATIVE

MIN_RATED = 10


@dataclass(frozen=True)
class Correlation:
    r: float
    # Pearson's own, which takes sessions to be independent. The interval and `p_by_client` do not.
    p: float
    n: int
    low: float
    high: float
    p_by_client: float
    intercept: float
    slope: float


def rated_sessions(caseload: Caseload) -> pd.DataFrame:
    """A row for each rated session, indexed by its number, with the share of each behavior."""
    if len(scales_in(caseload)) > 1:
        only_scale(caseload)
    acts = caseload.count(BEHAVIORS)
    columns = {
        "client": caseload.clients,
        "score": caseload.sessions.score,
        "negative_share": share(caseload.count(NEGATIVE), acts),
    }
    return pd.DataFrame(columns | {b: share(caseload.count([b]), acts) for b in BEHAVIORS}).dropna()


@cache
def paper_sessions() -> pd.DataFrame:
    return pd.read_csv(paper.FIGURE_3).assign(client=lambda table: table.index)


def correlation(rated: pd.DataFrame, measure: str = "negative_share") -> Correlation:
    x, y, clients = (
        rated[measure].to_numpy(float),
        rated.score.to_numpy(float),
        pd.factorize(rated.client)[0],
    )
    require_ratings(y, clients, MIN_RATED, MIN_CLIENTS)
    if (count := len(np.unique(clients[x != x.min()]))) < 3:
        raise TooLittleData(
            "This occurs with only {count} of the clients, too few to relate it to ratings.",
            count=count,
        )
    dx, dy = x - x.mean(), y - y.mean()
    sums = by_client(np.column_stack([np.ones(len(x)), dx, dy, dx * dx, dy * dy, dx * dy]), clients)
    r, freedom = float(_r(sums.sum(axis=0))), len(sums) - 2
    # Never narrower than for independent sessions: the bootstrap underestimates small samples.
    error = max(
        float(standard_error(np.arctanh(_r(resampled(sums).T)), len(sums))), (len(x) - 3) ** -0.5
    )
    low, high = np.tanh(np.arctanh(r) + np.array([-1, 1]) * critical_t(freedom) * error)
    slope = float(dx @ dy / (dx @ dx))
    p = p_value(r * np.sqrt((len(x) - 2) / (1 - r * r)), len(x) - 2)
    return Correlation(
        r,
        p,
        len(x),
        low,
        high,
        p_value(np.arctanh(r) / error, freedom),
        y.mean() - slope * x.mean(),
        slope,
    )


def _r(sums: Array) -> Array:
    n, x, y, xx, yy, xy = sums
    spread = np.sqrt(np.maximum((xx - x * x / n) * (yy - y * y / n), 0))
    return np.asarray(np.clip(share(xy - x * y / n, spread), -1 + 1e-12, 1 - 1e-12))


def score_by_band(rated: pd.DataFrame) -> pd.DataFrame:
    """The paper's bands. Its last ends at .24; here that one is open."""
    edges = [*paper.BAND_EDGES[:-1], 1]
    band = np.searchsorted(edges[1:-1], rated.negative_share.to_numpy().round(9), side="right")
    rows = [
        {"from": edges[i], "to": edges[i + 1]} | _summary(rated[band == i])
        for i in range(len(edges) - 1)
    ]
    return pd.DataFrame(rows)


def score_where(rated: pd.DataFrame) -> pd.DataFrame:
    """The mean rating of the sessions in which a negative behavior occurs at all."""
    groups = {behavior: rated[rated[behavior] > 0] for behavior in NEGATIVE if behavior in rated}
    groups |= {"any_negative": rated[rated.negative_share > 0], "all": rated}
    return pd.DataFrame(
        {"behavior": name}
        | _summary(group)
        | dict(zip(("paper_mean", "paper_n"), paper.SCORE_WHERE[name], strict=True))
        for name, group in groups.items()
    )


def _summary(rated: pd.DataFrame) -> dict[str, float]:
    return mean_with_interval(rated.score.to_numpy(float), rated.client.to_numpy()) | {
        "sd": rated.score.std(ddof=0)
    }
