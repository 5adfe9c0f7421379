"""A session's figures against the next session's outcome."""

import streamlit as st

from analytics import measures, trajectories
from analytics.caseload import Caseload
from analytics.next_session import PREDICTORS, next_session_effects
from analytics.outcomes import outcome_of
from analytics.resampling import LEVEL
from components.browser import translated
from components.charts import ask, show_chart
from components.excerpts import show_places
from components.figures.shares import dots
from data.i18n import t
from data.instruments import measure_title


def show_next_session(caseload: Caseload) -> None:
    names = {name: measures.measure_name(name) for name in PREDICTORS}
    predictor = st.selectbox(
        t("In this session"),
        names,
        format_func=names.__getitem__,
        key=translated("predictor"),
        width=300,
        persist_state="session",
    )
    table, outcome = next_session_effects(caseload, predictor), measure_title(outcome_of(caseload))
    titles = [t("Within a client"), t("Between clients")]
    found = [
        t(
            "{where}: {verdict}, {size:+.2f} (95% interval {low:+.2f} to {high:+.2f}).",
            where=title,
            verdict=t("a link") if row.p < LEVEL else t("no clear link"),
            size=row.coefficient,
            low=row.low,
            high=row.high,
        )
        for title, row in zip(titles, table.itertuples(), strict=True)
    ]
    size = t(
        "Over {sessions:,} sessions of {clients:,} clients. Association is not cause.",
        sessions=table.sessions[0],
        clients=table.clients[0],
    )
    ask(
        t("Does “{predictor}” go with the next session's outcome?", predictor=names[predictor]),
        " ".join([*found, size]),
    )
    method = t(
        "A mixed model with a level for each client and a trend over sessions. Within a client: a session that is ten points above that client's own mean. "
        "Between clients: a client whose mean is ten points higher. It does not adjust for the same session's outcome."
    )
    axis = t("{outcome}: points for ten percentage points", outcome=outcome)
    show_chart(
        "next_session",
        dots(titles, table, "coefficient", axis=axis, number_format=".1f"),
        table,
        method,
    )
    show_places(caseload, trajectories.places_of(caseload, predictor), "next_session_page")
