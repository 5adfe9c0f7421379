"""One counselor over a period: skills, goals, patterns, the rubric, and the report on it all."""

import streamlit as st

from components import term as parts
from components.filters import selected_term
from components.messages import explained
from components.rubric import show_rubric
from components.sign_in import viewer
from components.text import md
from data.i18n import t
from workflows.presenting.term_report import term_summary
from workflows.selection import cautions

st.title(t("Counselor's term"), anchor=False)
term = selected_term()
st.caption(md(term_summary(term)))
for caution in cautions(term.caseload):
    st.warning(caution)

shown = {t("Skills"): parts.skills, t("Patterns"): parts.patterns}
if viewer().may("read"):
    shown |= {t("Goals"): parts.goals, t("Rubric"): show_rubric, t("Report"): parts.report}
tabs = st.tabs(list(shown), key="term_tab", on_change="rerun")
for tab, part in zip(tabs, shown.values(), strict=True):
    if tab.open:
        with tab, explained():
            part(term)
