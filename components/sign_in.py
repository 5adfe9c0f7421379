"""Who is viewing. Asked anew wherever data is read, since a fragment's rerun skips `main`."""

from pathlib import Path

import streamlit as st

from components.browser import own_name
from data.errors import AccessDenied, InputError
from data.i18n import t
from data.released import forward_moved_names
from data.store.opening import open_store
from workflows.access import Viewer, admitted
from workflows.sign_in_settings import read_settings
from workflows.workspace import Workspace, local_user

_was_configured = False


def load_settings() -> bool:
    """Whether sign-in is on. Raises where it is meant to be, and cannot work."""
    global _was_configured
    try:
        settings = read_settings(map(Path, st.get_option("secrets.files")))
    except InputError:
        _was_configured = True
        raise
    if settings:
        # Streamlit's own reader gives up, without a word, on a file that Notepad has saved.
        st.secrets.merge_programmatic_secrets({"auth": settings})
        _was_configured = True
    return _was_configured


def is_configured() -> bool:
    """Once true, it stays true: a secrets file that goes missing must not open the server."""
    try:
        return _was_configured or load_settings()
    except InputError:
        return True


def viewer() -> Viewer:
    if not is_configured():
        return Viewer(own_name() or local_user())
    return _from_token()


def _from_token() -> Viewer:
    if not st.user.get("is_logged_in"):
        raise AccessDenied("Sign in to go on.")
    return admitted(st.user.to_dict(), open_store().clinic)


def viewer_or_none() -> Viewer | None:
    try:
        return viewer()
    except AccessDenied:
        return None


def workspace() -> Workspace:
    return Workspace(open_store(), viewer())


def show_door() -> None:
    st.title("CounselScope")
    load_settings()
    try:
        viewer()
    except AccessDenied as reason:
        st.info(str(reason))
    st.button(t("Sign in"), type="primary", on_click=st.login)
    if st.user.get("is_logged_in"):
        st.button(t("Sign out"), on_click=st.logout)


forward_moved_names(__name__)
