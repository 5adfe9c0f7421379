"""How sessions change from their first fifth to their last."""

import pandas as pd
import streamlit as st

from analytics import pacing, trajectories
from components.browser import translated
from components.charts import ask, show_chart, show_method, show_table
from components.excerpts import show_places
from components.figures import shares
from components.filters import selected_caseload
from components.text import names_of, percent_range
from data.i18n import t
from data.taxonomy import LABEL_IDS, name_of
from workflows.presenting.palette import colour_of

st.title(t("Stage trajectories"), anchor=False)
caseload = selected_caseload()
method = t(
    "Each session is cut into five equal runs of turns. A label is a share of its speaker's acts; after a challenge, of the pairs "
    "whose strategy is challenging. Lines are 95% intervals over clients, from five clients up. The first and last fifths hold "
    "many greetings, so the paper reads the middle three. Click a point to read its words."
)


def show_curve(measure: str, question: str, colour: str) -> None:
    curve = trajectories.trajectory(caseload, measure)
    peaks = curve[curve["count"] > 0].nlargest(1, "share").to_dict("records")
    ask(
        question,
        t(
            "Most in part {fifth} of 5: {share}.",
            fifth=peaks[0]["fifth"],
            share=percent_range(peaks[0]),
        )
        if peaks
        else t("It does not occur here."),
    )
    if clicked := show_chart(
        measure, shares.trajectory(curve, colour_of(colour)), curve, method, selectable=True
    ):
        show_places(
            caseload, trajectories.places_of(caseload, measure, clicked[0]), f"{measure}_page"
        )


left, right = st.columns(2)
with left:
    show_curve("challenging_share", t("When did the challenges come?"), "challenging")
with right:
    by_fifth, stages = pacing.stage_by_fifth(caseload), pacing.time_per_stage(caseload)
    longest = stages[stages["count"] > 0].nlargest(1, "share").to_dict("records")
    ask(
        t("Which stage was the work in?"),
        t(
            "Mostly {stage}: {share} turns.",
            stage=name_of(longest[0]["stage"]),
            share=percent_range(longest[0]),
        )
        if longest
        else t("These sessions have no stages."),
    )
    show_chart(
        "helping_stages",
        shares.stage_band(by_fifth),
        by_fifth,
        t(
            "The share of each fifth's acts in each of Hill's helping stages, as the model reads them."
        ),
    )

left, right = st.columns(2)
with left:
    show_curve(
        "extending_after_challenge", t("When did a challenge lead to extending?"), "extending"
    )
with right:
    show_curve("defending_after_challenge", t("When did a challenge meet defending?"), "defending")

left, right = st.columns(2)
with left:
    names = names_of(LABEL_IDS)
    label = st.selectbox(
        t("Any label"),
        names,
        format_func=names.__getitem__,
        key=translated("any_label"),
        persist_state="session",
    )
    show_curve(label, t("When does this occur?"), label)
with right:
    rate = pacing.premature_advice_rate(caseload)
    ask(
        t("How was the work paced?"),
        t(
            "Sessions in which advice came before the problem was explored: {share}.",
            share=percent_range(rate),
        ),
    )
    show_table(
        pd.DataFrame(
            {
                t("Stage"): stages.stage.map(name_of),
                t("Share of turns"): [percent_range(row) for row in stages.to_dict("records")],
            }
        )
    )
    show_method(
        "time_per_stage",
        stages,
        t(
            "Advice counts as early when it comes in the first three fifths, before the client has spoken four times about the problem, unasked and with no risk cue before it."
        ),
    )
    if rate["count"] and st.toggle(t("Read the early advice")):
        show_places(caseload, pacing.premature_advice(caseload), "advice_page")
