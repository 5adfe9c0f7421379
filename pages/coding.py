"""Code blind, in the built-in scheme or one's own. Then measure agreement, train, or check a sample."""

from collections import Counter
from functools import partial

import streamlit as st

from analytics import agreement
from components.agreement import show_kappas
from components.charts import ask
from components.excerpts import page_of
from components.filters import listing_or_next_step, session_names, session_to_open
from components.messages import confirm, explained, explained_next
from components.own_codes import choose_scheme, load_dialog, show_agreement, show_training
from components.sample_check import check_the_sample
from components.session.open_session import OpenSession, desk_for
from components.session.transcript import show_transcript
from components.sign_in import is_configured, viewer, workspace
from components.text import md
from data.i18n import plural, t
from data.reference.paper import CODER_KAPPA
from data.taxonomy import name_of
from workflows import correcting, edits, own_codes
from workflows.excerpts import lines_of
from workflows.presenting.passages import passage


def settle(desk: OpenSession, labels: dict[int, str]) -> None:
    with explained_next(), desk.as_one_step():
        for place, label in labels.items():
            desk.edit(place, partial(edits.reviewed, label=label))


def remove(key: str, coder: str | None) -> None:
    correcting.remove_coding(workspace(), key, coder)


st.title(t("Coding"), anchor=False)
viewer().require("read")
listing = listing_or_next_step()
with st.container(horizontal=True, vertical_alignment="center"):
    scheme = choose_scheme(list(own_codes.schemes(workspace()).values()))
    if st.button(t("Load your own scheme")):
        st.dialog(t("Load your own scheme"), width="medium")(load_dialog)()
titles = [
    t("Code blind"),
    t("Agreement (shows everyone's labels)"),
    t("Train") if scheme else t("Check a random sample"),
]
blind, results, further = st.tabs(titles, key="coding_tab", on_change="rerun")
peers = listing[listing.invented == listing.invented.all()]
if further.open or (scheme and results.open):
    with further if further.open else results, explained():
        if scheme:
            (show_training if further.open else show_agreement)(peers, scheme)
        else:
            check_the_sample()
    st.stop()

key = session_to_open()
desk = desk_for(key, workspace().session(key))
names = session_names(listing, keep=[key])
with blind if blind.open else results:
    chosen = st.selectbox(
        t("Which session"), names, list(names).index(key), format_func=names.__getitem__
    )
if chosen != key:
    st.query_params["s"] = chosen
    st.rerun()

if blind.open:
    with blind:
        hint = "" if is_configured() else t("Each coder types their own name in the sidebar.")
        st.caption(
            md(
                f"{t('You are coding as {name}. The model’s and other people’s labels are hidden.', name=viewer().name)} {hint}"
            )
        )
        show_transcript(desk, blind_coder=viewer().name, scheme=scheme)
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
    show_kappas(agreement.kappas(coded))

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
