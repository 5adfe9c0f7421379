"""What was done about a danger: in the session, step by step, and afterwards."""

import streamlit as st

from analytics import safety
from analytics.safety import Danger, Step
from components.messages import explained, on_click, then_close
from components.session.notes import new_words, show_note
from components.session.open_session import OpenSession
from components.sign_in import viewer, workspace
from components.text import md
from data.i18n import t
from data.places import turn_name
from data.taxonomy import COUNSELOR, meaning_of, name_of
from workflows import risk_handling
from workflows.excerpts import lines_of
from workflows.presenting import risk_wording, wording


def checklist(desk: OpenSession, danger: Danger) -> None:
    st.caption(t("The counselor's steps, counted from the first cue"))
    for step in safety.checklist(desk.seen, danger):
        key = f"{danger.name}_{step.name}"
        with st.container(horizontal=True, gap="xsmall", wrap=False, key=f"step_{key}"):
            st.html(wording.step_html(desk.seen, danger, step))
            if not step.check:
                confirm = on_click(_check, desk, danger, step, step.place)
                st.button(t("Agree"), key=f"once_{key}", type="tertiary", on_click=confirm)
            if st.button(t("Change"), key=f"correct_{key}", type="tertiary"):
                st.dialog(name_of(step.name), width="medium")(_correct)(desk, danger, step)
    st.caption(risk_wording.steps_caution())


def _check(desk: OpenSession, danger: Danger, step: Step, place: int | None) -> None:
    desk.last_cue = danger.cues[0].place
    risk_handling.check_step(workspace(), desk.key, desk.seen, danger.name, step.name, place)


def _correct(desk: OpenSession, danger: Danger, step: Step) -> None:
    with explained():
        st.caption(meaning_of(step.name))
        start = safety.prompt_of(desk.seen, danger.cues[0].place)
        places = range(start, desk.seen.places_of(0, len(desk.seen.turns) - 1).stop)
        said = {
            place: f"{turn_name(line.turn, line.time)}: {line.words[:150]}"
            for place, line in zip(places, lines_of(desk.seen, places), strict=True)
            if line.role == COUNSELOR
        }
        place = st.selectbox(
            t("In which sentence was it taken?"),
            said,
            None,
            format_func=said.__getitem__,
            placeholder=t("Type a word or a turn's number"),
        )
        with st.container(horizontal=True):
            if st.button(t("It was taken there"), type="primary", disabled=place is None):
                then_close(lambda: _check(desk, danger, step, place))
            if st.button(t("It was not taken")):
                then_close(lambda: _check(desk, danger, step, None))


def follow_up(desk: OpenSession, danger: Danger) -> None:
    actions, is_open = (
        risk_handling.actions_on(desk.seen, danger.name),
        risk_handling.is_open(desk.seen, danger),
    )
    for note in actions:
        show_note(desk, note)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if st.button(t("Record what was done"), key=f"record_{danger.name}"):
            st.dialog(t("What was done about it?"), width="medium")(_record)(desk, danger.name)
        if is_open and actions and viewer().may("supervise"):
            close = on_click(lambda: risk_handling.close(workspace(), desk.key, danger.name))
            st.button(
                t("Close it, and acknowledge its cues"),
                key=f"once_close_{danger.name}",
                on_click=close,
            )
        elif danger.standing and not is_open:
            reopen = on_click(lambda: risk_handling.reopen(workspace(), desk.key, danger.name))
            st.button(
                t("Open it again"), key=f"reopen_{danger.name}", type="tertiary", on_click=reopen
            )
        until = (
            t(
                "It stays under “What needs me?” until a supervisor records what was done and closes it."
            )
            * is_open
        )
        st.caption(md(f"{risk_wording.danger_status(desk.seen, danger)} {until}"))


def _record(desk: OpenSession, danger: str) -> None:
    with explained():
        who = st.text_input(t("Who did it?"), viewer().name)
        closes = viewer().may("supervise") and st.checkbox(
            t("Nothing more is to be done: close it, and acknowledge its cues")
        )

        def save(text: str) -> None:
            risk_handling.record_action(workspace(), desk.key, danger, text, who)
            if closes:
                risk_handling.close(workspace(), desk.key, danger)

        new_words(f"action_{desk.key}_{danger}", t("Record it"), save)
