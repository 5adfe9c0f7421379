"""What follows what: the paper's Figures 4 and 7, and the same the other way round."""

from functools import cache

import numpy as np
import pandas as pd

from analytics.caseload import Array, Caseload, bits, pairs_in, share, tally
from analytics.resampling import (
    false_discovery_rates,
    p_value,
    resampled,
    shares_with_intervals,
    standard_error,
)
from data.reference import paper
from data.taxonomy import BEHAVIORS, DEEPER, GROUP_OF, INTENTIONS, NEGATIVE, REACTIONS, STRATEGIES

# A share of fewer pairs than this is drawn faded.
THIN_ROW, THIN_CELL = 10, 3
MIN_CLIENTS_TO_TEST = 10
_MIN_EXPECTED = 10
_IN_INTENTION = np.array([[GROUP_OF[s] == group for s in STRATEGIES] for group in INTENTIONS], int)
_IN_REACTION = np.array([[GROUP_OF[b] == group for group in REACTIONS] for b in BEHAVIORS], int)


@cache
def paper_matrix() -> pd.DataFrame:
    """Strategies by behaviors. The paper has no row for the counselor's "other"."""
    return pd.read_csv(paper.FIGURE_7, index_col=0).reindex(index=STRATEGIES, columns=BEHAVIORS)


def pair_counts(caseload: Caseload, *, reverse: bool = False) -> Array:
    """[client, strategy, behavior]."""
    pairs = pairs_in(caseload.replies) if reverse else caseload.pairs
    shape = (caseload.client_count, len(STRATEGIES), len(BEHAVIORS))
    return tally(
        shape,
        caseload.clients[pairs.session.to_numpy()],
        pairs.strategy,
        pairs.behavior - len(STRATEGIES),
    )


def transitions(caseload: Caseload) -> pd.DataFrame:
    table = cell_table(pair_counts(caseload), strategy=STRATEGIES, behavior=BEHAVIORS)
    table["paper_share"] = paper_matrix().to_numpy().ravel()
    return table.assign(difference=table["share"] - table.paper_share)


def reverse_transitions(caseload: Caseload) -> pd.DataFrame:
    """What counselors do after each behavior."""
    return cell_table(
        pair_counts(caseload, reverse=True).swapaxes(1, 2), behavior=BEHAVIORS, strategy=STRATEGIES
    )


def rolled_up(caseload: Caseload) -> pd.DataFrame:
    return cell_table(
        _IN_INTENTION @ pair_counts(caseload) @ _IN_REACTION,
        intention=INTENTIONS,
        reaction=REACTIONS,
    )


def after_intention(caseload: Caseload) -> pd.DataFrame:
    """Each behavior after supporting and after challenging. The paper's is the mean of its rows."""
    table = cell_table(
        (_IN_INTENTION @ pair_counts(caseload))[:, :2], intention=INTENTIONS[:2], behavior=BEHAVIORS
    )
    published = paper_matrix().groupby(GROUP_OF).mean().loc[INTENTIONS[:2]]
    return table.assign(paper_share=published.to_numpy().ravel())


def followed_by(caseload: Caseload, behaviors: list[str]) -> pd.DataFrame:
    """For each strategy in use, the share of its pairs with one of `behaviors`. Highest first.

    `others_high` is the upper end of the interval for all the other strategies together.
    """
    counts = pair_counts(caseload)
    part, whole = counts[..., np.isin(BEHAVIORS, behaviors)].sum(axis=2), counts.sum(axis=2)
    shares = shares_with_intervals(part, whole)
    rest = shares_with_intervals(*(x.sum(axis=1, keepdims=True) - x for x in (part, whole)))
    table = pd.DataFrame(
        {
            "strategy": STRATEGIES,
            **shares,
            "others_high": rest["high"],
            "paper_share": paper_matrix()[behaviors].sum(axis=1, min_count=1).to_numpy(),
        }
    )
    return table[table.n > 0].sort_values("share", ascending=False)


