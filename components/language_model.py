"""The language model on a page: getting it, and a suggested reply."""

import threading
from contextlib import suppress

import streamlit as st

from components.jobs import show_jobs
from components.messages import explained
from components.sign_in import workspace
from components.text import md
from data.errors import UserError
from data.i18n import t
from data.transcript import Session
from models.chat.embedded import Embedded
from workflows import downloading
from workflows.practice import suggesting
from workflows.practice.choosing import Choice
from workflows.presenting.passages import quoted


def has_language_model(language: str | None) -> bool:
    """If not, this starts its download, which is a job, and shows that."""
    if not (name := Choice.configured().to_prepare(language or "en")):
        return True
    begun = st.session_state.setdefault("downloads_begun", set())
    if not downloading.downloads_in_hand(workspace()) and (
        name not in begun or st.button(t("Download the model"), key="get_language_model")
    ):
        begun.add(name)
        downloading.start_preparing(workspace(), name)
    show_jobs([downloading.DOWNLOAD])
    return False


def warm_language_model(language: str | None) -> None:
    """While the counselor reads and types. A failure shows when the model is first asked."""

    def load() -> None:
        with suppress(UserError):
            if isinstance(model := Choice.configured().model(language or "en"), Embedded):
                model.load()

    threading.Thread(target=load, name="loading the language model", daemon=True).start()


def show_suggestion(session: Session, turn: int) -> None:
    session = suggesting.up_to_the_client(session, turn)
    found = suggesting.guidance(session)
    st.markdown(md(found.reasoning))
    if found.reply:
        st.html(quoted(found.reply))
        st.caption(t("This wording is fixed. No language model wrote it just now."))
    elif suggesting.can_be_worded(session, found.move.strategy) and has_language_model(
        session.language
    ):
        show_words(session, found.move.strategy)


def show_words(session: Session, strategy: str) -> None:
    written, key = (
        st.session_state.setdefault("suggested_words", {}),
        hash((*session.lines(), strategy)),
    )
    with explained():
        if key not in written:
            with st.spinner(t("Writing, and checking what was written")):
                model = Choice.configured().model(session.language or "en")
                written[key] = suggesting.words_for(session, strategy, model)
        if written[key]:
            st.html(quoted(written[key]))
            st.caption(
                t(
                    "A small language model wrote this for you to consider. About half of such replies miss the point, so it is not for sending as it is."
                )
            )
        else:
            st.caption(
                t("None of the language model's tries passed the checks, so no words are shown.")
            )
