"""Compare two groups of sessions: conditions, counselors, periods, tags or languages."""

import datetime as dt
from dataclasses import replace

import pandas as pd
import streamlit as st

from analytics import measures, trajectories
from analytics.comparison import MEASURE_PREFIX, compare
from analytics.corrected import corrected_differences
from analytics.outcomes import levels_in, measures_in, values_of, with_outcome
from analytics.resampling import LEVEL
from analytics.scales import scales_in
from components.browser import translated
from components.charts import ask, show_chart, show_table
from components.excerpts import show_places
from components.figures.shares import dots
from components.filters import grouping, selected_groups
from components.sample_check import wants_correction
from components.text import md
from data.errors import TooLittleData
from data.i18n import t
from data.instruments import SCORE, measure_title
from workflows.presenting.study_wording import correction_method
from workflows.selection import Selection

MOST_NAMED = 6

st.title(t("Compare groups"), anchor=False)
caseload, _ = selected_groups()
sessions = caseload.sessions
everyone = Selection(invented=bool(sessions.invented.any()))
levels = levels_in(sessions)
variables = {
    f"variable_{name}": name
    for name in sorted(levels, key=lambda x: (x != grouping(), len(levels[x]) < 2, len(levels[x])))
}
kinds = {key: md(name) for key, name in variables.items()} | {
    "counselors": t("Counselor"),
    "period": t("Period"),
    "tags": t("Tag"),
    "languages": t("Language"),
}
kind = st.segmented_control(
    t("Compare by"),
    kinds,
    default=next(iter(kinds)),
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
    name_a, name_b = (" – ".join(map(str, span)) for span in spans)
else:
    variable = variables.get(kind)
    options = (
        levels[variable]
        if variable
        else sorted(
            {
                "counselors": sessions.counselor,
                "tags": sessions.tags.explode(),
                "languages": sessions.language,
            }[kind]
            .dropna()
            .unique()
        )
    )
    # One who is chosen stays so, even if the filters leave them no session.
    kept = (x for side in "ab" for x in st.session_state.get(f"group_{side}_{kind}", []))
    options = list(dict.fromkeys([*options, *kept]))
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
    if variable:
        values, b = values_of(sessions, variable), b or [x for x in options if x not in a]
        in_a, in_b = values.isin(a), values.isin(b)
    else:
        in_a = replace(everyone, **{kind: tuple(a)}).matches(sessions)  # type: ignore[arg-type]
        in_b = replace(everyone, **{kind: tuple(b)}).matches(sessions) if b else ~in_a  # type: ignore[arg-type]
    name_a, name_b = (
        f"{variable} = " * bool(variable) + ", ".join(x)[:40] if x else t("All the others")
        for x in (a, b)
    )


def sizes(count_a: int, count_b: int) -> str:
    return t(
        "Clients: {count_a} in {a}, and {count_b} in {b}.",
        a=name_a,
        b=name_b,
        count_a=count_a,
        count_b=count_b,
    )


named = {"group_a": name_a, "group_b": name_b}
if wants_correction(caseload):
    table = corrected_differences(caseload, in_a.to_numpy(), in_b.to_numpy()).assign(**named)
    shown = table.dropna(subset="low")
    answer = t(
        "Corrected intervals that exclude zero: {clear} of {count}. About one in twenty does so by chance.",
        count=len(shown),
        clear=int((shown.low * shown.high > 0).sum()),
    )
    counts = (caseload.where(x).client_count for x in (in_a & ~in_b, in_b & ~in_a))
    ask(t("How do the two groups differ?"), f"{answer} {sizes(*counts)}")
    drawn = dots(
        list(map(measures.measure_name, shown.measure)),
        shown,
        "difference",
        reference="model_difference",
        reference_name=t("The model alone"),
        own_name=t("Corrected"),
        axis=t("More in {a} ← share → more in {b}", a=name_a, b=name_b),
    )
    show_chart("corrected_differences", drawn, table, correction_method())
    st.stop()

table = compare(caseload, in_a.to_numpy(), in_b.to_numpy()).assign(**named)
outcomes = {SCORE: SCORE} | {MEASURE_PREFIX + name: name for name in measures_in(sessions)}
table["name"] = [
    measure_title(outcomes[x]) if x in outcomes else measures.measure_name(x) for x in table.measure
]
table = table.sort_values("measure", key=lambda x: ~x.isin(outcomes), kind="stable")
clear = table[table.q < LEVEL].sort_values("hedges_g", key=abs, ascending=False)
answer = (
    t("Beyond chance: {names}.", names=", ".join(clear["name"].head(MOST_NAMED)))
    + (" " + t("And {count} more, starred below.", count=len(clear) - MOST_NAMED))
    * (len(clear) > MOST_NAMED)
    if len(clear)
    else t("No difference stands out from chance, which does not show that there is none.")
)
ask(
    t("How do the two groups differ?"),
    f"{answer} {sizes(table.clients_a.max(), table.clients_b.max())}",
)
if kind == "counselors":
    st.caption(
        t("The groups see different clients, so a difference need not come from the counselor.")
    )
if any(len(scales_in(with_outcome(caseload, x))) > 1 for x in outcomes.values()):
    st.caption(t("Ratings are left out, because they are on different scales."))
method = t(
    "Each client counts once in a group, by the mean of their sessions; a session in both groups is left out. The effect size is "
    "Hedges' g, with a bootstrap interval. The p comes from permuting clients, and q corrects it for the number of measures."
)
shown = table.dropna(subset="hedges_g")
if left_out := list(table["name"][table.hedges_g.isna()]):
    st.caption(
        md(
            t(
                "Not shown, because they do not vary or have too few clients: {names}.",
                names=", ".join(left_out),
            )
        )
    )
drawn = dots(
    list(shown["name"] + (shown.q < LEVEL).map({True: " *", False: ""})),
    shown.assign(low=shown.g_low, high=shown.g_high),
    "hedges_g",
    ids=list(shown.measure),
    axis=t("More in {a} ← effect size → more in {b}", a=name_a, b=name_b),
    number_format=".1f",
)
left, right = st.columns([3, 2])
with left:
    clicked = show_chart("comparison", drawn, table, method, selectable=True)
with right:
    means = {
        named[f"group_{side}"] + " " * (side == "b"): [
            f"{x:.1f}" if name in outcomes else f"{x:.1%}"
            for name, x in zip(shown.measure, shown[f"mean_{side}"], strict=True)
        ]
        for side in "ab"
    }
    show_table(
        pd.DataFrame({t("Measure"): shown["name"], **means, "q": shown.q.map("{:.3f}".format)})
    )
if clicked and clicked[0] not in outcomes:
    for column, name, group in zip(
        st.columns(2),
        (name_a, name_b),
        (caseload.where(in_a), caseload.where(in_b)),
        strict=True,
    ):
        with column:
            st.caption(md(name))
            show_places(group, trajectories.places_of(group, clicked[0]), f"{name == name_a}_page")
