"""The preview of de-identification, in which a replacement can be added or undone."""

from html import escape

import streamlit as st

from components.messages import progress_bar
from data.i18n import t
from data.transcript import Session
from workflows.deidentifying import identifiers_in, placeholders, replaced_turns


def review_identifiers(session: Session, key: str) -> dict[str, str]:
    """The findings that the user has left standing or added."""
    if f"{key}_found" not in st.session_state:
        with progress_bar() as progress:
            st.session_state[f"{key}_found"] = identifiers_in(session, progress)
    found: dict[str, str] = st.session_state[f"{key}_found"]
    kept = st.multiselect(
        t("Replace these. Remove one to keep it; type to add one."),
        list(found),
        list(found),
        accept_new_options=True,
        key=f"{key}_kept",
        persist_state="page",
        wrap=True,
    )
    findings = {words: kind for words, kind in found.items() if words in kept} | {
        words: "person" for words in kept if words not in found
    }
    st.caption(
        t(
            "Automatic search misses some identifiers, and a story alone can identify someone. Read the result."
        )
    )
    if findings:
        st.html(
            "<small>"
            + " · ".join(
                escape(f"{words} → {stand_in}")
                for words, stand_in in placeholders(findings).items()
            )
            + "</small>"
        )
    with st.container(height=180):
        st.text("\n".join(turn.text for turn in replaced_turns(session, findings)[:1000]))
    return findings
