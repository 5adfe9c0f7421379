"""One session, made ready for a supervision meeting."""

from html import escape

import streamlit as st

from components.downloads import save_file
from components.filters import reset_filters, session_to_open
from components.messages import explained
from components.navigation import THE_FOUR_VIEWS, script
from components.session import panels
from components.session.cues import risk_cues
from components.session.notes import notes
from components.session.open_session import desk_for, follow_link
from components.session.sentence_dialog import open_sentence
from components.session.transcript import show_transcript
from components.session_list import open_details, open_export
from components.sign_in import workspace
from data.i18n import t
from workflows.presenting import wording
from workflows.presenting.report import report_html
from workflows.supervision import Supervision

key = session_to_open()
supervision = Supervision(workspace(), key)
session = supervision.session
desk = desk_for(key, session)
follow_link(desk)

with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="heading"):
    st.html(
        f'<h1 class="title">{escape((session.title or session.id or "")[:150])}</h1><small>{escape(wording.details_line(session))}</small>'
    )
    if st.button(t("Details")):
        open_details(key, session)
    if st.button(t("Export")):
        open_export([key])
    with st.popover(t("Charts")):
        for name, title in THE_FOUR_VIEWS:
            if st.button(t(title), type="tertiary"):
                reset_filters(key, invented=session.invented)
                st.switch_page(script(name))
    with st.popover(t("Report")), explained():
        with_transcript = st.checkbox(t("Include the labelled transcript"))
        st.caption(t("One HTML file. For a PDF, open it and print."))
        if st.button(t("Download the report"), type="primary"):
            report = report_html(
                Supervision(workspace(), key, "exported a report"), with_transcript=with_transcript
            )
            save_file(f"report-{key[:8]}.html", report.encode())
with st.container(gap="xsmall"):
    if cautions := wording.session_cautions(supervision):
        st.html("".join(f'<p class="caution">{escape(caution)}</p>' for caution in cautions))
    risk_cues(supervision, desk)
panels.figures(supervision)

conversation, side = st.columns([3, 2])
with conversation:
    show_transcript(desk, supervision.moments)
    st.caption(
        f"{t('Click a label to confirm or correct it.')} {wording.timeline_key()} {wording.figures_key()}"
    )
shown = {
    t("Key moments"): panels.moments,
    t("Stages"): panels.stages,
    t("Symptoms"): panels.symptom_coverage,
    t("Notes"): notes,
}
for tab, panel in zip(
    side.tabs(list(shown), key="session_tab", on_change="rerun"), shown.values(), strict=True
):
    if tab.open:
        with tab, st.container(height=500, border=False, key="panel"):
            panel(supervision, desk)

if (place := desk.opened) is not None:
    desk.opened = None
    open_sentence(desk, place)
