"""A session's risk cues, a tab for each danger."""

from functools import partial

import streamlit as st

from analytics.safety import Cue
from components.messages import explained_next
from components.navigation import link_to_session
from components.session.open_session import OpenSession, show_button
from components.session.risk_steps import checklist, follow_up
from components.text import md
from data.i18n import t
from data.taxonomy import name_of
from workflows import edits, risk_handling
from workflows.presenting import wording
from workflows.supervision import Supervision

_HEIGHT = 340


def risk_cues(supervision: Supervision, desk: OpenSession) -> None:
    for row in supervision.carried_risks.itertuples():
        link_to_session(row.key, f":red[**⚑ {md(wording.carried_risk(row))}**]", row.risk.place)
    session, dangers = supervision.session, supervision.dangers
    if not dangers:
        st.caption(wording.no_cues())
        return
    waiting = [x for x in dangers if risk_handling.is_open(session, x)]
    title = t("Risk: {open} of {count} still open", count=len(dangers), open=len(waiting))
    kinds = dict.fromkeys(name_of(x) for one in dangers for cue in one.standing for x in cue.kinds)
    # Nothing moves after a decision, so that a second click cannot land on a cue that is unread.
    decided = [x for x in dangers if any(desk.last_cue in cue.places for cue in x.cues)]
    label = f":{'red' if waiting else 'gray'}[**⚑ {title}**] {', '.join(kinds)}"
    with st.expander(label, expanded=bool(decided or waiting)):
        names = [
            f"{name_of(x.lead.kinds[0])}{'?' * (not x.lead.is_sure)} ({len(x.cues)}){' ✓' * (x not in waiting)}"
            for x in dangers
        ]
        shown = names[dangers.index((decided or waiting or dangers)[0])]
        tabs = st.tabs(names, default=shown) if len(dangers) > 1 else [st.container()]
        for tab, danger in zip(tabs, dangers, strict=True):
            said, steps = tab.columns(2)
            if len(danger.cues) > 1:
                said.caption(
                    t(
                        "{count} cues, the gravest first. Scroll for the others.",
                        count=len(danger.cues),
                    )
                )
            # Its own scroll bar keeps the agenda within reach.
            with said.container(
                height=_HEIGHT if len(danger.cues) > 1 else "content", border=False
            ):
                for cue in sorted(danger.cues, key=lambda x: x is not danger.lead):
                    _cue(desk, cue)
            if danger.standing:
                with steps.container(gap=None):
                    checklist(desk, danger)
            with tab:
                follow_up(desk, danger)


def _is_open(cue: Cue) -> bool:
    return cue.sentence.flag == "open"


def _cue(desk: OpenSession, cue: Cue) -> None:
    def decide(state: str) -> None:
        with explained_next():
            desk.last_cue = cue.place
            desk.edit_together(cue.places, partial(edits.with_flag, state=state))

    st.html(wording.cue_html(desk.seen, cue))
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        for state, label in (("acknowledged", t("Acknowledge")), ("dismissed", t("Dismiss"))):
            st.button(
                label,
                key=f"once_{state}_{cue.place}",
                disabled=not _is_open(cue),
                on_click=partial(decide, state),
            )
        show_button(desk, f"cue_{cue.place}", cue.place, cue.places[-1])
        if not _is_open(cue):
            st.button(
                t("Reopen"),
                key=f"open_{cue.place}",
                type="tertiary",
                on_click=partial(decide, "open"),
            )
