"""The paper's further analyses of strategies, each beside its published values."""

import pandas as pd
import streamlit as st

from analytics import before_challenge, distances, transitions
from analytics.caseload import Caseload
from components.charts import ask, show_chart, show_table
from components.excerpts import show_places
from components.figures import matrices
from components.figures.shares import dots
from components.messages import explained
from components.text import percent_range
from data.i18n import plural, t
from data.reference.paper import BEFORE_CHALLENGE, SESSIONS
from data.taxonomy import COUNSELOR, labels_of, name_of


def paper_source() -> str:
    return t("From Li et al. (ACL 2023), Figure 7: {count:,} sessions.", count=SESSIONS)


def challenge_summary(caseload: Caseload) -> str:
    counts = transitions.challenge_outcomes(caseload)
    if not counts["challenges"]:
        return plural(
            "No challenge was found in {count:,} exchange.",
            "No challenge was found in {count:,} exchanges.",
            len(caseload.exchanges),
        )
    return plural(
        "After {deeper:,} of {count:,} challenge the client went deeper, and after {negative:,} they reacted negatively.",
        "After {deeper:,} of {count:,} challenges the client went deeper, and after {negative:,} they reacted negatively.",
        counts["challenges"],
        **counts,
    )


def reply_summary(caseload: Caseload) -> str:
    counts = transitions.challenge_outcomes(caseload)
    return plural(
        "After {challenged:,} of {count:,} negative reaction the counselor's next move was a challenge.",
        "After {challenged:,} of {count:,} negative reactions the counselor's next move was a challenge.",
        counts["ruptures"],
        **counts,
    )


def after_a_challenge(caseload: Caseload) -> None:
    table = transitions.after_intention(caseload)
    questions = {
        "extending": t("Do clients extend more after a challenge?"),
        "defending": t("Do clients defend more after a challenge?"),
    }
    method = t(
        "Shares of the pairs whose strategy has that intention, with 95% intervals over clients. The paper's value is the mean of its Figure 7's rows."
    )
    for column, (behavior, question) in zip(st.columns(2), questions.items(), strict=True):
        with column:
            rows = table[table.behavior == behavior]
            supporting, challenging = map(percent_range, rows.to_dict("records"))
            ask(
                question,
                t(
                    "After supporting: {supporting}. After challenging: {challenging}.",
                    supporting=supporting,
                    challenging=challenging,
                ),
            )
            drawn = dots(
                list(map(name_of, rows.intention)),
                rows,
                "share",
                reference="paper_share",
                ids=list(rows.intention),
            )
            clicked = show_chart(f"after_{behavior}", drawn, table, method, selectable=True)
            show_places(
                caseload,
                transitions.exchanges_with(
                    caseload,
                    labels_of(COUNSELOR, clicked[0] if clicked else "challenging"),
                    [behavior],
                ),
                f"{behavior}_page",
            )


def before_a_challenge(caseload: Caseload) -> None:
    names = [" → ".join(map(name_of, pattern.split("_"))) for pattern in before_challenge.PATTERNS]
    ask(t("What comes before a challenge that opens the client up?"))
    st.markdown(
        t(
            "The paper found that a challenge goes worse the more negative reactions came before it: mend first, then challenge."
        )
    )
    answered, table = before_challenge.challenges(caseload), None
    with explained():
        table = before_challenge.before_challenge(answered)
    if table is None:
        show_table(
            pd.DataFrame(
                {
                    t("Earlier pattern"): names,
                    t("The paper's coefficient"): list(BEFORE_CHALLENGE.values()),
                }
            )
        )
    else:
        st.markdown(
            t(
                "Here, over {n:,} challenges, the intervals of {count} of the four patterns exclude zero. Association is not cause.",
                n=len(answered),
                count=int((table.low * table.high > 0).sum()),
            )
        )
        drawn = dots(
            names,
            table,
            "coefficient",
            reference="paper_coefficient",
            axis=t("Toward defending ← coefficient → toward extending"),
            number_format=".1f",
        )
        method = t(
            "A logistic regression of extending against defending on the shares of the four earlier patterns, with no intercept. The 95% intervals leave out one client at a time."
        )
        show_chart("before_challenge", drawn, table, method)
    show_places(caseload, answered, "challenges_page")


def similar_strategies(caseload: Caseload) -> None:
    ask(t("Which strategies draw the same reactions?"))
    method = t(
        "The Euclidean distance between two strategies' shares of behaviors, joined by average linkage. Rare strategies look farther apart by chance alone."
    )
    own, published = st.columns(2)
    for column, key, title, matrix in (
        (
            own,
            "distances",
            t("Your selection"),
            distances.usable_rows(transitions.transitions(caseload)),
        ),
        (published, "distances_paper", t("The paper"), transitions.paper_matrix()),
    ):
        with column, explained():
            st.caption(title)
            table = distances.strategy_distances(matrix)
            order, places, heights = distances.clustering(table)
            st.markdown(
                t("The closest two: {0} and {1}.").format(*map(name_of, distances.closest(table)))
            )
            about = paper_source() if key.endswith("paper") else None
            show_chart(
                f"{key}_tree",
                matrices.tree(order, places, heights),
                table.reset_index(),
                method,
                about=about,
            )
            show_chart(
                key, matrices.distance_grid(table, order), table.reset_index(), method, about=about
            )
            means = {
                t("To supporting"): table.mean_to_supporting,
                t("To challenging"): table.mean_to_challenging,
            }
            show_table(pd.DataFrame({t("Mean distance"): table.index.map(name_of), **means}))
