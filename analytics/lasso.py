"""Which behaviors go with the client's rating: a lasso on their standardised shares (Table 11).

Every fit works from sums of squares and products, so its cost does not grow with the caseload.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.caseload import Array, share
from analytics.resampling import LEVEL, by_client, p_value, resampled
from analytics.scales import require_ratings
from data.errors import TooLittleData
from data.taxonomy import BEHAVIORS

PREDICTORS = [behavior for behavior in BEHAVIORS if behavior != "client_other"]
MIN_RATED, MIN_CLIENTS = 30, 10
_SIGNAL_NEEDED, _SHARED_BY_BEHAVIORS = 30.0, 0.3
_FOLDS, _PENALTIES, _REFITS = 5, 30, 100


@dataclass(frozen=True)
class LassoFit:
    # A coefficient is rating points for one standard deviation of the behavior's share.
    table: pd.DataFrame
    # A row for each penalty, a column for each behavior.
    path: pd.DataFrame
    penalty: float
    # On clients that neither the fit nor the choice of penalty saw, against their mean alone.
    r2: float
    beats_mean: bool
    sessions: int
    clients: int


def fit_lasso(rated: pd.DataFrame) -> LassoFit:
    scores, clients = rated.score.to_numpy(float), pd.factorize(rated.client)[0]
    require_ratings(scores, clients, MIN_RATED, MIN_CLIENTS)
    shares = rated[PREDICTORS].to_numpy(float)
    means, spreads = shares.mean(axis=0), shares.std(axis=0).round(12)
    standard = np.nan_to_num(share(shares - means, spreads))
    rows = np.column_stack([np.ones(len(scores)), standard, scores - scores.mean()])
    sums = by_client(rows[:, :, None] * rows[:, None, :], clients)
    largest = np.abs(standard.T @ rows[:, -1]).max() / len(rows)
    if largest < 1e-9:
        raise TooLittleData(
            "Every session has the same mix of behaviors, so none can explain the ratings."
        )
    penalties = largest * np.geomspace(1, 0.003, _PENALTIES)
    fold_of = np.random.default_rng(0).permutation(len(sums)) % _FOLDS
    folds = by_client(sums, fold_of)
    best, path = _best_penalty(folds, penalties), _path(folds.sum(axis=0), penalties)[:, 1:]
    refits = np.array(
        [_path(total, penalties[[best]])[0, 1:] for total in resampled(sums)[:_REFITS]]
    )
    entry = pd.Series(np.where(path.any(axis=0), (path != 0).argmax(axis=0), np.nan)).rank(
        method="dense"
    )
    table = pd.DataFrame(
        {
            "behavior": PREDICTORS,
            "coefficient": path[best],
            "selection_frequency": (refits != 0).mean(axis=0),
            "resampled_low": np.quantile(refits, LEVEL / 2, axis=0),
            "resampled_high": np.quantile(refits, 1 - LEVEL / 2, axis=0),
            "entry_order": entry,
            "mean_share": means,
            "sd_share": spreads,
        }
    )
    r2, beats_mean = _held_out_gain(sums, fold_of, penalties)
    steps = pd.DataFrame(path, pd.Index(penalties, name="penalty"), PREDICTORS)
    return LassoFit(table, steps, float(penalties[best]), r2, beats_mean, len(rows), len(sums))


def detectable_correlation(rated: pd.DataFrame) -> float:
    """Between one behavior and the rating: the weakest that beats the mean four times in five.

    The constant is from simulation, which `benchmarks.research` repeats. A client's sessions count
    for less, the more alike their ratings are.
    """
    by_client_mean = rated.groupby("client").score.transform("mean")
    repeats = len(rated) - rated.client.nunique()
    within = ((rated.score - by_client_mean) ** 2).sum() / repeats if repeats else np.inf
    alike = max(1 - within / rated.score.var(), 0) if rated.score.var() else 0
    size = len(rated) / (1 + _SHARED_BY_BEHAVIORS * alike * repeats / rated.client.nunique())
    return float(
        np.sqrt(_SIGNAL_NEEDED / (_SIGNAL_NEEDED + max(size - len(PREDICTORS) - _FOLDS, 1)))
    )


def contributions(table: pd.DataFrame, shares: Sequence[float]) -> pd.DataFrame:
    """How far each behavior moves one session's estimate from the mean rating."""
    # A share far outside those that the fit saw would be an extrapolation.
    standard = np.nan_to_num(share(shares - table.mean_share, table.sd_share)).clip(-4, 4)
    return table[["behavior", "mean_share"]].assign(
        share=list(shares), contribution=standard * table.coefficient
    )


def _path(sums: Array, penalties: Array) -> Array:
    """[penalty, intercept and coefficients]."""
    from sklearn.linear_model import lasso_path

    means = sums[0, 1:] / sums[0, 0]
    covariance = sums[1:, 1:] / sums[0, 0] - np.outer(means, means)
    # Any rows with these covariances give the same fit, so use as few as there are columns.
    values, vectors = np.linalg.eigh(covariance)
    rows = np.asfortranarray((vectors * np.sqrt(np.maximum(values, 0) * len(values))).T)
    fitted = lasso_path(
        rows[:, :-1],
        rows[:, -1],
        alphas=penalties,
        precompute=False,
        max_iter=20_000,
        check_input=False,
    )[1].T
    coefficients = np.where(np.abs(fitted) < 1e-9, 0, fitted)
    return np.column_stack([means[-1] - coefficients @ means[:-1], coefficients])


def _squared_errors(fits: Array, sums: Array) -> Array:
    weights = np.column_stack([-fits, np.ones(len(fits))])
    return np.asarray(((weights @ sums) * weights).sum(axis=-1))


def _best_penalty(folds: Array, penalties: Array) -> int:
    errors = [_squared_errors(_path(folds.sum(axis=0) - fold, penalties), fold) for fold in folds]
    return int(np.sum(errors, axis=0).argmin())


def _held_out_gain(sums: Array, fold_of: Array, penalties: Array) -> tuple[float, bool]:
    folds, errors = by_client(sums, fold_of), np.zeros((len(sums), 2))
    for fold in range(_FOLDS):
        others = np.delete(folds, fold, axis=0)
        total = others.sum(axis=0)
        fit = _path(total, penalties[[_best_penalty(others, penalties)]])[0]
        mean_alone = np.append(total[0, -1] / total[0, 0], np.zeros(len(PREDICTORS)))
        errors[fold_of == fold] = _squared_errors(
            np.array([fit, mean_alone]), sums[fold_of == fold]
        )
    gains = errors[:, 1] - errors[:, 0]
    t_statistic = share(gains.mean(), gains.std(ddof=1) / np.sqrt(len(gains)))
    return float(gains.sum() / errors[:, 1].sum()), bool(
        t_statistic > 0 and p_value(t_statistic, len(gains) - 1) < 2 * LEVEL
    )
