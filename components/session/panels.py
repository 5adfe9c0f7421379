"""The panels around the transcript: figures, stages and symptoms."""

from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from analytics import measures, pacing, symptoms
from components.browser import translated
from components.charts import show_table
from components.session.open_session import OpenSession, show_button
from components.session.questionnaire import show_questionnaire
from data.i18n import t
from data.places import clock
from data.questionnaires import QUESTIONNAIRES
from data.released import forward_moved_names
from data.taxonomy import TOPICS, meaning_of, name_of
from workflows.presenting import timing_wording, wording
from workflows.presenting.passages import quote_html
from workflows.supervision import Supervision


def figures(supervision: Supervision) -> None:
    """In one element: five metrics with a line under each would push the transcript off the screen."""
    cells = (
        f"<div><small>{measures.measure_name(row.measure)}</small><strong>{measures.formatted(row.measure, row.value)}</strong><small>{wording.figure_context(row)}</small></div>"
        for row in supervision.headlines.itertuples()
    )
    hint = wording.figures_key()
    st.html(f'<div class="figures" title="{escape(hint)}">{"".join(cells)}</div>')


def stages(supervision: Supervision, desk: OpenSession) -> None:
    shares = pacing.time_per_stage(supervision.caseload).dropna(subset="share")
    if shares.empty:
        st.info(t("This session has no stages yet. Relabel it on the Model page."))
        return
    st.markdown(
        " · ".join(
            f"{name_of(stage)} **{share:.0%}**"
            for stage, share in zip(shares.stage, shares["share"], strict=True)
        )
    )
    st.caption(
        t(
            "Shares of turns. For the state at any point and the strategies that may suit it, click that sentence's label, then More."
        )
    )
    move: Any
    with st.container(gap=None):
        for move in pacing.stage_moves(supervision.caseload).itertuples():
            show_button(desk, f"move_{move.Index}", move.first, label=wording.move_name(move))


def talk_time(supervision: Supervision, desk: OpenSession) -> None:
    if not (pace := supervision.pace):
        return
    talk, *about_events = timing_wording.pace_lines(pace)
    st.markdown(talk)
    for line, events in zip(about_events, (pace.silences, pace.interruptions), strict=True):
        st.markdown(line)
        with st.container(horizontal=True):
            for x in sorted(sorted(events, key=lambda x: -x.seconds)[:20], key=lambda x: x.time):
                label = clock(x.time) + (f" ({x.seconds:.0f} s)" if x.seconds else "")
                show_button(desk, f"{x.seconds}_{x.time}", max(x.place - 1, 0), x.place, label)
    st.caption(timing_wording.pace_caution())


def symptom_coverage(supervision: Supervision, desk: OpenSession) -> None:
    views = {"": t("Topics covered")} | {name: x.name for name, x in QUESTIONNAIRES.items()}
    if chosen := st.segmented_control(
        t("Symptoms"),
        views,
        default="",
        required=True,
        format_func=views.__getitem__,
        label_visibility="collapsed",
        key=translated("symptom_view"),
    ):
        show_questionnaire(desk, QUESTIONNAIRES[chosen])
        return
    for line in wording.coverage_summary(supervision.coverage):
        st.markdown(line)
    for covered in sorted(supervision.coverage, key=lambda c: list(symptoms.STATES).index(c.state)):
        with st.container(gap=None):
            said = covered.reported + covered.denied
            quotes = "".join(quote_html(supervision.session, [x], labelled=False) for x in said[:3])
            st.html(
                f'<p class="said"><strong title="{meaning_of(covered.topic)}">{name_of(covered.topic)}</strong> · {wording.coverage_status(covered)}</p>{quotes}'
            )
            if places := sorted(said + covered.asked):
                with st.container(horizontal=True):
                    for place in places[:8]:
                        show_button(
                            desk,
                            f"{covered.topic}_{place}",
                            place,
                            label=t(
                                "Turn {number}", number=supervision.session.locate(place)[0] + 1
                            ),
                        )
    if len(supervision.same_client) > 1:
        st.markdown(f"**{t('Across this client’s sessions')}**")
        st.caption(
            t(
                "● reported, ○ denied, ? asked. A blank means that the topic was not touched, not that it was absent."
            )
        )
        course = symptoms.course(supervision.same_client).tail(6)
        if len(course) < len(supervision.same_client):
            st.caption(
                t(
                    "The latest {shown} of {count} sessions.",
                    shown=len(course),
                    count=len(supervision.same_client),
                )
            )
        signs = (
            course[TOPICS]
            .replace({"present": "●", "denied": "○", "asked": "?", "untouched": ""})
            .rename(columns=name_of)
        )
        table = signs.assign(**{t("Areas reported"): course.areas_reported}).T
        table.columns = pd.Index(course.date.dt.strftime("%m-%d").fillna("–"))
        show_table(table.reset_index(names=""))


forward_moved_names(__name__)
