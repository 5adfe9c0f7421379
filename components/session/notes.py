"""Notes and goals: writing them, reading them, and taking them away."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from components.browser import translated
from components.messages import explained_next, then_close
from components.navigation import link_to_session
from components.session.open_session import OpenSession, show_button
from components.sign_in import workspace
from components.text import md
from data.i18n import t
from data.transcript import Note
from workflows import correcting
from workflows.correcting import NOTE_KINDS
from workflows.excerpts import lines_of
from workflows.presenting.passages import passage, quoted, signed
from workflows.supervision import Goal, Supervision


def note_form(desk: OpenSession, place: int | None) -> None:
    kinds = {
        kind: t(name) for kind, name in NOTE_KINDS.items() if place is not None or kind != "instead"
    }
    # What is half written is kept, for each sentence, until it is saved or the tab is closed.
    about = "" if place is None else "{}_{}".format(*desk.seen.locate(place))
    saved = st.session_state.setdefault("notes_saved", Counter())
    key = f"{desk.key}_{about}_{saved[desk.key, about]}"
    kind = st.radio(
        t("Kind"),
        kinds,
        format_func=kinds.__getitem__,
        horizontal=True,
        label_visibility="collapsed",
        key=translated(f"kind_{key}"),
        persist_state="session",
    )
    text = st.text_area(
        t("Your words"),
        label_visibility="collapsed",
        placeholder=t("Your words"),
        key=f"draft_{key}",
        persist_state="session",
    )
    st.caption(t("A goal shows up again on this counselor's next session."))

    def save() -> None:
        correcting.add_note(workspace(), desk.key, desk.seen, kind, text, place)
        saved[desk.key, about] += 1

    if st.button(t("Save the note"), key=f"save_{key}"):
        then_close(save)


def notes(supervision: Supervision, desk: OpenSession) -> None:
    def remove(note: Note) -> None:
        with explained_next():
            correcting.replace_note(workspace(), desk.key, note, None)
            desk.removed_notes.append(note)

    def restore() -> None:
        with explained_next():
            correcting.store_note(workspace(), desk.key, desk.removed_notes[-1])
            desk.removed_notes.pop()

    st.caption(
        t("For a note on one sentence, or what you would say instead, click its label, then More.")
    )
    if desk.removed_notes:
        st.button(t("Bring back the removed note"), on_click=restore)
    for number, note in enumerate(supervision.session.notes):
        place = supervision.session.place_of(note)
        with st.container(border=True, gap=None):
            st.caption(
                md(f"{t(NOTE_KINDS[note.kind])} · {signed(note.by, note.at)}") + " ✓" * note.done
            )
            about = "" if place is None else passage(lines_of(supervision.session, [place]))
            st.html(about + quoted(note.text))
            with st.container(horizontal=True):
                if place is not None:
                    show_button(desk, f"note_{number}", place)
                st.button(
                    t("Remove"),
                    key=f"once_remove_{number}_{abs(hash(note))}",
                    type="tertiary",
                    on_click=remove,
                    args=(note,),
                )
    note_form(desk, None)


def goals(found: Sequence[Goal], title: str) -> None:
    def toggle(goal: Goal) -> None:
        with explained_next():
            changed = replace(goal.note, done=not goal.note.done)
            correcting.replace_note(workspace(), goal.key, goal.note, changed)

    for number, goal in enumerate(found):
        with st.container(border=True, gap=None):
            st.html(f"<strong>{title}</strong>{quoted(goal.note.text)}")
            with st.container(horizontal=True, vertical_alignment="center"):
                st.checkbox(
                    t("Reached"),
                    goal.note.done,
                    key=f"goal_{goal.key}_{number}_{goal.note.at}_{goal.note.done}",
                    on_change=toggle,
                    args=(goal,),
                )
                link_to_session(goal.key, md(signed(goal.note.by, goal.note.at)) or t("Open"))
