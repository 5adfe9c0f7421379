"""Everything that can be done with one sentence besides changing its label."""

import re

import pandas as pd
import streamlit as st

from components.charts import show_table
from components.messages import explained, then_close
from components.session.desk import Desk
from components.session.notes import note_form
from components.sign_in import workspace
from components.text import md, passage, signed
from data.i18n import t
from data.language import HAN
from data.taxonomy import CLIENT, COUNSELOR, NO_RISK, RISKS, STAGES, TOPICS, name_of
from workflows import edits
from workflows.excerpts import lines_of
from workflows.supervision import StateSoFar, Supervision

_CUT = re.compile(rf"(?<=\s)(?=\S)|(?<=[{HAN}，、；])(?=[{HAN}])")


def open_sentence(desk: Desk, place: int) -> None:
    st.dialog(t("This sentence"), width="medium")(_sentence)(desk, place)


def _sentence(desk: Desk, place: int) -> None:
    with explained():
        supervision = Supervision(workspace(), desk.key)
        st.html(passage(lines_of(desk.seen, [place])))
        names = [
            t("Note"),
            t("Speaker, split, join"),
            t("Topics, risk, stage"),
            t("State so far"),
            t("Link"),
        ]
        note, shape, findings, state, link = st.tabs(names, key="sentence_tab", on_change="rerun")
        with note:
            note_form(desk, place)
        with shape:
            _shape(desk, place)
        with findings:
            _findings(desk, place)
        if state.open:
            with state:
                _state(supervision.state_at(place))
        with link:
            st.caption(
                t(
                    "This link holds no names and no words. It opens only for those who may see the session."
                )
            )
            st.code(f"{st.context.url}?s={desk.key}&at={place}", language=None, wrap_lines=True)


def _shape(desk: Desk, place: int) -> None:
    number, index = desk.seen.locate(place)
    turn = desk.seen.turns[number]
    words, start = turn.words_of(turn.sentences[index]), turn.sentences[index].start
    st.caption(t("The model labels the changed sentences again. Undo takes any of these back."))
    if st.button(
        t(
            "Give this whole turn to: {role}",
            role=name_of(CLIENT if turn.role == COUNSELOR else COUNSELOR),
        )
    ):
        then_close(lambda: desk.edit(place, lambda turn, _, by: edits.with_other_speaker(turn, by)))
    is_last = index + 1 == len(turn.sentences)
    if st.button(
        t("Join with the next sentence"),
        disabled=is_last,
        help=t("This sentence ends its turn, and turns are kept as the transcript has them.")
        if is_last
        else None,
    ):
        then_close(
            lambda: desk.edit(place, lambda turn, index, _: edits.joined_with_next(turn, index))
        )
    # Those after punctuation first.
    cuts = sorted(
        (cut.start() for cut in _CUT.finditer(words)),
        key=lambda at: words[:at].rstrip()[-1:].isalnum(),
    )
    at = st.selectbox(
        t("Where to split"),
        cuts,
        index=None,
        placeholder=t("Choose"),
        format_func=lambda at: (
            f"{cuts.index(at) + 1}. {'…' * (at > 25)}{words[max(0, at - 25) : at]} ┃ "
            f"{words[at : at + 25]}{'…' * (len(words) > at + 25)}"
        ),
    )
    if st.button(t("Split here"), disabled=at is None) and at:
        then_close(
            lambda: desk.edit(place, lambda turn, index, _: edits.split(turn, index, start + at))
        )


def _findings(desk: Desk, place: int) -> None:
    number, index = desk.seen.locate(place)
    turn = desk.seen.turns[number]
    sentence, risks, is_client = turn.sentences[index], [NO_RISK, *RISKS], turn.role == CLIENT
    with st.form("findings", border=False):
        topics = st.multiselect(
            t("Symptom topics"),
            TOPICS,
            sentence.topics,
            format_func=name_of,
            placeholder=t("Choose"),
        )
        denied = is_client and st.checkbox(t("The client denies it"), bool(sentence.denied))
        risk = st.selectbox(
            t("Risk cue"),
            risks,
            risks.index(sentence.risk or NO_RISK),
            format_func=name_of,
            disabled=not is_client,
        )
        stage = st.selectbox(
            t("Stage of this turn"),
            STAGES,
            STAGES.index(turn.stage) if turn.stage else None,
            format_func=name_of,
        )
        if st.form_submit_button(t("Save")):
            then_close(
                lambda: desk.edit(
                    place,
                    lambda turn, index, by: edits.with_findings(
                        turn, index, by, tuple(topics), denied, risk, stage
                    ),
                )
            )
    if changed_by := [
        signed(mark.by, mark.at) for mark in (*turn.marks, *sentence.marks) if mark.by
    ]:
        st.caption(md(t("Changed before by: {who}", who="; ".join(dict.fromkeys(changed_by)))))


def _state(state: StateSoFar) -> None:
    st.markdown(
        f"**{t('Stage')}:** {name_of(state.stage) if state.stage else '–'} &nbsp; **{t('Symptom topics')}:** {', '.join(map(name_of, state.topics)) or '–'}"
    )
    for title, lines in (
        (t("Feelings named"), state.feelings),
        (t("Main concerns, in the client's most typical words"), state.concerns),
    ):
        st.html(f"<b>{title}</b>" + ("".join(passage([line]) for line in lines) or "<p>–</p>"))
    is_papers = state.suited.n.isna().all()
    st.markdown(f"**{t('Which strategies may suit this stage?')}**")
    st.caption(
        t(
            "Your sessions have too few exchanges in this stage, so this is what followed each strategy in the paper, over all stages."
        )
        if is_papers
        else t("By what followed each strategy in this stage, in the sessions that you can see.")
    )
    st.caption(
        t(
            "It takes no account of the last reaction. In the paper, challenges after a negative one went worst."
        )
    )
    best = state.suited.head(4)
    columns = {
        t("Strategy"): best.strategy.map(name_of),
        t("Then deeper"): best.deeper.map("{:.0%}".format),
        t("Then negative"): best.negative.map("{:.0%}".format),
    }
    show_table(pd.DataFrame(columns | ({} if is_papers else {"n": best.n})))
