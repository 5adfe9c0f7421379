"""The panels around the transcript: figures, moments, stages and symptoms."""

from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from analytics import measures, pacing, symptoms
from analytics.moments import Moment
from components.charts import show_table
from components.excerpts import show_excerpts
from components.messages import explained
from components.session.notes import goals
from components.session.open_session import OpenSession, show_button
from components.sign_in import workspace
from data.i18n import t
from data.moments import RISK_HANDLED, RISK_LEFT_OPEN
from data.released import forward_moved_names
from data.taxonomy import COUNSELOR, TOPICS, meaning_of, name_of
from workflows.alternatives import how_else
from workflows.excerpts import lines_of
from workflows.presenting import wording
from workflows.presenting.passages import passage, quoted
from workflows.supervision import Supervision


def figures(supervision: Supervision) -> None:
    """In one element: five metrics with a line under each would push the transcript off the screen."""
    cells = (
        f"<div><small>{measures.measure_name(row.measure)}</small><strong>{measures.formatted(row.measure, row.value)}</strong><small>{wording.figure_context(row)}</small></div>"
        for row in supervision.headlines.itertuples()
    )
    hint = wording.figures_key()
    st.html(f'<div class="figures" title="{escape(hint)}">{"".join(cells)}</div>')


def moments(supervision: Supervision, desk: OpenSession) -> None:
    goals(supervision.standing_goals, t("Goal from an earlier session"))
    if not supervision.moments:
        st.info(t("No moment stands out. The timeline and the transcript are the place to start."))
    more = supervision.doubtful_moments
    is_wanted = st.session_state.get("doubtful_moments", False)
    for number, moment in enumerate(supervision.moments + more * is_wanted, 1):
        with st.container(border=True, gap="xsmall"):
            places = range(moment.first, moment.last + 1)
            lines = lines_of(supervision.session, places)
            heading = wording.moment_heading(supervision.session, number, moment)
            st.html(
                f'<strong>{heading}</strong><p class="why">{escape(wording.moment_reason(moment))}</p>{passage(lines)}'
            )
            with st.container(horizontal=True):
                show_button(desk, f"moment_{number}", moment.first, moment.last)
                is_about_risk = moment.kind in (RISK_LEFT_OPEN, RISK_HANDLED)
                if not is_about_risk and st.button(
                    t("How else it can go"), key=f"else_{number}", type="tertiary"
                ):
                    st.dialog(t("How else it can go"), width="medium")(_how_else)(
                        supervision.key, moment
                    )
                if st.button(t("Add a note"), key=f"annotate_{number}", type="tertiary"):
                    # On the counselor's last words in it, which are those to say differently.
                    own = (p for p, x in zip(places, lines, strict=True) if x.role == COUNSELOR)
                    desk.opened = max(own, default=moment.first)
    if more:
        st.toggle(
            t("Show {count} more, which are less sure", count=len(more)), key="doubtful_moments"
        )
    st.caption(wording.moments_caution(supervision.session))


def _how_else(key: str, moment: Moment) -> None:
    with explained():
        found = how_else(workspace(), key, workspace().session(key), moment)
        st.caption(
            t(
                "After a similar reaction, the client in each of these went deeper. They are examples, not rules."
            )
        )
        show_excerpts(found)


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


def symptom_coverage(supervision: Supervision, desk: OpenSession) -> None:
    for line in wording.coverage_summary(supervision.coverage):
        st.markdown(line)
    for covered in sorted(supervision.coverage, key=lambda c: list(symptoms.STATES).index(c.state)):
        with st.container(gap=None):
            said = covered.reported + covered.denied
            quotes = "".join(quoted(line.words) for line in lines_of(supervision.session, said[:3]))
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
