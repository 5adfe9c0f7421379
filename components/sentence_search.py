"""Find sentences across sessions by their words, their label or the model's doubt."""

from itertools import islice

import streamlit as st

from components.browser import translated
from components.excerpts import show_excerpts
from components.filters import selected_caseload
from components.sign_in import workspace
from components.text import names_of
from data.i18n import t
from data.taxonomy import LABEL_IDS
from workflows.excerpts import search

_STEP = 15


def sentence_search() -> None:
    caseload = selected_caseload()
    first, second, third = st.columns([3, 3, 2], vertical_alignment="bottom")
    words = first.text_input(t("Words"), key="search_words", persist_state="session").strip()
    names = names_of(LABEL_IDS)
    labels = second.multiselect(
        t("Label"),
        names,
        format_func=names.__getitem__,
        placeholder=t("All"),
        key=translated("search_labels"),
        persist_state="session",
    )
    unsure_only = third.toggle(t("Unsure only"), key="search_unsure", persist_state="session")
    if not (words or labels or unsure_only):
        st.info(t("Type some words or choose a label."))
        return

    wanted = st.session_state.setdefault("results_wanted", {})
    query = hash((words, *labels, unsure_only))
    found = list(
        islice(
            search(workspace(), caseload, words, labels, unsure_only=unsure_only),
            wanted.setdefault(query, _STEP) + 1,
        )
    )
    show_excerpts(found[: wanted[query]])
    if len(found) > wanted[query] and st.button(t("Show more")):
        wanted[query] += 2 * _STEP
        st.rerun()
