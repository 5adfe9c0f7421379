"""Everything that can be done with one sentence besides changing its label."""

import re
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from components.charts import show_table
from components.jobs import have_downloaded
from components.language_model import show_suggestion
from components.messages import explained, then_close
from components.session.notes import note_form
from components.session.open_session import OpenSession
from components.sign_in import workspace
from components.text import md
from data.i18n import t
from data.language import HAN
from data.scheme import FURTHER_LAYERS, Layer, Value
from data.taxonomy import CLIENT, COUNSELOR, in_words, name_of
from workflows import downloading, edits
from workflows.presenting.passages import passage, quote_html, signed
from workflows.supervision import StateSoFar, Supervision

_CUT = re.compile(rf"(?<=\s)(?=\S)|(?<=[{HAN}，、；])(?=[{HAN}])")


def open_sentence(desk: OpenSession, place: int) -> None:
    st.dialog(t("This sentence"), width="medium")(_sentence)(desk, place)


def _sentence(desk: OpenSession, place: int) -> None:
    with explained():
        supervision = Supervision(workspace(), desk.key)
        st.html(quote_html(desk.seen, [place]))
        names = [
            t("Note"),
            t("Words, speaker, split"),
            t("Topics, risk, stage"),
            t("State and reply"),
            t("Link"),
        ]
        note, shape, findings, state, link = st.tabs(names, key="sentence_tab", on_change="rerun")
        with note:
            note_form(desk, place)
        if shape.open:
            with shape:
                _shape(desk, place)
        with findings:
            _findings(desk, place)
        if state.open:
            with state:
                _reply(desk, place)
                _state(supervision.state_at(place))
        with link:
            st.caption(
                t(
                    "This link holds no names and no words. It opens only for those who may see the session."
                )
            )
            st.code(f"{st.context.url}?s={desk.key}&at={place}", language=None, wrap_lines=True)


def _shape(desk: OpenSession, place: int) -> None:
    number, index = desk.seen.locate(place)
    turn = desk.seen.turns[number]
    words, start = turn.words_of(turn.sentences[index]), turn.sentences[index].start
    needed = downloading.encoder_for(desk.seen)
    if not have_downloaded([needed]):
        st.caption(t("These changes need the model, which is not on this machine yet."))
        return
    st.caption(t("The model labels the changed sentences again. Undo takes any of these back."))
    with st.form(f"words_{place}", border=False):
        typed = st.text_area(t("What was said"), words, height=68)
        if st.form_submit_button(t("Save the words")):
            then_close(lambda: desk.edit(place, partial(edits.reworded, words=typed)))
    if turn.is_speaker_unsure and st.button(t("The speaker is right")):
        then_close(
            lambda: desk.edit(place, lambda turn, _, by: edits.with_speaker_confirmed(turn, by))
        )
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


def _findings(desk: OpenSession, place: int) -> None:
    number, index = desk.seen.locate(place)
    turn = desk.seen.turns[number]
    sentence = turn.sentences[index]
    with st.form(f"findings_{place}", border=False):
        values = {
            name: _layer_field(layer, (turn if layer.unit == "turn" else sentence).value(name))
            for name, layer in FURTHER_LAYERS.items()
            if turn.role in layer.roles
        }
        if st.form_submit_button(t("Save")):
            then_close(lambda: desk.edit(place, partial(edits.annotated, values=values)))
    if changed_by := [
        signed(mark.by, mark.at) for mark in (*turn.marks, *sentence.marks) if mark.by
    ]:
        st.caption(md(t("Changed before by: {who}", who="; ".join(dict.fromkeys(changed_by)))))


def _layer_field(layer: Layer, value: Any) -> Value | None:
    title = in_words(layer.title)
    names = {code: in_words(layer.codes[code].name) for code in layer.codes}
    if layer.choice == "yes_no":
        return st.checkbox(title, bool(value))
    if layer.choice == "many":
        return tuple(
            st.multiselect(
                title, names, value, format_func=names.__getitem__, placeholder=t("Choose")
            )
        )
    chosen = value or layer.empty
    return st.selectbox(
        title, names, list(names).index(chosen) if chosen else None, format_func=names.__getitem__
    )


def _reply(desk: OpenSession, place: int) -> None:
    turn = desk.seen.locate(place)[0]
    if (
        desk.seen.turns[turn].role == CLIENT
        and st.toggle(t("Suggest a reply to this turn"))
        and have_downloaded([downloading.encoder_for(desk.seen)])
    ):
        show_suggestion(desk.seen, turn)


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
