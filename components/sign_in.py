"""Who is viewing. Asked anew wherever data is read, since a fragment's rerun skips `main`."""

import streamlit as st
from streamlit.errors import StreamlitSecretNotFoundError

from data.errors import AccessDenied
from data.i18n import t
from data.store.opening import open_store
from workflows.access import Viewer, signed_in
from workflows.workspace import Workspace, local_user

OWN_NAME = "own_name"
_was_configured = False


def is_configured() -> bool:
    """Once true, it stays true: a secrets file that goes missing must not open the server."""
    global _was_configured
    try:
        _was_configured = _was_configured or "auth" in st.secrets
    except StreamlitSecretNotFoundError:
        return False
    return _was_configured


def viewer() -> Viewer:
    if not is_configured():
        return Viewer(st.session_state.get(OWN_NAME, "").strip() or local_user())
    return _from_token()


def _from_token() -> Viewer:
    if not st.user.get("is_logged_in"):
        raise AccessDenied("Sign in to go on.")
    return signed_in(st.user.to_dict(), open_store().clinic.people())


def viewer_or_none() -> Viewer | None:
    try:
        return viewer()
    except AccessDenied:
        return None


def workspace() -> Workspace:
    return Workspace(open_store(), viewer())


def show_door() -> None:
    st.title("CounselScope")
    try:
        viewer()
    except AccessDenied as reason:
        st.info(str(reason))
    st.button(t("Sign in"), type="primary", on_click=st.login)
    if st.user.get("is_logged_in"):
        st.button(t("Sign out"), on_click=st.logout)
