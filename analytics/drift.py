"""Ratings across sessions: each client's series, and reliable change (Jacobson and Truax 1991)."""

import numpy as np
import pandas as pd

from analytics.caseload import Caseload, share
from analytics.resampling import critical_t
from analytics.scales import PAPER, Scale, only_scale
from data.reference.paper import SD_SCORE

DAYS_A_MONTH = 30.4
ASSUMED_RELIABILITY = 0.8
_CHANGES_TO_MEASURE_NOISE = 20
_RATINGS_FOR_A_TREND = 4


def dated_ratings(caseload: Caseload) -> pd.DataFrame:
    """The sessions that have a rating, a date and a client, in order, with the change since the last."""
    named = caseload.sessions.assign(client=caseload.people)
    rated = named.dropna(subset=["score", "date", "client"]).sort_values("date", kind="stable")
    return rated[["key", "client", "counselor", "date", "score"]].assign(
        change=rated.groupby("client").score.diff()
    )


def reliable_change(ratings: pd.DataFrame, scale: Scale) -> tuple[float, bool]:
    """The change that noise alone exceeds one time in twenty, and whether it was measured here.

    An instrument's published value comes first. Until there are enough repeated ratings, it rests on the paper's spread and an assumed
    reliability. NaN if the scale's range is unknown too.
    """
    if scale.reliable_change:
        # A change of exactly that much counts.
        return scale.reliable_change - 1e-9, False
    changes = ratings.change.dropna()
    if len(changes) >= _CHANGES_TO_MEASURE_NOISE and changes.any():
        return float(critical_t(len(changes)) * np.sqrt((changes**2).mean())), True
    spread = SD_SCORE * (scale.span or np.nan) / (PAPER.span or np.nan)
    return float(1.96 * spread * np.sqrt(2 * (1 - ASSUMED_RELIABILITY))), False


def client_series(caseload: Caseload) -> pd.DataFrame:
    """`mark` is 1 where a rating is reliably better than the one before, and -1 where worse."""
    ratings, scale = dated_ratings(caseload), only_scale(caseload)
    is_reliable = ratings.change.abs() > reliable_change(ratings, scale)[0]
    return ratings.assign(
        mark=(np.sign(ratings.change) * scale.direction).where(is_reliable, 0).astype(int)
    )


def client_trends(caseload: Caseload) -> pd.DataFrame:
    """A row for each client with two ratings, worst first. Slopes are points a month."""
    ratings, scale = dated_ratings(caseload), only_scale(caseload)
    months = (ratings.date - ratings.date.min()).dt.days / DAYS_A_MONTH
    dx, dy = (
        values - values.groupby(ratings.client).transform("mean")
        for values in (months, ratings.score)
    )
    xx, xy, yy = ((a * b).groupby(ratings.client).sum() for a, b in ((dx, dx), (dx, dy), (dy, dy)))
    table = ratings.groupby("client").agg(
        counselor=("counselor", "last"),
        sessions=("score", "size"),
        first=("score", "first"),
        latest=("score", "last"),
        date=("date", "last"),
    )
    slope = np.where(table.sessions >= _RATINGS_FOR_A_TREND, share(xy, xx), np.nan)
    reach = critical_t(table.sessions - 2) * np.sqrt(
        share((yy - slope * xy).clip(lower=0), (table.sessions - 2) * xx)
    )
    change = table.latest - table["first"]
    table = table.assign(change=change, slope=slope, low=slope - reach, high=slope + reach)
    table["is_falling"] = change * scale.direction < -reliable_change(ratings, scale)[0]
    return (
        table[table.sessions > 1]
        .sort_values("change", ascending=not scale.lower_is_better)
        .reset_index()
    )
