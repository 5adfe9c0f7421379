"""Drift within a session: the running balance of reactions, and the rating that it suggests."""

import numpy as np
import pandas as pd

from analytics.caseload import Caseload, codes
from analytics.reactions import correlation, paper_sessions
from analytics.resampling import critical_t
from data.errors import TooLittleData
from data.ratings import PAPER_SCALE
from data.taxonomy import DEEPER, LABEL_IDS, NEGATIVE

_ACTS_BEFORE_AN_ESTIMATE = 8


def running_balance(session: Caseload) -> pd.DataFrame:
    """A row for each of the client's acts. The estimate is read off the paper's line, on 4 to 20."""
    acts = session.acts[session.acts.is_client]
    if acts.empty:
        raise TooLittleData("The client has no labelled sentence here.")
    negative, deeper = (acts.label.isin(codes(labels)).cumsum() for labels in (NEGATIVE, DEEPER))
    so_far = np.arange(1, len(acts) + 1)
    known = paper_sessions()
    line, x = correlation(known), known.negative_share
    # The line says nothing about shares beyond those of the paper's sessions.
    at = (negative / so_far).where(so_far >= _ACTS_BEFORE_AN_ESTIMATE).clip(upper=x.max())
    noise = (known.score - line.slope * x).std(ddof=2)
    reach = (
        critical_t(line.n - 2)
        * noise
        * np.sqrt(1 + 1 / line.n + (at - x.mean()) ** 2 / (x.var() * (line.n - 1)))
    )
    estimate = line.intercept + line.slope * at
    return acts[["session", "turn", "first", "last"]].assign(
        label=np.array(LABEL_IDS)[acts.label],
        deeper=deeper,
        negative=negative,
        balance=deeper - negative,
        negative_share=negative / so_far,
        estimate=estimate,
        estimate_low=(estimate - reach).clip(*PAPER_SCALE),
        estimate_high=(estimate + reach).clip(*PAPER_SCALE),
    )
