"""Helping stages: the stretches of a session, the moves between them, and what suits each."""

from itertools import pairwise

import numpy as np
import pandas as pd

from analytics.caseload import Array, Caseload, bits, codes, share, tally
from analytics.resampling import by_client, shares_with_intervals
from analytics.transitions import THIN_ROW, paper_matrix
from data.i18n import translatable
from data.taxonomy import CHALLENGING, DEEPER, NEGATIVE, STAGES, SUPPORTING
from data.track import NONE

OPENING, EXPLORATION, INSIGHT, ACTION, CLOSING = range(len(STAGES))
MOVES = {
    "forward": translatable("Forward"),
    "skipped": translatable("Forward by more than a stage"),
    "back": translatable("Back"),
    "back_after_resistance": translatable("A step back after resistance"),
    "crisis": translatable("Into crisis"),
}
# Advice is premature while the client has spoken fewer times than this in exploration or insight.
EXPLORED_AFTER = 4


def stage_moves(session: Caseload) -> pd.DataFrame:
    """Each change of stage, and each risk cue that does not follow closely on another."""
    sentences, exchanges = session.sentences, session.exchanges
    staged = np.flatnonzero(sentences["stage"] != NONE)
    rows: list[tuple[int, str, str | None, str | None]] = []
    for before, place in pairwise(staged.tolist()):
        old, new = sentences["stage"][[before, place]]
        if new < old:
            resisted = exchanges.negative[exchanges.answer <= place].tail(2).any()
            rows.append(
                (place, "back_after_resistance" if resisted else "back", STAGES[old], STAGES[new])
            )
        elif new > old:
            rows.append(
                (place, "forward" if new == old + 1 else "skipped", STAGES[old], STAGES[new])
            )
    cues = np.flatnonzero(sentences["risk"] != NONE)
    rows += [
        (place, "crisis", None, None)
        for place in cues[np.diff(sentences["floor"][cues], prepend=-99) > 6]
    ]
    table = pd.DataFrame(
        sorted(rows, key=lambda row: row[0]), columns=["first", "move", "old", "new"]
    )
    return table.assign(turn=sentences["turn"][table["first"].to_numpy(int)])


def stage_by_fifth(caseload: Caseload) -> pd.DataFrame:
    acts = caseload.acts[caseload.acts.stage != NONE]
    counts = tally((5, len(STAGES)), acts.fifth - 1, acts.stage)
    index = pd.MultiIndex.from_product([range(1, 6), STAGES], names=["fifth", "stage"])
    return pd.DataFrame(
        {
            "count": counts.ravel(),
            "share": share(counts, counts.sum(axis=1, keepdims=True)).ravel(),
        },
        index,
    ).reset_index()


def time_per_stage(caseload: Caseload) -> pd.DataFrame:
    """As a share of turns, since most transcripts carry no times."""
    sentences, session = caseload.sentences, caseload.session_of
    opens_turn = (np.diff(sentences["turn"], prepend=-1) != 0) | (np.diff(session, prepend=-1) != 0)
    counted = opens_turn & (sentences["stage"] != NONE)
    counts = tally(
        (caseload.client_count, len(STAGES)),
        caseload.clients[session[counted]],
        sentences["stage"][counted],
    )
    return pd.DataFrame(
        {"stage": STAGES} | shares_with_intervals(counts, counts.sum(axis=1, keepdims=True))
    )


def premature_advice(caseload: Caseload) -> pd.DataFrame:
    """Each session's first such exchange. Advice that follows a request or a risk cue is not one."""
    exchanges = caseload.exchanges
    by_session = exchanges.session
    told = exchanges.stage.isin([EXPLORATION, INSIGHT]) & (
        exchanges.behaviors & bits(["giving_information", *DEEPER]) > 0
    )
    explored = told.groupby(by_session).cumsum() - told >= EXPLORED_AFTER
    was_asked = (
        exchanges.behaviors.groupby(by_session).shift(fill_value=0) & bits(["reasonable_request"])
        > 0
    )
    advice = (exchanges.strategies & bits(["invite_new_actions"]) > 0) & exchanges.stage.isin(
        [EXPLORATION, ACTION]
    )
    early = exchanges[advice & ~explored & ~was_asked & (exchanges.fifth <= 3)].drop_duplicates(
        "session"
    )
    tracks = caseload.sessions.track
    after_cue = [
        (tracks[n]["risk"][:first] != NONE).any()
        for n, first in zip(early.session, early["first"], strict=True)
    ]
    return early[~np.array(after_cue, bool)]


def premature_advice_rate(caseload: Caseload) -> dict[str, Array]:
    happened = np.isin(np.arange(len(caseload)), premature_advice(caseload).session)
    return shares_with_intervals(
        *(by_client(x, caseload.clients).astype(int) for x in (happened, np.ones(len(caseload))))
    )


def suited_strategies(caseload: Caseload, stage: str | None) -> pd.DataFrame:
    """By what followed them in this stage. With too few to compare, by the paper's matrix (n is NaN)."""
    pairs = caseload.pairs[caseload.pairs.stage == (STAGES.index(stage) if stage else NONE)]
    rows: list[tuple[str, float, float, float]] = []
    for strategy in SUPPORTING + CHALLENGING:
        after = pairs.behavior[pairs.strategy == codes([strategy])[0]]
        if len(after) >= THIN_ROW:
            rows.append(
                (
                    strategy,
                    after.isin(codes(DEEPER)).mean(),
                    after.isin(codes(NEGATIVE)).mean(),
                    len(after),
                )
            )
    if len(rows) < 4:
        rows = [
            (s, row[DEEPER].sum(), row[NEGATIVE].sum(), np.nan)
            for s, row in paper_matrix().dropna().iterrows()
        ]
    table = pd.DataFrame(rows, columns=["strategy", "deeper", "negative", "n"])
    return table.loc[(table.negative - table.deeper).sort_values().index]
