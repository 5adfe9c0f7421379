"""One session, made ready for a supervision meeting."""

from html import escape

import streamlit as st

from components.downloads import save_file
from components.filters import reset_filters, session_to_open
from components.messages import explained, on_click
from components.navigation import THE_FOUR_VIEWS, script
from components.session import agenda, panels
from components.session.cues import risk_cues
from components.session.notes import notes, offer_restoring
from components.session.open_session import desk_for, follow_link
from components.session.own_reading import is_waiting_for_reading, own_reading
from components.session.sentence_dialog import open_sentence
from components.session.transcript import show_transcript
from components.session_list import open_details, open_export
from components.sign_in import viewer, workspace
from data.i18n import t
from workflows.meeting import mark_reviewed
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
        f'<h1 class="title">{escape((session.title or session.id or "")[:150])}</h1><small>{escape(wording.details_line(session))} · {escape(wording.review_status(session))}</small>'
    )
    if viewer().may("supervise"):
        is_reviewed = bool(session.meeting.review)
        st.button(
            t("Undo the review") if is_reviewed else t("Mark as reviewed"),
            type="secondary" if is_reviewed else "primary",
            key=f"once_review_{is_reviewed}",
            on_click=on_click(lambda: mark_reviewed(workspace(), key, is_reviewed=not is_reviewed)),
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
    offer_restoring(desk)
if is_waiting_for_reading(desk):
    own_reading(desk)
    st.stop()

main, conversation = st.columns([11, 9])
with conversation:
    show_transcript(desk, [item.moment for item in supervision.agenda])
    st.caption(f"{t('Click a label to confirm or correct it.')} {wording.timeline_key()}")
shown = {
    t("Agenda"): agenda.moments,
    t("Notes and goals"): notes,
    t("Stages"): panels.stages,
    t("Symptoms"): panels.symptom_coverage,
} | ({t("Time"): panels.talk_time} if supervision.pace else {})
tabs = main.tabs(list(shown), key="session_tab", on_change="rerun")
for tab, panel in zip(tabs, shown.values(), strict=True):
    if tab.open:
        with tab, st.container(key="panel", gap="xsmall"):
            panel(supervision, desk)
panels.figures(supervision)
st.caption(wording.figures_key())

place, turn, desk.opened, desk.pinning = desk.opened, desk.pinning, None, None
if place is not None:
    open_sentence(desk, place)
elif turn is not None:
    agenda.open_pinning(desk, turn)
