"""How sessions change from their first fifth to their last."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from analytics import pacing, sequences, trajectories
from analytics.caseload import Caseload
from components.browser import translated
from components.charts import ask, show_chart, show_method, show_table
from components.excerpts import show_places
from components.figures import shares
from components.filters import selected_groups
from components.own_codes import choose_scheme
from components.sign_in import workspace
from components.text import names_of, percent_range
from data.i18n import t
from data.own_scheme import OwnScheme
from data.taxonomy import LABEL_IDS, ROLES, name_of
from workflows import own_codes
from workflows.presenting.palette import colour_of
from workflows.study_tables import schemes_used

st.title(t("Stage trajectories"), anchor=False)
caseload, groups = selected_groups()
method = t(
    "Each session is cut into five equal runs of turns. A label is a share of its speaker's acts; after a challenge, of the pairs "
    "whose strategy is challenging. Lines are 95% intervals over clients, from five clients up. The first and last fifths hold "
    "many greetings, so the paper reads the middle three. Click a point to read its words."
)


def show_curve(measure: str, question: str, colour: str) -> None:
    draw(
        measure,
        question,
        colour,
        lambda x: trajectories.trajectory(x, measure),
        lambda: trajectories.places_of(caseload, measure),
    )


def draw(
    key: str,
    question: str,
    colour: str,
    curve_of: Callable[[Caseload], pd.DataFrame],
    places: Callable[[], pd.DataFrame],
) -> None:
    curve, curves = curve_of(caseload), {name: curve_of(x) for name, x in groups.items()}
    seen = curve[curve["count"] > 0]
    # One case in three is no peak beside ten in a hundred.
    sound = seen.dropna(subset="low").query("n >= 10")
    peaks = (sound if len(sound) else seen).nlargest(1, "share").to_dict("records")
    ask(
        question,
        t(
            "Most in part {fifth} of 5: {share}.",
            fifth=peaks[0]["fifth"],
            share=percent_range(peaks[0]),
        )
        + f" {t('Parts with few cases are left out of this.')}" * (0 < len(sound) < len(seen))
        if peaks
        else t("It does not occur here."),
    )
    drawn = (
        shares.trajectories_by_group(curves)
        if curves
        else shares.trajectory(curve, colour_of(colour))
    )
    table = pd.concat(curves, names=["group"]).reset_index(0) if curves else curve
    if clicked := show_chart(key, drawn, table, method, selectable=True):
        show_places(caseload, places().query(f"fifth == {int(clicked[0])}"), f"{key}_page")


def show_own_code(scheme: OwnScheme) -> None:
    codes = {
        f"{name_of(role)}: {code}": (role, code) for role in ROLES for code in scheme.codes_of(role)
    }
    name = st.selectbox(t("Any label"), codes, key=f"any_code_{scheme.name}")
    draw(
        f"code_{workspace().opaque_id(name)}",
        t("When does “{code}” occur?", code=codes[name][1]),
        "supporting",
        lambda x: sequences.code_trajectory(sequences.coded(x, scheme), *codes[name]),
        lambda: sequences.code_places(sequences.coded(caseload, scheme), *codes[name]),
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
    if own := choose_scheme(schemes_used(caseload, list(own_codes.schemes(workspace()).values()))):
        show_own_code(own)
    else:
        names = names_of(LABEL_IDS)
        label = st.selectbox(
            t("Any label"),
            names,
            format_func=names.__getitem__,
            key=translated("any_label"),
            persist_state="session",
        )
        show_curve(label, t("When does “{code}” occur?", code=name_of(label)), label)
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
