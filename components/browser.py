"""What a browser remembers across a reload: the interface's language and the viewer's own name."""

from urllib.parse import unquote

import streamlit as st

from components.text import asset
from data.i18n import LANGUAGES

OWN_NAME = "own_name"
_NAME_COOKIE = "counselscope_name"


def language() -> str:
    asked = st.query_params.get("lang")
    return str(st.session_state.setdefault("language", asked if asked in LANGUAGES else "en"))


def translated(key: str) -> str:
    """The key of a widget whose options are in the interface's language."""
    st.session_state.setdefault("translated_widgets", set()).add(key)
    return key


def keep_translated_choices() -> None:
    """A browser knows a choice by its words, so after a change of language it has to be told anew."""
    for key in st.session_state.get("translated_widgets", ()):
        if key in st.session_state:
            st.session_state[key] = st.session_state[key]


def own_name() -> str:
    """In a cookie, since an address may hold no name."""
    if OWN_NAME not in st.session_state:
        kept = st.context.cookies.get(_NAME_COOKIE)
        st.session_state[OWN_NAME] = unquote(kept) if isinstance(kept, str) else ""
    return str(st.session_state[OWN_NAME]).strip()


def adjust_the_browser(name: str | None) -> None:
    """`name` is None under sign-in, which has a name of its own."""
    st.components.v2.component("browser", js=asset("browser.js"))(
        data={"cookie": _NAME_COOKIE, "name": name}
    )
