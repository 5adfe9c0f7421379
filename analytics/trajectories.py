"""How a session changes over its five fifths: the paper's Figure 5."""

import numpy as np
import pandas as pd

from analytics import measures
from analytics.caseload import Caseload, bits, codes, tally
from analytics.resampling import shares_with_intervals
from data.reference.paper import STAGE_CURVES
from data.taxonomy import CHALLENGING

FIFTHS = [1, 2, 3, 4, 5]
_AFTER_CHALLENGE = {
    "extending_after_challenge": "extending",
    "defending_after_challenge": "defending",
}


def trajectory(caseload: Caseload, measure: str) -> pd.DataFrame:
    """`measure` is one of the paper's three curves, or a label as a share of its speaker's acts."""
    if measure in _AFTER_CHALLENGE:
        units = caseload.pairs[["session", "fifth"]]
        counted = np.isin(caseload.pairs.strategy, codes(CHALLENGING), kind="table")
        is_hit = np.isin(caseload.pairs.behavior, codes([_AFTER_CHALLENGE[measure]]))
    else:
        ratio, units = measures.measure(measure), caseload.acts
        counted = np.isin(units.label, codes(ratio.whole), kind="table")
        is_hit = np.isin(units.label, codes(ratio.part))
    clients, fifths = caseload.clients[units.session.to_numpy()], units.fifth.to_numpy() - 1
    counts = tally(
        (caseload.client_count, 5, 2), clients[counted], fifths[counted], is_hit[counted]
    )
    table = pd.DataFrame(
        {"measure": measure, "fifth": FIFTHS}
        | shares_with_intervals(counts[..., 1], counts.sum(axis=2))
    )
    return table.assign(paper_share=STAGE_CURVES.get(measure, np.nan))


def stage_table(caseload: Caseload) -> pd.DataFrame:
    """The paper's three curves side by side."""
    table = pd.DataFrame({"fifth": FIFTHS})
    curves = {measure: trajectory(caseload, measure) for measure in STAGE_CURVES}
    for column in ("share", "n", "low", "high", "paper_share"):
        for measure, curve in curves.items():
            table[measure if column == "share" else f"{measure}_{column}"] = curve[column]
    return table


def places_of(caseload: Caseload, measure: str, fifth: int | None = None) -> pd.DataFrame:
    """The acts or exchanges behind a measure, or behind one point of its curve."""
    if measure in _AFTER_CHALLENGE:
        found = caseload.exchanges
        found = found[found.challenging & (found.behaviors & bits([_AFTER_CHALLENGE[measure]]) > 0)]
    else:
        found = caseload.acts[caseload.acts.label.isin(codes(measures.measure(measure).part))]
    return found[found.fifth == fifth] if fifth else found
