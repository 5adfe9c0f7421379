"""Find sentences across sessions by their words, their label or the model's doubt."""

from itertools import islice

import streamlit as st

from components.excerpts import show_excerpts
from components.filters import selected_caseload
from components.sign_in import viewer, workspace
from data.i18n import t
from data.taxonomy import LABEL_IDS, name_of
from workflows.excerpts import search

STEP = 15

st.title(t("Search"), anchor=False)
viewer().require("read")
caseload = selected_caseload()
first, second, third = st.columns([3, 3, 2], vertical_alignment="bottom")
words = first.text_input(t("Words")).strip()
labels = second.multiselect(t("Label"), LABEL_IDS, format_func=name_of, placeholder=t("All"))
unsure_only = third.toggle(t("Unsure only"))
if not (words or labels or unsure_only):
    st.info(t("Type some words or choose a label."))
    st.stop()

wanted = st.session_state.setdefault("results_wanted", {})
query = hash((words, *labels, unsure_only))
found = list(
    islice(
        search(workspace(), caseload, words, labels, unsure_only=unsure_only),
        wanted.setdefault(query, STEP) + 1,
    )
)
show_excerpts(found[: wanted[query]])
if len(found) > wanted[query] and st.button(t("Show more")):
    wanted[query] += 2 * STEP
    st.rerun()
