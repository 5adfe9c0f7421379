"""A researcher's own scheme on the Coding page: load it, see agreement, train, and code the least sure."""

from functools import partial

import pandas as pd
import streamlit as st

from analytics import agreement
from components.agreement import show_kappas
from components.browser import translated
from components.charts import ask
from components.jobs import have_downloaded, show_jobs
from components.messages import explained, on_click, progress_bar, then_close
from components.sign_in import workspace
from components.text import md, session_name
from data.i18n import t
from data.own_scheme import OwnScheme, read_scheme
from workflows import downloading, own_codes, own_heads
from workflows.presenting.passages import quote_html
from workflows.presenting.study_wording import accuracy_words


def choose_scheme(offered: list[OwnScheme], *, width: int = 220) -> OwnScheme | None:
    """None for the built-in labels. The choice holds on every page."""
    if not offered:
        return None
    names = {"": t("The built-in labels")} | {x.name: x.name for x in offered}
    chosen = st.selectbox(
        t("Codes"),
        names,
        format_func=names.__getitem__,
        key=translated("scheme"),
        width=width,
        label_visibility="collapsed",
        persist_state="session",
    )
    return next((x for x in offered if x.name == chosen), None)


def load_dialog() -> None:
    with explained():
        upload = st.file_uploader(
            t(
                "CSV or Excel, a row for each code: Code, and if you like Definition and Speaker (counselor, client or both)."
            )
        )
        if upload:
            name = st.text_input(t("The scheme's name"), upload.name.rpartition(".")[0][:40])
            scheme = read_scheme(name, upload.getvalue())
            st.caption(md(", ".join(scheme.codes)))
            if st.button(t("Load it"), type="primary"):
                then_close(lambda: own_codes.load_scheme(workspace(), scheme))


def show_agreement(sessions: pd.DataFrame, scheme: OwnScheme) -> None:
    coded = own_codes.codings(workspace(), own_codes.coded_keys(sessions, scheme), scheme)
    ask(
        t("How far do the coders agree?"),
        t("Over all sessions. Coded sentences: {count:,}.", count=len(coded)),
    )
    if len(coded.columns) < 2:
        st.info(t("A kappa needs two coders on the same sentences."))
        return
    kappas = agreement.kappas(coded.assign(**{agreement.MODEL: None}))
    show_kappas(kappas[(kappas.b != agreement.MODEL) & (kappas.n > 0)])


def show_training(sessions: pd.DataFrame, scheme: OwnScheme) -> None:
    own = workspace()
    if not have_downloaded(downloading.encoders()):
        return
    head = own_heads.trained(own, scheme)
    ask(
        t("Can a model learn these codes?"),
        None
        if head
        else t("Code {count} sentences or more, then train.", count=own_heads.FEWEST_CODED),
    )
    for found in head.accuracies if head else ():
        st.markdown(md(accuracy_words(found)))
    if st.button(t("Train, and code every session"), type="primary"):
        with progress_bar() as progress:
            own_heads.train_head(own, sessions, scheme, progress)
        own_heads.start_applying(own, list(sessions.key), scheme)
        st.rerun()
    show_jobs([own_heads.APPLY])
    if found_place := own_codes.least_sure(sessions, scheme):
        _offer(*found_place, scheme)


def _offer(key: str, place: int, scheme: OwnScheme) -> None:
    session = workspace().session(key)
    ask(
        t("Which code is the last sentence?"),
        t(
            "The head is least sure of this one. Coding such sentences teaches it most, though its measured accuracy may fall."
        ),
    )
    st.caption(md(session_name(session)))
    with st.container(border=True, gap=None):
        st.html(
            quote_html(
                session, range(max(place - 3, 0), place), labelled=False, with_question=False
            )
        )
        st.html(
            f"<strong>{quote_html(session, [place], labelled=False, with_question=False)}</strong>"
        )
    with st.container(horizontal=True):
        for code in scheme.codes_of(session.turns[session.locate(place)[0]].role):
            action = partial(
                own_codes.code_sentence,
                key=key,
                seen=session,
                place=place,
                scheme=scheme,
                code=code,
            )
            st.button(
                md(code),
                key=f"once_own_{key}_{place}_{code}",
                help=md(scheme.codes[code].meaning) or None,
                on_click=on_click(lambda do=action: do(workspace())),
            )
