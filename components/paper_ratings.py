"""Negative reactions against the client's rating, beside the paper's."""

import pandas as pd
import streamlit as st

from analytics import reactions
from analytics.caseload import Caseload
from analytics.outcomes import outcome_of
from analytics.resampling import LEVEL
from analytics.scales import PAPER, Scale
from components.charts import ask, show_chart, show_method, show_table
from components.excerpts import show_session_link
from components.figures.ratings import scatter
from components.text import md
from data.errors import TooLittleData
from data.i18n import t
from data.instruments import measure_title
from data.taxonomy import LABELS, name_of
from workflows.presenting.palette import REFERENCE


def show_correlation(scored: Caseload, rated: pd.DataFrame) -> None:
    line = None
    try:
        line = reactions.correlation(rated)
        verdict = (
            t("No clear link")
            if line.p_by_client >= LEVEL
            else t("More negative reactions go with lower ratings")
            if line.r < 0
            else t("More negative reactions go with higher ratings")
        )
        answer = f"{verdict}: " + t(
            "r = {r:.2f} (95% interval {low:.2f} to {high:.2f}; {n:,} sessions).",
            r=line.r,
            low=line.low,
            high=line.high,
            n=line.n,
        )
    except TooLittleData as reason:
        answer = str(reason)
    ask(t("Do negative reactions go with lower ratings?"), answer)
    published = reactions.correlation(reactions.paper_sessions())
    own, paper = st.columns(2) if len(rated) else (None, st.container())
    if own:
        with own:
            st.caption(t("Your selection"))
            method = t(
                "Pearson's r. Its interval comes from a bootstrap over clients. Above 3,000 sessions, an even sample is drawn. Click a point to open its session."
            )
            keys = scored.sessions.key[rated.index].tolist()
            if clicked := show_chart(
                "negative_share",
                scatter(rated, line, keys, outcome=measure_title(outcome_of(scored))),
                rated.assign(client=scored.people, key=keys),
                method,
                selectable=True,
            ):
                show_session_link(scored, clicked[0])
    with paper:
        st.caption(
            about := t("The paper: r = {r:.3f} over {n} sessions", r=published.r, n=published.n)
        )
        method = t(
            "Read off the paper's Figure 3. Its text gives r = -0.208, which differs a little from its own points."
        )
        show_chart(
            "negative_share_paper",
            scatter(reactions.paper_sessions(), published, [], REFERENCE),
            reactions.paper_sessions(),
            method,
            about=about,
        )


def show_mean_ratings(rated: pd.DataFrame, scale: Scale | None) -> None:
    def mean(row: "pd.Series[float]") -> str:
        interval = "" if pd.isna(row.low) else f" ({row.low:.1f}–{row.high:.1f})"
        return f"{row['mean']:.1f}{interval}, n = {row.n:,.0f}" if row.n else "–"

    own, paper = t("Mean rating (95% interval)"), t("The paper")
    method = t("Intervals come from a bootstrap over clients, and need five of them.")
    if scale not in (None, PAPER):
        st.caption(
            md(
                t(
                    "Your ratings are on {scale} and the paper's on 4 to 20: compare the pattern, not the numbers.",
                    scale=scale,
                )
            )
        )
    left, right = st.columns(2)
    with left:
        ask(t("At what share do ratings fall?"))
        bands, published = (
            reactions.score_by_band(rated),
            reactions.score_by_band(reactions.paper_sessions()),
        )
        names = [f"{low:.1%}–{high:.1%}" for low, high in zip(bands["from"], bands.to, strict=True)]
        show_table(
            pd.DataFrame(
                {
                    t("Negative reactions"): names,
                    own: bands.apply(mean, axis=1),
                    paper: published["mean"],
                }
            )
        )
        show_method(
            "score_by_band", bands.assign(paper_mean=published["mean"], paper_n=published.n), method
        )
    with right:
        ask(t("Which reactions go with the lowest?"))
        where = reactions.score_where(rated)
        names = [
            name_of(x)
            if x in LABELS
            else t("All sessions")
            if x == "all"
            else t("Any negative reaction")
            for x in where.behavior
        ]
        show_table(
            pd.DataFrame(
                {t("Sessions with"): names, own: where.apply(mean, axis=1), paper: where.paper_mean}
            )
        )
        show_method("score_by_behavior", where, method)
