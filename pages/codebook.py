"""What each label, stage, topic and risk cue means."""

from html import escape

import streamlit as st

from data.codebook import EXAMPLES, TIE_BREAKS
from data.i18n import t
from data.reference.paper import CITATION
from data.scheme import LAYERS, SKILLS, STEPS
from data.taxonomy import (
    INTENTIONS,
    REACTIONS,
    RISKS,
    ROLES,
    STAGES,
    TOPICS,
    labels_of,
    meaning_of,
    name_of,
)
from workflows.presenting.passages import chip


def show_terms(terms: list[str]) -> None:
    rows = (
        f'<tr><td style="width:13rem">{chip(x)}</td><td style="width:45%">{escape(meaning_of(x))}</td><td><i>{escape(t(EXAMPLES.get(x, "")))}</i></td></tr>'
        for x in terms
    )
    st.html(f'<table class="plain">{"".join(rows)}</table>')


st.title(t("Codebook"), anchor=False)
st.markdown(t("Every sentence gets one label, for what it does at that point of the conversation."))
strategies, behaviors, ties, further = st.tabs(
    [
        t("Counselor's strategies"),
        t("Client's behaviors"),
        t("Hard cases"),
        t("Stages, topics and risk cues"),
    ]
)
for tab, role, groups in zip((strategies, behaviors), ROLES, (INTENTIONS, REACTIONS), strict=True):
    with tab:
        for group in groups:
            st.markdown(f"**{name_of(group)}** &nbsp; {meaning_of(group)}")
            show_terms(labels_of(role, group))
ties.markdown("\n".join(f"1. {t(rule)}" for rule in TIE_BREAKS))
with further:
    for about, terms in (
        (
            t(
                "**Helping stages**, after Hill. A stage is a stretch of several exchanges, and a conversation may go back."
            ),
            STAGES,
        ),
        (
            t(
                "**Symptom topics**, after the D4 depression interviews. A sentence has one when it asks about or reports the client's own state, a denial included."
            ),
            TOPICS,
        ),
        (
            t(
                "**Risk cues** are the client's words about themselves. A denial, a figure of speech or someone else's story is not one, except where a child is at risk."
            ),
            RISKS,
        ),
        (t("**Steps for safety** that a counselor can take after a cue."), LAYERS[STEPS].ids),
        (
            t(
                "**Skills**: the kind of a question or a reflection. Its accuracy is measured in English only."
            ),
            LAYERS[SKILLS].ids,
        ),
    ):
        st.markdown(about)
        show_terms(terms)
st.caption(CITATION)
