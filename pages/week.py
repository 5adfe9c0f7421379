"""What needs me? Open risks, falling ratings, and the sessions that nobody has reviewed."""

from html import escape
from typing import Any

import streamlit as st

from components.excerpts import first_few
from components.filters import week_sessions
from components.messages import on_click
from components.navigation import link_to_session
from components.session.own_reading import reads_first
from components.sign_in import viewer, workspace
from components.text import md, session_name
from data.i18n import t
from data.standing import danger_of
from workflows import meeting, week
from workflows.presenting.passages import quote_html
from workflows.presenting.risk_wording import danger_summary, risk_name
from workflows.selection import invented_caution


def whose(row: Any) -> str:
    return md(" · ".join(filter(None, (row.counselor, session_name(row)))))


st.title(t("What needs me?"), anchor=False)
viewer().require("read")
sessions = week_sessions()
risks, falling, waiting = (
    find(sessions) for find in (week.open_risks, week.falling_ratings, week.unreviewed)
)
if sessions.invented.any():
    st.warning(invented_caution())

st.subheader(t("Open risk cues: {count:,}", count=len(risks)), anchor=False)
if risks.empty:
    st.caption(t("None is open. This is not a risk assessment: cues can be missed."))
with first_few(risks, 4, "risks") as shown:
    opened = dict(workspace().readable(list(dict.fromkeys(shown.key))))
    for row in shown.itertuples():
        risk = row.risk
        with st.container(border=True, gap=None, key=f"row_risk_{row.key}_{risk.place}"):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                st.badge(f"⚑ {risk_name(risk)}", color="red" if risk.is_sure else "orange")
                link_to_session(row.key, whose(row))
            if row.key in opened:
                st.html(quote_html(opened[row.key], [risk.place], labelled=False))
                st.caption(md(danger_summary(opened[row.key], danger_of(risk.kind))))

st.subheader(t("Clients whose rating fell: {count:,}", count=len(falling)), anchor=False)
st.caption(
    t(
        "By more than ratings usually vary, against their last or their first rating. Reviewing the session takes it off this list."
    )
)
with first_few(falling, 4, "falling") as shown:
    for row in shown.itertuples():
        with st.container(
            border=True, horizontal=True, vertical_alignment="center", key=f"row_fall_{row.key}"
        ):
            st.badge(f"{row.earlier:g} → {row.score:g}", color="orange")
            link_to_session(row.key, whose(row))
            if row.standing.is_reviewed and viewer().may("supervise"):
                st.caption(t("This rating came in after the review."))
                seen = on_click(lambda key=row.key: meeting.mark_reviewed(workspace(), key))
                st.button(t("I have seen it"), key=f"once_seen_{row.key}", on_click=seen)

st.subheader(t("Not yet reviewed: {count:,}", count=len(waiting)), anchor=False)
fallen = set(falling.key)
# Whoever has the newest session comes first.
names = waiting.counselor.fillna("").drop_duplicates().to_frame()
with first_few(names, 6, "counselors") as shown:
    for name in shown.counselor:
        own, key = waiting[waiting.counselor.fillna("") == name], workspace().opaque_id(name)
        with st.container(border=True, gap=None, key=f"row_waiting_{key}"):
            st.html(f"<strong>{escape(name or t('No counselor named'))}</strong> · {len(own):,}")
            with first_few(own, 3, key) as newest:
                reasons = week.reasons_to_open(newest, fallen, is_reading_first=reads_first())
                for row, why in zip(newest.itertuples(), reasons, strict=True):
                    link_to_session(row.key, f"{md(session_name(row))} :gray[— {md(why)}]")
