"""Notes and goals: writing them, reading them, changing them, and taking them away."""

from collections import Counter
from collections.abc import Callable, Sequence

import streamlit as st

from components.browser import translated
from components.goals import measure_fields, show_goal
from components.messages import explained, on_click, then_close
from components.session.open_session import OpenSession, show_button
from components.sign_in import viewer, workspace
from data.i18n import t
from data.transcript import Note
from workflows import correcting
from workflows.correcting import NOTE_KINDS
from workflows.presenting import wording
from workflows.presenting.passages import quote_html
from workflows.supervision import Goal, Supervision


def new_words(name: str, label: str, save: Callable[[str], object], height: int = 100) -> None:
    """What is half written is kept under `name`, until it is saved or the tab is closed."""
    saved = st.session_state.setdefault("notes_saved", Counter())
    key = f"{name}_{saved[name]}"
    text = st.text_area(
        t("Your words"),
        label_visibility="collapsed",
        placeholder=t("Your words"),
        key=f"draft_{key}",
        persist_state="session",
        height=height,
    )
    if st.button(label, key=f"save_{key}", type="primary"):
        then_close(lambda: (save(text), saved.update([name])))


def note_form(desk: OpenSession, place: int | None) -> None:
    kinds = {
        kind: t(name) for kind, name in NOTE_KINDS.items() if place is not None or kind != "instead"
    }
    key = desk.key + ("" if place is None else "_{}_{}".format(*desk.seen.locate(place)))
    kind = st.radio(
        t("Kind"),
        kinds,
        format_func=kinds.__getitem__,
        horizontal=True,
        label_visibility="collapsed",
        key=translated(f"kind_{key}"),
        persist_state="session",
    )
    with st.container():
        measured = measure_fields(key) if kind == "goal" else {}
        st.caption(t("A goal shows up again on this counselor's next session."))
    new_words(
        key,
        t("Save the note"),
        lambda text: correcting.add_note(
            workspace(), desk.key, desk.seen, kind, text, place, **measured
        ),
    )


def show_note(desk: OpenSession, note: Note) -> None:
    def remove() -> None:
        correcting.replace_note(workspace(), desk.key, note, None)
        desk.removed_notes.append(note)

    # A file can hold the same note twice.
    number = next(n for n, x in enumerate(desk.seen.notes) if x is note)
    key, is_own = f"{number}_{abs(hash(note))}", correcting.may_rewrite(workspace(), note)
    with st.container(horizontal=True, gap="xsmall", wrap=False, key=f"written_{key}"):
        st.html(wording.note_html(note))
        if is_own and st.button(t("Edit"), key=f"edit_{key}", type="tertiary"):
            st.dialog(t("Edit"), width="medium")(_edit)(desk.key, note)
        if is_own or viewer().may("supervise"):
            st.button(
                t("Remove"), key=f"once_remove_{key}", type="tertiary", on_click=on_click(remove)
            )


def _edit(key: str, note: Note) -> None:
    with explained():
        text = st.text_area(
            t("Your words"), note.text, height=160, key=f"editing_{abs(hash(note))}"
        )
        if st.button(t("Save"), type="primary"):
            then_close(lambda: correcting.edit_note(workspace(), key, note, text))


def offer_restoring(desk: OpenSession) -> None:
    def restore() -> None:
        correcting.store_note(workspace(), desk.key, desk.removed_notes[-1])
        desk.removed_notes.pop()

    if desk.removed_notes:
        st.button(t("Bring back the removed note"), on_click=on_click(restore))


def notes(supervision: Supervision, desk: OpenSession) -> None:
    for number, note in enumerate(supervision.loose_notes):
        with st.container(border=True, gap=None):
            if (place := desk.seen.place_of(note)) is not None:
                st.html(quote_html(desk.seen, [place]))
            show_note(desk, note)
            if place is not None:
                show_button(desk, f"note_{number}", place)
    note_form(desk, None)
    st.caption(
        t("For a note on one sentence, or what you would say instead, click its label, then More.")
    )


def goals(found: Sequence[Goal], title: str) -> None:
    if found:
        st.caption(title)
    for goal in found:
        show_goal(goal, None)
