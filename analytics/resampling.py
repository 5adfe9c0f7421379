"""Intervals by bootstrap over clients, because one client's acts are not independent."""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy import special

from analytics.caseload import Array, share

RESAMPLES = 400
# With fewer clients behind it, a figure is shown without an interval.
MIN_CLIENTS = 5
LEVEL = 0.05


@lru_cache(maxsize=4)
def client_weights(clients: int) -> Array:
    """How often each resample draws each client. Seeded, so that a page does not flicker."""
    chance = np.random.default_rng(clients)
    draws = (
        np.bincount(chance.integers(clients, size=clients), minlength=clients)
        for _ in range(RESAMPLES)
    )
    return np.array([draw.astype(np.float32) for draw in draws])


def by_client(values: Array, clients: Array) -> Array:
    """Sum the rows that belong to each client."""
    totals = np.zeros((clients.max(initial=-1) + 1, *values.shape[1:]))
    np.add.at(totals, clients, values)
    return totals


def resampled(per_client: Array) -> Array:
    """[client, ...] to the totals of each resample, [resample, ...]."""
    exact = per_client if per_client.dtype.kind == "f" else per_client.astype(np.float32)
    return np.tensordot(client_weights(len(per_client)), exact, axes=1).astype(float)


def standard_error(estimates: Array, clients: Any) -> Array:
    """Over the first axis, without the resamples in which the figure does not exist."""
    known = np.isfinite(estimates)
    values, count = np.where(known, estimates, 0), known.sum(axis=0)
    squares = np.where(known, (values - share(values.sum(axis=0), count)) ** 2, 0)
    return np.asarray(np.sqrt(share(squares.sum(axis=0), count - 1) * share(clients, clients - 1)))


def critical_t(freedom: Any) -> Any:
    return special.stdtrit(np.maximum(freedom, 1), 1 - LEVEL / 2)


def p_value(t_statistic: Any, freedom: Any) -> Any:
    return 2 * special.stdtr(np.maximum(freedom, 1), -np.abs(t_statistic))


def shares_with_intervals(part: Array, whole: Array) -> dict[str, Array]:
    """From counts for each client, [client, ...]: the pooled share and its 95% interval.

    It is Wilson's interval at the sample size that the bootstrap's variance implies (after Korn
    and Graubard 1998), which unlike percentiles still holds for rare labels.
    """
    count = part.sum(axis=0)
    total, clients = (np.broadcast_to(x.sum(axis=0), count.shape) for x in (whole, whole > 0))
    pooled = share(count, total)
    low = high = np.full(count.shape, np.nan)
    if len(part) >= MIN_CLIENTS:
        error = standard_error(share(resampled(part), resampled(whole)), clients)
        size = np.fmin(share(pooled * (1 - pooled), error**2), total)
        low, high = wilson(
            pooled, np.where(clients >= MIN_CLIENTS, size, 0), critical_t(clients - 1)
        )
    return {"count": count, "n": total, "share": pooled, "low": low, "high": high}


def wilson(pooled: Array, size: Array, critical: Any) -> tuple[Array, Array]:
    pull = share(critical**2, size)
    middle, reach = pooled + pull / 2, np.sqrt(pull * pooled * (1 - pooled) + pull**2 / 4)
    return np.clip((middle - reach) / (1 + pull), 0, 1), np.clip(
        (middle + reach) / (1 + pull), 0, 1
    )


def mean_with_interval(values: Array, clients: Array) -> dict[str, float]:
    _, clients = np.unique(clients, return_inverse=True)
    totals = by_client(np.column_stack([values, np.ones(len(values))]), clients)
    mean, reach = float(share(values.sum(), len(values))), np.nan
    if len(totals) >= MIN_CLIENTS:
        reach = critical_t(len(totals) - 1) * standard_error(
            share(*resampled(totals).T), len(totals)
        )
    return {"n": len(values), "mean": mean, "low": mean - reach, "high": mean + reach}


def false_discovery_rates(p: Array) -> Array:
    """Benjamini and Hochberg's q for the tests that were made, and NaN for the rest."""
    from scipy.stats import false_discovery_control

    q, made = np.full(p.shape, np.nan), np.isfinite(p)
    if made.any():
        q[made] = false_discovery_control(p[made])
    return q
