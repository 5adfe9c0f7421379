"""The agenda: key moments to pin, dismiss, order and comment on."""

from functools import partial

import streamlit as st

from analytics import agenda
from analytics.agenda import Item
from analytics.moments import TITLES
from components.browser import translated
from components.excerpts import show_excerpts
from components.goals import show_goal
from components.jobs import have_downloaded
from components.messages import explained, on_click, then_close
from components.navigation import open_practice
from components.session.notes import new_words, show_note
from components.session.open_session import OpenSession, show_button
from components.sign_in import workspace
from components.text import md
from data.i18n import t
from data.meeting import DISMISSED, PINNED, Decision, Span, State
from data.moments import CONCERN, RISK_HANDLED, RISK_LEFT_OPEN, SIDE_OF, STRENGTH
from data.places import turn_name
from workflows import downloading, meeting
from workflows.alternatives import how_else
from workflows.practice import practising
from workflows.presenting import wording
from workflows.presenting.passages import quote_html, signed
from workflows.supervision import Supervision


def moments(supervision: Supervision, desk: OpenSession) -> None:
    session, items = supervision.session, supervision.agenda
    for note in (x for x in session.notes if x.kind == "reading"):
        show_note(desk, note)
    if goals := supervision.goal_outcomes:
        title = "; ".join(goal.note.text[:50] for goal, _ in goals)
        with st.expander(md(t("Goals from earlier sessions: {goals}", goals=title))):
            for goal, outcome in goals:
                show_goal(goal, outcome, is_one_session=True)
    if not items:
        st.info(t("No moment stands out. Read the transcript, and pin what is worth discussing."))
    for number, item in enumerate(items, 1):
        _card(desk, number, item, items[number - 2].span if number > 1 else None)
    doubtful = agenda.doubtful_items(session, items)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(t("Pin a passage")):
            open_pinning(desk, 0)
        label = t("Show {count} more, which are less sure", count=len(doubtful))
        is_wanted = bool(doubtful) and st.toggle(label, key="doubtful_moments")
    for number, item in enumerate(doubtful * is_wanted, len(items) + 1):
        _card(desk, number, item, None)
    _dismissed(desk)
    st.caption(wording.moments_caution(session))


def _decide(desk: OpenSession, state: State, span: Span, side: str, kind: str | None) -> None:
    meeting.decide(workspace(), desk.key, desk.seen, state, span, side, kind)


def _card(desk: OpenSession, number: int, item: Item, above: Span | None) -> None:
    name, moment = "{}_{}".format(*item.span), item.moment

    def button(label: str, state: State) -> None:
        action = on_click(_decide, desk, state, item.span, item.side, moment.kind)
        st.button(label, key=f"once_{state}_{name}", on_click=action)

    with st.container(border=True, gap="xsmall", key=f"item_{name}"):
        st.html(wording.item_html(desk.seen, number, item))
        for note in meeting.comments_on(desk.seen, item.span):
            show_note(desk, note)
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
            if item.decision:
                button(t("Unpin"), "withdrawn")
            else:
                button(t("Pin"), PINNED)
                button(t("Dismiss"), DISMISSED)
            if st.button(t("Comment"), key=f"comment_{name}"):
                st.dialog(t("Comment"), width="medium")(_comment)(desk, item.span)
            if above:
                action = on_click(lambda: meeting.move(workspace(), desk.key, item.span, above))
                st.button("↑", key=f"once_up_{name}_{above}", help=t("Move up"), on_click=action)
            show_button(desk, f"moment_{name}", moment.first, moment.last, t("Show"))
            if st.button(t("Try it again"), key=f"again_{name}", type="tertiary"):
                with explained():
                    open_practice(practising.start_moment(workspace(), desk.key, *item.span))
            has_alternatives = item.side == CONCERN and moment.kind != RISK_LEFT_OPEN
            if has_alternatives and st.button(
                t("How else it can go"), key=f"else_{name}", type="tertiary"
            ):
                st.dialog(t("How else it can go"), width="medium")(_how_else)(desk, item)


def _comment(desk: OpenSession, span: Span) -> None:
    with explained():
        st.html(quote_html(desk.seen, desk.seen.places_of(*span)))
        save = partial(meeting.comment, workspace(), desk.key, span)
        new_words(f"comment_{desk.key}_{span[0]}_{span[1]}", t("Save the comment"), save)


def _dismissed(desk: OpenSession) -> None:
    found: list[Decision] = [x for x in desk.seen.meeting.standing.values() if x.state == DISMISSED]
    if not found:
        return
    with st.expander(t("Dismissed: {count}", count=len(found))):
        for x in found:
            with st.container(horizontal=True, vertical_alignment="center"):
                place = turn_name(x.first_turn, desk.seen.turns[x.first_turn].time)
                title = agenda.decided(desk.seen, x).moment.title
                st.caption(md(f"{title} · {place} · {signed(x.by, x.at)}"))
                action = on_click(_decide, desk, "withdrawn", x.span, x.side, x.kind)
                key = "once_back_{}_{}".format(*x.span)
                st.button(t("Bring back"), key=key, type="tertiary", on_click=action)


def open_pinning(desk: OpenSession, turn: int) -> None:
    st.dialog(t("Pin a passage"), width="medium")(_pinning)(desk, turn)


def _pinning(desk: OpenSession, turn: int) -> None:
    with explained():
        count, key = len(desk.seen.turns), f"pin_{desk.key}_{turn}"
        left, right = st.columns(2)
        first = left.number_input(t("From turn"), 1, count, turn + 1, key=f"{key}_from") - 1
        most = min(first + meeting.LONGEST_PIN, count)
        last = (
            right.number_input(
                t("To turn"), first + 1, most, min(first + 3, count), key=f"{key}_to_{first}"
            )
            - 1
        )
        with st.container(height=230):
            st.html(quote_html(desk.seen, desk.seen.places_of(first, last), labelled=False))
        sides = {CONCERN: t("To discuss"), STRENGTH: t("A strength")}
        left, right = st.columns(2, vertical_alignment="bottom")
        side = left.radio(
            t("It is"),
            sides,
            format_func=sides.__getitem__,
            horizontal=True,
            key=translated(f"{key}_side"),
        )
        kinds = {x: t(TITLES[x]) for x in SIDE_OF if SIDE_OF[x] == side and x != RISK_HANDLED}
        kind = right.selectbox(
            t("Its kind, if you like"),
            kinds,
            None,
            format_func=kinds.__getitem__,
            placeholder=t("Choose"),
        )
        words = st.text_area(t("A comment, if you like"), key=f"{key}_words", height=68)

        def save() -> None:
            _decide(desk, PINNED, (first, last), side, kind)
            if words.strip():
                meeting.comment(workspace(), desk.key, (first, last), words)

        if st.button(t("Pin it"), type="primary"):
            then_close(save)


def _how_else(desk: OpenSession, item: Item) -> None:
    with explained():
        if not have_downloaded([downloading.encoder_for(desk.seen)]):
            return
        with st.spinner(t("Looking for passages that began alike")):
            found = how_else(workspace(), desk.key, desk.seen, item.moment)
        if not found:
            st.info(t("No passage that you can see began closely enough like this one."))
            return
        st.caption(
            t(
                "In each of these the client said something similar, and then went deeper. They are examples, not rules."
            )
        )
        show_excerpts(found)
