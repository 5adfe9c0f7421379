"""The fields for a session's details, at import and afterwards."""

import datetime as dt
from typing import Any

import streamlit as st

from components.sign_in import viewer
from data.i18n import t
from data.ratings import PAPER_SCALE, SURVEY_ITEMS, doubt_about
from data.standing import minutes_of
from data.transcript import Session


def counselor_field(current: str | None, key: str, title: str) -> str | None:
    """Under sign-in this name decides who may see the session, so it is one of the viewer's own."""
    if viewer().sees_every_counselor:
        return st.text_input(title, current or "", key=key, persist_state="page").strip() or None
    own = viewer().counselors
    return st.selectbox(
        title,
        own,
        own.index(current) if current in own else 0 if len(own) == 1 else None,
        key=key,
        persist_state="page",
    )


def details_fields(session: Session, key: str) -> dict[str, Any]:
    """As keyword arguments for `dataclasses.replace`."""
    first, second, third = st.columns(3)
    with first:
        counselor = counselor_field(session.counselor, f"{key}_counselor", t("Counselor"))
    details: dict[str, Any] = {
        "counselor": counselor,
        "client": second.text_input(
            t("Client"),
            session.client or "",
            key=f"{key}_client",
            placeholder=t("A code is enough"),
        ).strip()
        or None,
        "date": third.date_input(
            t("Date"),
            session.date,
            dt.date.min,
            dt.date.max,
            key=f"{key}_date",
            format="YYYY-MM-DD",
        ),
        "title": first.text_input(t("Title"), session.title or "", key=f"{key}_title").strip()
        or None,
    }
    details["minutes"] = third.number_input(
        t("Length in minutes"),
        1.0,
        1440.0,
        session.minutes and max(session.minutes, 1.0),
        step=5.0,
        format="%g",
        placeholder=f"{minutes:.0f}" if (minutes := minutes_of(session)) else None,
        key=f"{key}_minutes",
    )
    tags = second.text_input(
        t("Tags, with commas between"), ", ".join(session.tags), key=f"{key}_tags"
    )
    details["tags"] = tuple(filter(None, map(str.strip, tags.replace("，", ",").split(","))))
    rest, third = st.columns([2, 1], vertical_alignment="bottom")
    details["client_is_shared"] = rest.checkbox(
        t("This client code means the same person with every counselor"),
        session.client_is_shared,
        key=f"{key}_shared",
    )
    score = third.number_input(
        t("Client's rating"),
        value=_number(session.score),
        format="%g",
        step=1.0,
        key=f"{key}_score",
    )
    is_unrated = session.score is session.score_min is session.score_max is None
    low, high = PAPER_SCALE if is_unrated else (session.score_min, session.score_max)
    first, second, third = st.columns(3, vertical_alignment="bottom")
    low = first.number_input(
        t("Lowest possible rating"), value=_number(low), format="%g", step=1.0, key=f"{key}_low"
    )
    high = second.number_input(
        t("Highest possible rating"), value=_number(high), format="%g", step=1.0, key=f"{key}_high"
    )
    lower_is_better = third.checkbox(
        t("Lower is better"), session.lower_is_better, key=f"{key}_direction"
    )
    with st.expander(t("Or type in the paper's four-item survey (1 seldom, 5 always)")):
        answers = [
            st.radio(t(item), range(1, 6), index=None, horizontal=True, key=f"{key}_item_{n}")
            for n, item in enumerate(SURVEY_ITEMS)
        ]
        if all(answers):
            score, (low, high), lower_is_better = (
                float(sum(filter(None, answers))),
                PAPER_SCALE,
                False,
            )
            st.caption(t("The rating will be {score:g}, on 4 to 20.", score=score))
        elif any(answers):
            st.warning(t("The survey counts only when all four items are answered."))
    if doubt := doubt_about(score, low, high):
        st.warning(doubt)
    if score is None and is_unrated:
        return details
    return details | {
        "score": score,
        "score_min": low,
        "score_max": high,
        "lower_is_better": lower_is_better,
    }


def _number(value: float | None) -> float | None:
    return None if value is None else float(value)
