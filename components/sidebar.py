"""Below the menu: the interface's language, who is viewing, and where the model runs."""

import streamlit as st

from components import browser, sign_in
from components.address import publish
from components.session.own_reading import offer_reading_first
from components.text import asset, md
from components.warming import warm_the_browser
from data.errors import ModelError
from data.i18n import LANGUAGES, t
from workflows.access import STAFF_ROLES, Viewer
from workflows.labelling import active_labeler
from workflows.presenting.passages import STYLE
from workflows.workspace import local_user


def follow_language() -> None:
    """The choice stands in the address, so that it survives a refresh."""
    chosen = browser.language()
    publish("lang", [] if chosen == "en" else [chosen])
    st.html(f"<style>{asset('page.css')}{STYLE}</style>")


def show(viewer: Viewer | None) -> None:
    with st.sidebar:
        st.segmented_control(
            "Language / 语言",
            LANGUAGES,
            format_func=LANGUAGES.__getitem__,
            key="language",
            on_change=browser.keep_translated_choices,
            required=True,
            persist_state="session",
            label_visibility="collapsed",
        )
        if viewer is None:
            return
        st.caption(device_note())
        if viewer.may("read"):
            offer_reading_first()
        if sign_in.is_configured():
            st.caption(f"{md(viewer.name)} · {t(STAFF_ROLES[viewer.role])}")
            st.button(t("Sign out"), on_click=st.logout)
        else:
            st.text_input(
                t("Your name"),
                key=browser.OWN_NAME,
                placeholder=local_user(),
                help=t("It signs your corrections, codings and notes."),
            )
        browser.adjust_the_browser(None if sign_in.is_configured() else browser.own_name())
        warm_the_browser()


def device_note() -> str:
    try:
        device = active_labeler().device
    except ModelError:
        return t("The model cannot be used. See the Model page.")
    return (
        t("The model runs on: {device}", device=device)
        if device
        else t("The model loads when it is needed.")
    )
