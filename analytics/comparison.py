"""Compare two groups of sessions, with clients as the unit."""

import numpy as np
import pandas as pd

from analytics.caseload import Array, Caseload, share
from analytics.measures import MEASURES, measure, per_session
from analytics.outcomes import measures_in, with_outcome
from analytics.resampling import (
    MIN_CLIENTS,
    critical_t,
    false_discovery_rates,
    resampled,
    standard_error,
)
from analytics.scales import scales_in
from data.errors import TooLittleData
from data.instruments import SCORE
from data.taxonomy import LABEL_IDS

_PERMUTATIONS = 1999
# Before a study's own measure, whose name could be that of a label.
MEASURE_PREFIX = "measure_"


def compare(caseload: Caseload, in_a: Array, in_b: Array) -> pd.DataFrame:
    """Means of client means, B minus A. Sessions in both groups are left out, as are mixed ratings."""
    apart = in_a != in_b
    caseload, in_b = caseload.where(apart), in_b[apart]
    names = [name for name in (*MEASURES, *LABEL_IDS) if measure(name).is_share]
    values = pd.DataFrame({name: per_session(caseload, name) for name in names})
    if len(scales_in(caseload)) == 1:
        values.insert(0, "score", caseload.sessions.score)
    for name in measures_in(caseload.sessions):
        if name != SCORE and len(scales_in(own := with_outcome(caseload, name))) == 1:
            values[f"{MEASURE_PREFIX}{name}"] = own.sessions.score
    groups = [values[side].groupby(caseload.clients[side]).mean() for side in (~in_b, in_b)]
    if min(map(len, groups)) < MIN_CLIENTS - 1:
        raise TooLittleData(
            "A comparison needs {least} clients in each group; these have {a} and {b}. Choose larger groups.",
            least=MIN_CLIENTS - 1,
            a=len(groups[0]),
            b=len(groups[1]),
        )
    # [client, group, measure], NaN where a client has no session in a group.
    means = np.stack(
        [group.reindex(range(caseload.client_count)).to_numpy() for group in groups], axis=1
    )
    known, filled = np.isfinite(means), np.nan_to_num(means)
    sizes, (mean_a, mean_b) = known.sum(axis=0), share(filled.sum(axis=0), known.sum(axis=0))
    enough = np.where(sizes.min(axis=0) >= MIN_CLIENTS - 1, 1, np.nan)
    squares = np.nansum((means - [mean_a, mean_b]) ** 2, axis=(0, 1))
    freedom = sizes.sum(axis=0) - 2
    again = share(resampled(filled), resampled(known))
    reach = (
        critical_t(np.minimum(freedom, len(means) - 1))
        * standard_error(again[:, 1] - again[:, 0], sizes.min(axis=0))
        * enough
    )
    spread = share(np.sqrt(share(squares, freedom)), 1 - share(3, 4 * freedom - 1)).round(12)
    p = np.where(spread > 0, _permutation_p(filled, known), np.nan) * enough
    difference = mean_b - mean_a
    return pd.DataFrame(
        {
            "measure": values.columns,
            "mean_a": mean_a,
            "mean_b": mean_b,
            "clients_a": sizes[0],
            "clients_b": sizes[1],
            "difference": difference,
            "low": difference - reach,
            "high": difference + reach,
            "hedges_g": share(difference, spread) * enough,
            "g_low": share(difference - reach, spread),
            "g_high": share(difference + reach, spread),
            "p": p,
            "q": false_discovery_rates(p),
        }
    )


def _permutation_p(filled: Array, known: Array) -> Array:
    """Clients of one group are dealt out anew. A client of both has their two sides swapped or not."""
    chance, present = np.random.default_rng(0), np.asarray(known.any(axis=2))
    single = np.flatnonzero(present.sum(axis=1) == 1)
    swaps = chance.integers(2, size=(_PERMUTATIONS + 1, len(filled)), dtype=np.int8)
    sides = present[single, 1]
    swaps[:, single] = chance.permuted(np.tile(sides, (len(swaps), 1)), axis=1) != sides
    swaps[0] = 0
    totals = np.stack([filled, known], axis=2).astype(np.float32)
    moved = np.concatenate(
        [
            np.tensordot(rows, totals[:, 1] - totals[:, 0], axes=1)
            for rows in np.array_split(swaps, 8)
        ]
    )
    a, b = totals[:, 0].sum(axis=0) + moved, totals[:, 1].sum(axis=0) - moved
    gaps = np.abs(share(b[:, 0], b[:, 1]) - share(a[:, 0], a[:, 1]))
    return np.asarray((~(gaps < gaps[0] * (1 - 1e-4))).mean(axis=0))
