"""Below the menu: the interface's language, who is viewing, and where the model runs."""

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from components import sign_in
from components.text import asset, md
from components.warming import warm_the_browser
from data import i18n
from data.errors import ModelError
from data.i18n import LANGUAGES, t
from workflows.access import STAFF_ROLES, Viewer
from workflows.labelling import active_labeler
from workflows.workspace import local_user


def _language() -> str:
    return (
        str(st.session_state.get("language", "en"))
        if get_script_run_ctx(suppress_warning=True)
        else "en"
    )


def follow_language() -> None:
    """The choice stands in the address, so that it survives a refresh."""
    i18n.follow(_language)
    asked = st.query_params.get("lang")
    if st.session_state.setdefault("language", asked if asked in LANGUAGES else "en") == "en":
        st.query_params.pop("lang", None)
    elif asked != _language():
        st.query_params["lang"] = _language()
    st.html(f"<style>{asset('page.css')}{asset('passages.css')}</style>")


def show(viewer: Viewer | None) -> None:
    with st.sidebar:
        st.segmented_control(
            "Language / 语言",
            LANGUAGES,
            format_func=LANGUAGES.__getitem__,
            key="language",
            required=True,
            persist_state="session",
            label_visibility="collapsed",
        )
        if viewer is None:
            return
        st.caption(device_note())
        if sign_in.is_configured():
            st.caption(f"{md(viewer.name)} · {t(STAFF_ROLES[viewer.role])}")
            st.button(t("Sign out"), on_click=st.logout)
        else:
            st.text_input(
                t("Your name"),
                key=sign_in.OWN_NAME,
                placeholder=local_user(),
                help=t("It signs your corrections, codings and notes."),
            )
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
