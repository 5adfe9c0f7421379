"""A counselor's own patterns: what tends to open their clients up, and what meets defence."""

import streamlit as st

from analytics import transitions
from components.charts import ask, show_chart
from components.excerpts import show_places
from components.figures.shares import dots
from components.filters import selected_caseload
from components.session.notes import goals
from components.sign_in import viewer, workspace
from components.text import percent_range
from components.trends import one_counselor, show_strategy_drift
from data.i18n import t
from data.taxonomy import DEEPER, NEGATIVE, name_of
from workflows.supervision import goals_in

st.title(t("Counselor's patterns"), anchor=False)
caseload = one_counselor(selected_caseload())
st.caption(
    t(
        "These describe what followed, with these clients. They are for reflection, and are not a grade."
    )
)

questions = {
    "opens": (t("What tends to open clients up?"), DEEPER),
    "resisted": (t("What tends to meet defence?"), NEGATIVE),
}
for column, (key, (question, behaviors)) in zip(st.columns(2), questions.items(), strict=True):
    with column:
        table = transitions.followed_by(caseload, behaviors)
        leaders = transitions.clear_leaders(table).to_dict("records")
        ask(
            question,
            t(
                "Clearly more than the other strategies: {name}, {share}.",
                name=name_of(leaders[0]["strategy"]),
                share=percent_range(leaders[0]),
            )
            if leaders
            else t("No strategy stands clearly apart in these sessions; the counts are below."),
        )
        if table.empty:
            continue
        names = [
            f"{name_of(row['strategy'])} ({row['count']}/{row['n']})"
            for row in table.to_dict("records")
        ]
        method = t(
            "The share of each strategy's pairs with such a behavior. Lines are 95% intervals over clients. Click a point to read its exchanges."
        )
        if clicked := show_chart(
            key,
            dots(names, table, "share", reference="paper_share", ids=list(table.strategy)),
            table,
            method,
            selectable=True,
        ):
            show_places(
                caseload, transitions.exchanges_with(caseload, clicked, behaviors), f"{key}_page"
            )

show_strategy_drift(caseload)
if viewer().may("read"):
    found = goals_in(workspace(), caseload.sessions)
    ask(
        t("What are the goals?"),
        None if found else t("None is set yet. Add one under Notes on a session's page."),
    )
    goals(found[::-1], t("Goal"))
