"""What comes before a challenge that works: the paper's Table 4."""

import warnings

import numpy as np
import pandas as pd

from analytics.caseload import Array, Caseload, bits
from analytics.resampling import MIN_CLIENTS, by_client, critical_t, p_value
from data.errors import TooLittleData
from data.reference.paper import BEFORE_CHALLENGE

PATTERNS = list(BEFORE_CHALLENGE)
_MIN_OF_EACH = 20


def challenges(caseload: Caseload) -> pd.DataFrame:
    """Those answered by extending or by defending but not both, with the earlier patterns' shares."""
    exchanges = caseload.exchanges
    seen = pd.DataFrame({name: exchanges[name.split("_")].all(axis=1) for name in PATTERNS}).astype(
        int
    )
    earlier = seen.groupby(exchanges.session).cumsum() - seen
    extending, defending = (
        exchanges.behaviors & bits([name]) > 0 for name in ("extending", "defending")
    )
    total = earlier.sum(axis=1)
    table = earlier.div(total, axis=0).assign(
        extending=extending, client=caseload.clients[exchanges.session.to_numpy()]
    )
    return table.join(exchanges[["session", "first", "last"]])[
        exchanges.challenging & (extending != defending) & (total > 0)
    ]


def before_challenge(answered: pd.DataFrame) -> pd.DataFrame:
    """A logistic regression of extending on the four shares, which sum to one: no intercept."""
    from statsmodels.discrete.discrete_model import Logit

    x, y, clients = (
        answered[PATTERNS].to_numpy(float),
        answered.extending.to_numpy(float),
        pd.factorize(answered.client)[0],
    )
    if min(y.sum(), (1 - y).sum()) < _MIN_OF_EACH:
        raise TooLittleData(
            "This needs {least} challenges answered by extending and as many by defending. There are {extending} and {defending}.",
            least=_MIN_OF_EACH,
            extending=int(y.sum()),
            defending=int((1 - y).sum()),
        )
    if (by_client(x, clients) > 0).sum(axis=0).min() < MIN_CLIENTS or np.linalg.matrix_rank(
        x
    ) < len(PATTERNS):
        raise TooLittleData(
            "Each of the four patterns has to occur with {least} clients, and one does not. Select more sessions.",
            least=MIN_CLIENTS,
        )
    with warnings.catch_warnings(action="ignore"):
        fit = None if _is_separated(x, y) else Logit(y, x).fit(disp=False)
    if fit is None or not fit.mle_retvals["converged"]:
        raise TooLittleData(
            "The earlier patterns separate the two answers perfectly here, so no coefficient exists. Select more sessions."
        )
    chance = fit.predict(x)
    slopes = by_client(x * (y - chance)[:, None], clients)
    curves = by_client(
        x[:, :, None] * x[:, None, :] * (chance * (1 - chance))[:, None, None], clients
    )
    # Leave each client out in turn, one Newton step from the whole fit. A resample could be separated.
    shifts = np.linalg.pinv(curves.sum(axis=0) - curves, hermitian=True) @ slopes[..., None]
    error, freedom = np.sqrt((shifts[..., 0] ** 2).sum(axis=0)), len(slopes) - len(PATTERNS)
    return pd.DataFrame(
        {
            "pattern": PATTERNS,
            "coefficient": fit.params,
            "low": fit.params - critical_t(freedom) * error,
            "high": fit.params + critical_t(freedom) * error,
            "p": p_value(fit.params / error, freedom),
            "n": len(y),
            "paper_coefficient": list(BEFORE_CHALLENGE.values()),
        }
    )


def _is_separated(x: Array, y: Array) -> bool:
    """Whether some direction puts every answer on its own side (Konis 2007)."""
    from scipy.optimize import linprog

    signed = np.unique(x * (2 * y - 1)[:, None], axis=0)
    return bool(
        linprog(-signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(len(signed)), bounds=(-1, 1)).fun
        < -1e-6
    )
