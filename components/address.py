"""The one selection that every page shares. The address mirrors it, by opaque ids only."""

import streamlit as st

# In the address. "whose" is the counselor on the pages that show one at a time.
PARAMETERS = (
    "counselor",
    "client",
    "session",
    "tag",
    "language",
    "level",
    "by",
    "since",
    "until",
    "reviewed",
    "invented",
    "whose",
)


def selection() -> dict[str, list[str]]:
    """A link or a reload sets it. After that only the viewer does, whichever page they are on."""
    if "selection" not in st.session_state:
        st.session_state["selection"] = {name: st.query_params.get_all(name) for name in PARAMETERS}
    return st.session_state["selection"]


def keep_selection() -> None:
    for name, values in selection().items():
        publish(name, values)


def publish(name: str, values: list[str]) -> None:
    if st.query_params.get_all(name) == values:
        return
    if values:
        st.query_params[name] = values
    else:
        del st.query_params[name]
