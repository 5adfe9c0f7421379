"""A goal, what has come of it, and the skills that one can name."""

from dataclasses import replace
from html import escape
from typing import Any

import streamlit as st

from analytics.skills import MEASURED_SKILLS
from components.browser import translated
from components.excerpts import show_occasions
from components.messages import explained, on_click
from components.navigation import link_to_session
from components.sign_in import workspace
from data.i18n import t
from workflows import correcting
from workflows.goals import Goal, Outcome, practice_record
from workflows.presenting import wording
from workflows.presenting.goal_wording import DIRECTIONS, outcome_words, practice_words


def show_goal(goal: Goal, outcome: Outcome | None, *, is_one_session: bool = False) -> None:
    note, key = goal.note, f"{goal.key}_{abs(hash(goal.note))}"
    changed = replace(note, done=not note.done)
    with st.container(border=True, gap="xsmall"):
        words = outcome_words(note, outcome, is_one_session=is_one_session) if outcome else ""
        words += f" {practice_words(note, *practice_record(workspace(), goal))}"
        st.html(f'{wording.note_html(note)}<p class="why">{escape(words)}</p>')
        with st.container(horizontal=True, vertical_alignment="center"):
            toggle = on_click(lambda: correcting.replace_note(workspace(), goal.key, note, changed))
            st.checkbox(t("Reached"), note.done, key=f"goal_{key}", on_change=toggle)
            if (
                outcome
                and len(outcome.occasions)
                and st.button(t("Read the passages"), key=f"read_{key}", type="tertiary")
            ):
                st.dialog(t("Read the passages"), width="medium")(_passages)(
                    str(note.measure), outcome
                )
            link_to_session(goal.key, t("Where it was set"))


def _passages(skill: str, outcome: Outcome) -> None:
    with explained():
        explain_skill(skill)
        show_occasions(outcome.later, outcome.occasions, "goal_passages")


def explain_skill(name: str) -> None:
    skill = MEASURED_SKILLS[name]
    st.html(
        f'<p class="why">{escape(t(skill.purpose))}</p><p class="quote">{escape(t(skill.example))}</p>'
    )


def measure_fields(key: str) -> dict[str, Any]:
    """As keyword arguments for `correcting.add_note`."""
    names = {name: t(skill.name) for name, skill in MEASURED_SKILLS.items()}
    left, right = st.columns([3, 2], vertical_alignment="bottom")
    measure = left.selectbox(
        t("Measure it by"),
        names,
        None,
        format_func=names.__getitem__,
        placeholder=t("No measure"),
        key=translated(f"measure_{key}"),
    )
    if measure is None:
        return {}
    directions = {name: t(word) for name, word in DIRECTIONS.items()}
    direction = right.radio(
        t("The aim is"),
        directions,
        list(directions).index(MEASURED_SKILLS[measure].usual_direction),
        format_func=directions.__getitem__,
        horizontal=True,
        key=translated(f"direction_{key}_{measure}"),
    )
    explain_skill(measure)
    return {"measure": measure, "direction": direction}
