"""Released names that the pages no longer use. Reached only through `data.released`."""

import streamlit as st

from components.identifiers import IdentifierReview
from data.transcript import Session


def review_identifiers(session: Session, key: str) -> dict[str, str]:
    return st.session_state.setdefault(f"{key}_review", IdentifierReview()).show(session, key)
