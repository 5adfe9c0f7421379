"""Compare two groups of sessions: counselors, periods, tags or languages."""

import datetime as dt
from dataclasses import replace

import pandas as pd
import streamlit as st

from analytics import measures, trajectories
from analytics.comparison import compare
from analytics.resampling import LEVEL
from analytics.scales import scales_in
from components.browser import translated
from components.charts import ask, show_chart, show_table
from components.excerpts import show_places
from components.figures.shares import dots
from components.filters import selected_caseload
from data.errors import TooLittleData
from data.i18n import t
from workflows.selection import Selection

MOST_NAMED = 6

st.title(t("Compare groups"), anchor=False)
caseload = selected_caseload()
sessions = caseload.sessions
everyone = Selection(invented=bool(sessions.invented.any()))
kinds = {
    "counselors": t("Counselor"),
    "period": t("Period"),
    "tags": t("Tag"),
    "languages": t("Language"),
}
kind = st.segmented_control(
    t("Compare by"),
    kinds,
    default="counselors",
    required=True,
    format_func=kinds.__getitem__,
    key=translated("compare_by"),
    persist_state="session",
)
left, right = st.columns(2)
if kind == "period":
    if sessions.date.nunique() < 2:
        raise TooLittleData("This needs sessions with a date. Add dates on the Sessions page.")
    first, middle, last = (pd.Timestamp(day).date() for day in sessions.date.quantile([0, 0.5, 1]))
    spans = [
        column.date_input(
            name,
            span,
            dt.date.min,
            dt.date.max,
            format="YYYY-MM-DD",
            key=f"period_{side}",
            persist_state="session",
        )
        for side, column, name, span in (
            ("a", left, t("Group A"), (first, middle)),
            (
                "b",
                right,
                t("Group B"),
                (middle + dt.timedelta(1), max(last, middle + dt.timedelta(1))),
            ),
        )
    ]
    in_a, in_b = (
        replace(everyone, since=min(span, default=None), until=max(span, default=None)).matches(
            sessions
        )
        for span in spans
    )
else:
    options = sorted(
        {
            "counselors": sessions.counselor,
            "tags": sessions.tags.explode(),
            "languages": sessions.language,
        }[kind]
        .dropna()
        .unique()
    )
    # One who is chosen stays so, even if the filters leave them no session.
    options = sorted(
        {*options, *(x for side in "ab" for x in st.session_state.get(f"group_{side}_{kind}", []))}
    )
    a = left.multiselect(
        t("Group A"), options, options[:1], key=f"group_a_{kind}", persist_state="session"
    )
    b = right.multiselect(
        t("Group B"),
        options,
        placeholder=t("All the others"),
        key=f"group_b_{kind}",
        persist_state="session",
    )
    if not a:
        raise TooLittleData(
            "Choose group A. If there is nothing to choose, add counselors or tags on the Sessions page: a tag can mark AI counselors, for example."
        )
    in_a = replace(everyone, **{kind: tuple(a)}).matches(sessions)  # type: ignore[arg-type]
    in_b = replace(everyone, **{kind: tuple(b)}).matches(sessions) if b else ~in_a  # type: ignore[arg-type]

table = compare(caseload, in_a.to_numpy(), in_b.to_numpy())
table["name"] = [
    t("Client's rating") if name == "score" else measures.measure_name(name)
    for name in table.measure
]
clear = table[table.q < LEVEL].sort_values("hedges_g", key=abs, ascending=False)
sizes = t("A has {a} clients and B has {b}.", a=table.clients_a.max(), b=table.clients_b.max())
answer = (
    t("Beyond chance: {names}.", names=", ".join(clear["name"].head(MOST_NAMED)))
    + (" " + t("And {count} more, starred below.", count=len(clear) - MOST_NAMED))
    * (len(clear) > MOST_NAMED)
    if len(clear)
    else t("No difference stands out from chance, which does not show that there is none.")
)
ask(t("How do the two groups differ?"), f"{answer} {sizes}")
st.caption(t("The groups see different clients, so a difference need not come from the counselor."))
if len(scales_in(caseload)) > 1:
    st.caption(t("Ratings are left out, because they are on different scales."))
method = t(
    "Each client counts once in a group, by the mean of their sessions; a session in both groups is left out. The effect size is "
    "Hedges' g, with a bootstrap interval. The p comes from permuting clients, and q corrects it for the number of measures."
)
shown = table.dropna(subset="hedges_g")
if left_out := list(table["name"][table.hedges_g.isna()]):
    st.caption(
        t(
            "Not shown, because they do not vary or have too few clients: {names}.",
            names=", ".join(left_out),
        )
    )
drawn = dots(
    list(shown["name"] + (shown.q < LEVEL).map({True: " *", False: ""})),
    shown.assign(low=shown.g_low, high=shown.g_high),
    "hedges_g",
    ids=list(shown.measure),
    axis=t("More in A ← effect size → more in B"),
    number_format=".1f",
)
left, right = st.columns([3, 2])
with left:
    clicked = show_chart("comparison", drawn, table, method, selectable=True)
with right:
    means = {
        side.upper(): [
            f"{x:.1f}" if name == "score" else f"{x:.1%}"
            for name, x in zip(shown.measure, shown[f"mean_{side}"], strict=True)
        ]
        for side in "ab"
    }
    show_table(
        pd.DataFrame({t("Measure"): shown["name"], **means, "q": shown.q.map("{:.3f}".format)})
    )
if clicked and clicked[0] != "score":
    for column, name, group in zip(
        st.columns(2),
        (t("Group A"), t("Group B")),
        (caseload.where(in_a), caseload.where(in_b)),
        strict=True,
    ):
        with column:
            st.caption(name)
            show_places(group, trajectories.places_of(group, clicked[0]), f"{name}_page")
