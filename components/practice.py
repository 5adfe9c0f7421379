"""Choose a scenario, and talk with its client."""

from contextlib import closing
from functools import partial
from html import escape

import streamlit as st

from analytics.replies import Reply, replies_in
from components.browser import translated
from components.details import counselor_field
from components.excerpts import first_few
from components.jobs import have_downloaded
from components.language_model import has_language_model, show_words, warm_language_model
from components.messages import explained
from components.navigation import link_to_session, open_practice, open_session, script
from components.sign_in import workspace
from components.text import md, session_name
from data.errors import AccessDenied, InputError, ModelError
from data.i18n import LANGUAGES, interface_language, t
from data.practice.scenario import AREAS, INTERVIEW, KINDS, scenarios
from data.taxonomy import CLIENT, COUNSELOR, name_of
from data.transcript import Session
from workflows import downloading
from workflows.practice import client, interviewer, practising, suggesting
from workflows.practice.choosing import Choice
from workflows.presenting import feedback
from workflows.presenting.passages import quote_html, quoted


def choose_scenario() -> None:
    st.markdown(
        t(
            "Type to a simulated client, and get feedback on every reply. To try a moment of a real session again, choose “Try it again” on its agenda."
        )
    )
    left, middle, right = st.columns([5, 2, 3])
    titles = {
        name: f"{t(KINDS[x.kind])} · {x.script(interface_language()).title} ({t(AREAS[x.area])})"
        for name, x in sorted(scenarios().items(), key=lambda x: list(KINDS).index(x[1].kind))
    }
    name = left.selectbox(
        t("Scenario"), titles, format_func=titles.__getitem__, key=translated("scenario")
    )
    language = middle.selectbox(
        t("The client speaks"),
        LANGUAGES,
        list(LANGUAGES).index(interface_language()),
        format_func=LANGUAGES.__getitem__,
    )
    earlier = practising.practices(workspace())
    with right:
        counselor = counselor_field(
            next(iter(earlier.counselor.dropna()), None),
            "practising",
            t("Counselor, for the record of goals"),
        )
    st.caption(scenarios()[name].script(interface_language()).brief)
    if have_downloaded(downloading.encoders(), start=True):
        with st.container(horizontal=True):
            if st.button(t("Start"), type="primary"):
                open_practice(practising.start_scenario(workspace(), name, language, counselor))
            if scenarios()[name].kind == INTERVIEW and st.button(t("Watch the model interview")):
                open_practice(
                    practising.start_scenario(
                        workspace(), name, language, counselor, "shown_interview"
                    )
                )
    if len(earlier):
        st.subheader(t("Earlier practice"), anchor=False)
        with first_few(earlier, 5, "practices") as shown:
            for row in shown.itertuples():
                label = f"{session_name(row)} · {t('{count} turns', count=int(row.turns))}"
                st.page_link(script("practice"), label=md(label), query_params={"p": row.key})


def conversation(key: str) -> None:
    session = workspace().session(key)
    if not (practice := session.practice) or practice.kind == "bench":
        raise InputError("This is not a practice that can go on.")
    with st.container(horizontal=True, vertical_alignment="center", key="heading"):
        st.html(
            f"<strong>{escape(session.title or '')}</strong><br><small>{escape(client.script_of(session).brief)}</small>"
        )
        if st.button(t("Finish and review"), type="primary"):
            open_session(key)
        st.page_link(script("practice"), label=t("Other scenarios"))
    st.caption(feedback.feedback_caution())
    is_written = st.toggle(
        t("Use only written lines, and no language model"),
        key="only_written",
        persist_state="session",
    )
    has_model = not is_written and has_language_model(session.language)
    if has_model:
        warm_language_model(session.language)
    elif not is_written:
        st.caption(t("Until the language model is here, the client says only written lines."))
    replies = {x.turn: x for x in replies_in(session, practice.first_turn)}
    for number in range(len(session.turns)):
        said, beside = st.columns([11, 9])
        said.html(
            quote_html(
                session,
                session.places_of(number, number),
                labelled=number in replies,
                with_question=False,
            )
        )
        if number in replies and practice.kind != "shown_interview":
            with beside.container(border=True, gap=None, key=f"row_feedback_{number}"):
                _feedback(session, replies[number], has_model)
        if number + 1 == practice.first_turn and practice.source:
            link_to_session(
                practice.source,
                t("Up to here it is the real session. From here on the client is simulated."),
            )
    if session.turns[-1].role == COUNSELOR and not interviewer.is_over(session):
        _client_answers(key, session, has_model)
    elif practice.kind == "shown_interview":
        _model_asks(key, session, has_model)
    else:
        _counselor_replies(key, session)


def _feedback(session: Session, reply: Reply, has_model: bool) -> None:
    before = suggesting.up_to_the_client(session, reply.turn - 1)
    lines = {
        t("What it did"): feedback.what_it_did(reply),
        t("What it left"): feedback.what_it_left(reply),
        t("Another way"): feedback.another_way(reply),
    }
    fixed = suggesting.guidance(before).reply if reply.move.danger else None
    st.html(
        "".join(f'<p class="why"><b>{title}:</b> {escape(x)}</p>' for title, x in lines.items())
        + (quoted(fixed) if fixed else "")
    )
    strategy = feedback.other_strategy(reply)
    if (
        has_model
        and suggesting.can_be_worded(before, strategy)
        and st.button(t("Put it in words"), key=f"words_{reply.turn}", type="tertiary")
    ):
        show_words(before, strategy)


def _counselor_replies(key: str, session: Session) -> None:
    with st.form(f"reply_{key}_{len(session.turns)}", border=False):
        words = st.text_area(t("Your reply"), max_chars=practising.LONGEST_REPLY, height=68)
        is_sent = st.form_submit_button(t("Send"), type="primary")
    if is_sent:
        with explained():
            practising.say(workspace(), key, session, COUNSELOR, words)
            st.rerun()


def _client_answers(key: str, session: Session, has_model: bool) -> None:
    place, words = st.columns([11, 9])[0].empty(), ""
    try:
        model = Choice.configured().model(session.language or "en") if has_model else None
        with (
            st.spinner(t("The client is answering")),
            closing(client.speak(session, model, len(session.turns))) as answer,
        ):
            for words in answer:
                place.html(f'<p class="said client"><b>{name_of(CLIENT)}</b> {escape(words)}</p>')
    except (ModelError, AccessDenied) as error:
        place.error(md(f"{error} {t('Your reply is saved.')}"))
        with st.container(horizontal=True):
            st.button(t("Try again"), type="primary")
            st.button(
                t("Go on with written lines"),
                on_click=partial(st.session_state.update, only_written=True),
            )
        return
    practising.say(workspace(), key, session, CLIENT, words)
    st.rerun()


def _model_asks(key: str, session: Session, has_model: bool) -> None:
    if interviewer.is_over(session):
        st.info(
            t("The interview is over. Its review has the evidence for each item, under Symptoms.")
        )
    elif st.button(t("Next question"), type="primary", key=f"once_ask_{len(session.turns)}"):
        model = partial(Choice.configured().model, session.language or "en") if has_model else None
        with explained(), st.spinner(t("Writing, and checking what was written")):
            practising.say(
                workspace(), key, session, COUNSELOR, interviewer.next_words(session, model)
            )
            st.rerun()
