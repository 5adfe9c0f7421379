"""One counselor's course over time, as the drift page shows it."""

import streamlit as st

from analytics import measures, trends
from analytics.caseload import Caseload
from analytics.outcomes import outcome_of
from analytics.resampling import LEVEL
from components.browser import translated
from components.charts import ask, describe_selection, show_chart
from components.excerpts import show_session_link
from components.figures.ratings import control_chart
from components.filters import which_counselor
from components.messages import explained
from components.text import md
from data.errors import TooLittleData
from data.i18n import t
from data.instruments import measure_title
from workflows.presenting.palette import OWN, colour_of


def one_counselor(caseload: Caseload) -> Caseload:
    names = sorted(caseload.sessions.counselor.dropna().unique())
    if not names:
        st.caption(t("No session names its counselor, so they are taken to be one person's."))
        return caseload
    chosen = which_counselor(names) if len(names) > 1 else names[0]
    own = caseload.where(caseload.sessions.counselor == chosen)
    shown = t("Counselor: {name}. Sessions: {count:,}.", name=chosen, count=len(own))
    if unnamed := caseload.sessions.counselor.isna().sum():
        shown += " " + t("Left out, because they name no counselor: {count:,}.", count=unnamed)
    st.caption(md(shown))
    describe_selection(shown)
    return own


def show_course(caseload: Caseload, measure: str | None) -> None:
    """Of a measure, or with None of the clients' ratings."""
    values = (
        measures.per_session(caseload, measure) if measure else caseload.sessions.score.to_numpy()
    )
    series = trends.dated_series(caseload, values)
    if series.empty:
        raise TooLittleData("This needs sessions with a date. Add dates on the Sessions page.")
    with explained():
        found, unit = trends.trend(series), 100 if measure else 1
        size = t(
            "{slope:+.2f} points a month (95% interval {low:+.2f} to {high:+.2f}; sessions: {sessions}, clients: {clients}).",
            slope=found.slope * unit, low=found.low * unit, high=found.high * unit, sessions=found.sessions, clients=found.clients,
        )  # fmt: skip
        st.markdown(
            md(f"{t('There is a trend:') if found.p < LEVEL else t('No clear trend:')} {size}")
        )
    chart = trends.control_chart(series)
    if chart.is_change.any():
        st.markdown(
            t(
                "The level shifted around {dates}.",
                dates=", ".join(f"{day:%Y-%m-%d}" for day in chart.date[chart.is_change]),
            )
        )
    axis = measures.measure_name(measure) if measure else measure_title(outcome_of(caseload))
    drawn = control_chart(
        chart,
        axis,
        colour=colour_of("challenging" if measure == "challenging_share" else "supporting")
        if measure
        else OWN,
        number_format=".0%" if measure else "",
    )
    method = t(
        "The trend comes from a mixed model in which each client has a level of their own. A cross marks a session "
        "beyond three standard deviations, where chance alone puts fewer than 1 in 20. A change point is shown when "
        "chance would produce as strong a one less than 1 time in 20; that needs 12 sessions of 8 clients. Click a point to open its session."
    )
    if clicked := show_chart(
        f"course_{measure or 'rating'}",
        drawn,
        chart.drop(columns="client"),
        method,
        selectable=True,
    ):
        show_session_link(caseload, clicked[0])


def show_strategy_drift(caseload: Caseload) -> None:
    ask(t("Is the mix of strategies changing?"))
    measure = st.segmented_control(
        t("Strategy"),
        names := {name: measures.measure_name(name) for name in measures.STRATEGY_MIX},
        key=translated("strategy_drift"),
        persist_state="session",
        default=measures.STRATEGY_MIX[0],
        required=True,
        format_func=names.__getitem__,
        label_visibility="collapsed",
    )
    with explained():
        show_course(caseload, measure)