def standing_out(followed: pd.DataFrame) -> pd.DataFrame:
    """The rows of `followed_by` that beat the overall share on more than a case or two."""
    overall = share(followed["count"].sum(), followed.n.sum())
    enough = (followed.n >= THIN_ROW) & (followed["count"] >= THIN_CELL)
    # By the interval's lower end, so that a rare strategy does not lead by luck.
    return followed[enough & (followed["share"] > overall)].sort_values(
        ["low", "share"], ascending=False
    )


def clear_leaders(followed: pd.DataFrame) -> pd.DataFrame:
    """Those of `standing_out` whose interval lies wholly above that of all the other strategies."""
    return standing_out(followed).query("low > others_high")


def challenge_outcomes(caseload: Caseload) -> dict[str, int]:
    """Counts of exchanges: challenges and their answers, and what came after negative reactions."""
    exchanges = caseload.exchanges
    challenges = exchanges.challenging.to_numpy()
    replies = caseload.replies[caseload.replies.negative]
    return {
        "challenges": int(challenges.sum()),
        "deeper": int((challenges & (exchanges.behaviors & bits(DEEPER) > 0)).sum()),
        "negative": int((challenges & exchanges.negative).sum()),
        "ruptures": len(replies),
        "challenged": int(replies.challenging.sum()),
    }


def most_telling_cell(table: pd.DataFrame) -> tuple[str, str]:
    """The one to read first: the fullest in which the client went deeper or reacted negatively."""
    names = table.iloc[:, :2]
    is_telling = names.isin([*DEEPER, *NEGATIVE, "negative"]).any(axis=1) & (table["count"] > 0)
    row, column = names.iloc[np.lexsort((table["count"], is_telling))[-1]]
    return row, column


def exchanges_with(
    caseload: Caseload, strategies: list[str], behaviors: list[str], *, reverse: bool = False
) -> pd.DataFrame:
    """The places behind a cell."""
    exchanges = caseload.replies if reverse else caseload.exchanges
    return exchanges[
        (exchanges.strategies & bits(strategies) > 0) & (exchanges.behaviors & bits(behaviors) > 0)
    ]


def cell_table(counts: Array, **axes: list[str]) -> pd.DataFrame:
    columns = shares_with_intervals(counts, counts.sum(axis=2, keepdims=True)) | _residuals(counts)
    index = pd.MultiIndex.from_product(list(axes.values()), names=list(axes))
    return pd.DataFrame(
        {name: column.ravel() for name, column in columns.items()}, index
    ).reset_index()


def _residuals(counts: Array) -> dict[str, Array]:
    """Haberman's adjusted residuals, made smaller wherever the bootstrap finds more spread."""

    def margins(tables: Array) -> tuple[Array, Array, Array]:
        total = tables.sum(axis=(-2, -1), keepdims=True)
        rows, columns = (share(tables.sum(axis=axis, keepdims=True), total) for axis in (-1, -2))
        return rows, columns, rows * columns * total

    observed = counts.sum(axis=0)
    rows, columns, expected = margins(observed)
    error, p = np.sqrt(expected * (1 - rows) * (1 - columns)), np.full(observed.shape, np.nan)
    if len(counts) >= MIN_CLIENTS_TO_TEST:
        tables, clients = resampled(counts), (counts.sum(axis=2, keepdims=True) > 0).sum(axis=0)
        error = np.fmax(error, standard_error(tables - margins(tables)[2], len(counts)))
        testable = (expected >= _MIN_EXPECTED) & (clients >= MIN_CLIENTS_TO_TEST)
        p = np.where(testable, p_value(share(observed - expected, error), clients - 1), np.nan)
    return {
        "residual": share(observed - expected, error),
        "q": false_discovery_rates(p),
        "expected": expected,
        "adjusted_residual": share(
            observed - expected, np.sqrt(expected * (1 - rows) * (1 - columns))
        ),
        "yules_q": yules_q(observed),
    }


def yules_q(observed: Array) -> Array:
    """For each cell against all the others, from -1 to 1."""
    row, column = (observed.sum(axis=axis, keepdims=True) - observed for axis in (1, 0))
    alike, unlike = observed * 1.0 * (observed.sum() - observed - row - column), row * 1.0 * column
    return share(alike - unlike, alike + unlike)
