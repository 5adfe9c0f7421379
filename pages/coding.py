"""A second coder labels blind. Then agreement is measured and disagreements are settled."""

from collections import Counter
from functools import partial

import pandas as pd
import streamlit as st

from analytics import agreement
from components.charts import ask, show_method, show_table
from components.excerpts import page_of
from components.filters import session_names, session_to_open
from components.messages import confirm, explained_next
from components.session.open_session import OpenSession, desk_for
from components.session.transcript import show_transcript
from components.sign_in import is_configured, viewer, workspace
from components.text import md
from data.i18n import plural, t
from data.reference.paper import CODER_KAPPA
from data.taxonomy import name_of
from workflows import correcting, edits
from workflows.excerpts import lines_of
from workflows.presenting.passages import passage


def settle(desk: OpenSession, labels: dict[int, str]) -> None:
    with explained_next(), desk.as_one_step():
        for place, label in labels.items():
            desk.edit(place, partial(edits.reviewed, label=label))


def remove(key: str, coder: str | None) -> None:
    correcting.remove_coding(workspace(), key, coder)


st.title(t("Second coder"), anchor=False)
key = session_to_open()
desk = desk_for(key, workspace().session(key))
names = session_names(workspace().listing(), keep=[key])
if (
    chosen := st.selectbox(
        t("Which session"), names, list(names).index(key), format_func=names.__getitem__
    )
) != key:
    st.query_params["s"] = chosen
    st.rerun()
blind, results = st.tabs(
    [t("Code blind"), t("Agreement (shows everyone's labels)")], key="coding_tab", on_change="rerun"
)

if blind.open:
    with blind:
        hint = "" if is_configured() else t("Each coder types their own name in the sidebar.")
        st.caption(
            md(
                f"{t('You are coding as {name}. The model’s and other people’s labels are hidden.', name=viewer().name)} {hint}"
            )
        )
        show_transcript(desk, blind_coder=viewer().name)
    st.stop()

with results:
    coded = agreement.codings(desk.seen)
    if coded.empty:
        st.info(t("Nobody has coded this session blind yet. Start on the first tab."))
        st.stop()
    ask(
        t("How far do the coders agree?"),
        t(
            "Kappa is 0 for chance and 1 for full agreement. The paper's coders reached {counselor} for the counselor and {client} for the client.",
            **CODER_KAPPA,
        ),
    )
    kappas = agreement.kappas(coded)
    pairs = [
        f"{a} – {b or t('Model')} (Cohen)" if isinstance(a, str) else f"{t('All coders')} (Fleiss)"
        for a, b in zip(kappas.a, kappas.b, strict=True)
    ]
    show_table(
        pd.DataFrame(
            {
                t("Speaker"): kappas.role.map(name_of),
                t("Between"): pairs,
                "Kappa": kappas.kappa,
                t("Sentences"): kappas.n,
            }
        )
    )
    if kappas.kappa.isna().any():
        st.caption(t("A kappa needs ten sentences that both have coded, with more than one label."))
    show_method(
        "agreement",
        kappas,
        t("Each speaker is measured apart, over the sentences that both coded."),
    )

    counts = Counter(coding.by for _, s in desk.seen.sentences() for coding in s.codings)
    with st.container(horizontal=True):
        for coder, count in counts.items():
            title = t("Remove the coding by {name}", name=coder or "?")
            if (coder == viewer().name or viewer().may("delete")) and st.button(
                md(title), type="tertiary"
            ):
                consequence = plural(
                    "{count:,} blind label in this session goes for good.",
                    "{count:,} blind labels in this session go for good.",
                    count,
                )
                confirm(md(title), consequence, t("Delete for good"), partial(remove, key, coder))

    open_cases = agreement.disagreements(desk.seen)
    ask(
        t("What is left to settle?"),
        t(
            "Sentences: {count}. The label that you choose becomes the sentence's own.",
            count=len(open_cases),
        ),
    )
    if majorities := {place: label for place, label in open_cases.items() if label}:
        st.button(
            t("Settle {count} by majority", count=len(majorities)),
            on_click=settle,
            args=(desk, majorities),
            type="primary",
        )
    for place in list(open_cases)[page_of(len(open_cases), 10, "disagreements")]:
        lines = lines_of(desk.seen, range(max(place - 1, 0), place + 1))
        sentence = lines[-1].sentence
        votes = [(coding.label, coding.by or "?") for coding in sentence.codings] + [
            (x.label, name)
            for x, name in ((sentence.prediction, t("Model")), (sentence.review, t("Checked")))
            if x
        ]
        with st.container(border=True):
            st.html(f"{passage(lines[:-1])}<strong>{passage(lines[-1:])}</strong>")
            with st.container(horizontal=True):
                for label in dict.fromkeys(label for label, _ in votes):
                    backers = ", ".join(name for vote, name in votes if vote == label)
                    st.button(
                        md(f"{name_of(label)} ({backers})"),
                        key=f"once_settle_{place}_{label}",
                        on_click=settle,
                        args=(desk, {place: label}),
                    )
