"""A questionnaire's items: the client's words as evidence, and the clinician's own rating."""

from html import escape

import streamlit as st

from components.jobs import have_downloaded
from components.messages import explained_next
from components.session.open_session import OpenSession, show_button
from components.sign_in import workspace
from data.i18n import t
from data.questionnaires import RATINGS, Questionnaire
from workflows import downloading
from workflows.presenting.passages import quote_html
from workflows.symptom_evidence import Evidence, evidence_for, further_items, rate_item, total_of

_MOST_QUOTES = 4


def show_questionnaire(desk: OpenSession, questionnaire: Questionnaire) -> None:
    session = desk.seen
    if not have_downloaded([downloading.encoder_for(session)]):
        return
    words = (desk.key, hash(tuple(session.lines())))
    if st.session_state.get("further_items", (None,))[0] != words:
        st.session_state["further_items"] = (words, further_items(session))
    if (further := st.session_state["further_items"][1]) is None:
        st.warning(t("Only the shipped model looks for words about anxiety and movement."))
    evidence = evidence_for(session, questionnaire, further or {})
    if (total := total_of(evidence)) is None:
        st.markdown(
            t(
                "Rate every item for the last two weeks, and your total is shown. The model gives no rating."
            )
        )
    else:
        band = t(questionnaire.band_of(total))
        st.markdown(
            t(
                "**Your ratings add up to {total}**, in the band called {band}. This is not a diagnosis, or the client's own questionnaire.",
                total=total,
                band=band,
            )
        )
    for found in evidence:
        with st.container(border=True, gap="xsmall"):
            _item(desk, t(questionnaire.items[found.item]), found)


def _item(desk: OpenSession, title: str, found: Evidence) -> None:
    said = [
        f"{name}: “{'”, “'.join(words)}”"
        for name, words in ((t("How often"), found.how_often), (t("How long"), found.how_long))
        if words
    ]
    lack = (
        [] if found.places else [t("No words were found, which does not mean that it is absent.")]
    )
    by_turn: dict[int, list[int]] = {}
    for place in found.places:
        by_turn.setdefault(desk.seen.locate(place)[0], []).append(place)
    quotes = "".join(
        quote_html(desk.seen, x, labelled=False) for x in list(by_turn.values())[:_MOST_QUOTES]
    )
    st.html(
        f'<p class="said"><strong>{escape(title)}</strong> {escape(" · ".join(said + lack))}</p>{quotes}'
    )
    names, key = dict(enumerate(map(t, RATINGS))), f"rating_{desk.key}_{found.item}"

    def save() -> None:
        with explained_next():
            rate_item(workspace(), desk.key, found.item, st.session_state[key])

    st.session_state[key] = found.rating and found.rating.value
    with st.container(horizontal=True, vertical_alignment="center"):
        st.selectbox(
            title,
            names,
            None,
            format_func=lambda n: f"{n} · {names[n]}",
            placeholder=t("Your rating"),
            label_visibility="collapsed",
            width=240,
            key=key,
            on_change=save,
        )
        for turn, (place, *_) in list(by_turn.items())[:6]:
            label = t("Turn {number}", number=turn + 1)
            show_button(desk, f"item_{found.item}_{place}", place, label=label)
