"""Practise with a simulated client, or read how a chat model did in the counselor's seat."""

import streamlit as st

from components.bench import show_bench
from components.messages import explained
from components.practice import choose_scenario, conversation
from components.sign_in import viewer
from data.i18n import t

st.title(t("Practice"), anchor=False)
viewer().require("read")
if key := st.query_params.get("p"):
    conversation(key)
    st.stop()

shown = {t("Scenarios"): choose_scenario, t("Test bench"): show_bench}
tabs = st.tabs(list(shown), key="practice_tab", on_change="rerun")
for tab, part in zip(tabs, shown.values(), strict=True):
    if tab.open:
        with tab, explained():
            part()
