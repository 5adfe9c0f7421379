"""A counselor's own reading, written before the machine's is shown."""

import streamlit as st

from components.messages import on_click
from components.session.notes import new_words
from components.session.open_session import OpenSession
from components.sign_in import viewer, workspace
from data.i18n import t
from workflows import meeting
from workflows.excerpts import lines_of
from workflows.presenting.passages import passage

_KEY = "reads_first"


def offer_reading_first() -> None:
    """In the sidebar, since it has to be chosen before a session is opened."""
    st.toggle(
        t("My own reading first"),
        reads_first(),
        key=_KEY,
        help=t(
            "A session then opens with its words alone, until you have written what you make of it."
        ),
    )


def reads_first() -> bool:
    return bool(st.session_state.get(_KEY, viewer().role == "counselor"))


def is_waiting_for_reading(desk: OpenSession) -> bool:
    return reads_first() and not meeting.has_revealed(desk.seen.meeting, viewer().name)


def own_reading(desk: OpenSession) -> None:
    form, words = st.columns(2)
    with form:
        st.subheader(t("What do you make of it?"), anchor=False)
        st.markdown(
            t(
                "What went well, what was hard, and what would you like to discuss? Your reading then stands at the top of the agenda."
            )
        )
        new_words(
            f"reading_{desk.key}",
            t("Save, and show the suggestions"),
            lambda text: meeting.reveal(workspace(), desk.key, text),
            height=260,
        )
        skip = on_click(lambda: meeting.reveal(workspace(), desk.key))
        st.button(t("Go on without one"), type="tertiary", on_click=skip)
    with words.container(height=560):
        lines = lines_of(desk.seen, desk.seen.places_of(0, len(desk.seen.turns) - 1))
        st.html(passage(lines, whole=True, labelled=False))
