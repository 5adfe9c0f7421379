"""Which strategies draw the same reactions: the paper's Table 12."""

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from analytics.caseload import Array
from analytics.transitions import THIN_ROW
from data.errors import TooLittleData
from data.taxonomy import CHALLENGING, SUPPORTING


def usable_rows(transitions: pd.DataFrame) -> pd.DataFrame:
    """The matrix of shares, for the strategies that were used often enough."""
    frequent = transitions[
        (transitions.n >= THIN_ROW) & transitions.strategy.isin(SUPPORTING + CHALLENGING)
    ]
    return frequent.pivot_table("share", "strategy", "behavior", sort=False)


def strategy_distances(matrix: pd.DataFrame) -> pd.DataFrame:
    """Between the rows, then each one's mean distance to the other members of each intention."""
    matrix = matrix.dropna()
    if len(matrix) < 3:
        raise TooLittleData(
            "Comparing strategies needs three that were each answered {least} times, and has {count}. Select more sessions.",
            least=THIN_ROW,
            count=len(matrix),
        )
    table = pd.DataFrame(
        squareform(pdist(matrix)), matrix.index.rename("strategy"), list(matrix.index)
    )
    others = table.mask(np.eye(len(table), dtype=bool))
    return table.assign(
        mean_to_supporting=others.filter(SUPPORTING).mean(axis=1),
        mean_to_challenging=others.filter(CHALLENGING).mean(axis=1),
    )


def clustering(distances: pd.DataFrame) -> tuple[list[str], Array, Array]:
    """Average linkage: the strategies in order, and the places and heights of each join's corners."""
    links = hierarchy.linkage(
        squareform(distances[distances.index].to_numpy()), "average", optimal_ordering=True
    )
    tree = hierarchy.dendrogram(links, labels=list(distances.index), no_plot=True)
    return tree["ivl"], (np.array(tree["icoord"]) - 5) / 10, np.array(tree["dcoord"])


def closest(distances: pd.DataFrame) -> list[str]:
    square = distances[distances.index].to_numpy() + np.diag(np.full(len(distances), np.inf))
    return [distances.index[place] for place in np.unravel_index(square.argmin(), square.shape)]
