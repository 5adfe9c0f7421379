"""The lasso for a selection, kept between page views, and the reference fit for those without one."""

import hashlib
import json
import threading
from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd
from cachetools import LRUCache, cached

from analytics.caseload import Caseload
from analytics.lasso import LassoFit, fit_lasso
from analytics.reactions import rated_sessions
from data.transcript import Session
from models.manifest import SHIPPED

REFERENCE_FIT = "reference_fit.json"


@cached(
    LRUCache(16),
    lambda rated: hashlib.sha256(rated.to_numpy(float).tobytes()).digest(),
    threading.Lock(),
)
def lasso_of(rated: pd.DataFrame) -> LassoFit:
    """Kept under a digest of all its input, so nobody gets a fit of sessions that they cannot see."""
    return fit_lasso(rated)


def reference_fit() -> LassoFit:
    """Made by the shipped model on KokoroChat's English sessions, rated from 0 to 100."""
    record = json.loads((SHIPPED / REFERENCE_FIT).read_bytes())
    return LassoFit(**record | {"table": pd.DataFrame(record["table"]), "path": pd.DataFrame()})


def reference_fit_json(labelled: Sequence[Session]) -> str:
    """Coefficients and aggregates only."""
    fit = fit_lasso(rated_sessions(Caseload.of(labelled)))
    record = asdict(fit) | {
        "table": json.loads(fit.table.to_json(orient="records", double_precision=5)),
        "path": None,
    }
    return json.dumps(record, indent=1) + "\n"
