"""How good the labels are, and which model makes them."""

import pandas as pd
import streamlit as st

from components.charts import ask, show_chart
from components.figures.matrices import confusion_grid
from components.jobs import have_downloaded, show_jobs
from components.messages import confirm, explained
from components.sidebar import device_note
from components.sign_in import viewer, workspace
from components.text import md
from data.errors import ModelError
from data.i18n import plural, t
from models import card
from models.choice import active_folder, available_models
from workflows import downloading, labelling

st.title(t("Model"), anchor=False)
models, folder = available_models(), active_folder()
active = models[folder]
if isinstance(active, ModelError):
    st.error(md(str(active)))
else:
    st.markdown(md(f"{t('In use: {version}.', version=active.version)} {device_note()}"))
if not isinstance(active, ModelError) and (viewer().may("read") or viewer().may("manage")):
    with explained():
        have_downloaded(downloading.encoders())
    show_jobs([labelling.RELABEL])
quality, labels, choice = st.tabs([t("How good is it?"), t("Each label"), t("Switch and relabel")])

with choice, explained():
    usable = {
        path: model.version for path, model in models.items() if not isinstance(model, ModelError)
    }
    for damaged in (
        model for path, model in models.items() if path not in usable and path != folder
    ):
        st.warning(md(str(damaged)))
    st.caption(
        t("`counselscope train` fits a model to your own corrections. It then appears here.")
    )
    if viewer().may("manage"):
        chosen = st.radio(
            t("Model for new labels"),
            usable,
            list(usable).index(folder) if folder in usable else None,
            format_func=lambda path: md(usable[path]),
        )
        if st.button(t("Use this model"), disabled=chosen in (None, folder)) and chosen:
            labelling.activate(chosen, workspace())
            st.rerun()
    if viewer().may("read") and folder in usable:
        stale = labelling.labelled_otherwise(workspace(), usable[folder])
        st.markdown(
            t(
                "Sessions that this model has not labelled: {count:,}. Relabelling keeps every correction that a person made.",
                count=len(stale),
            )
        )
        if st.button(t("Relabel them"), disabled=not stale):
            confirm(
                t("Relabel them"),
                plural(
                    "In {count:,} session, the earlier model's labels and its unreviewed risk cues are replaced for good.",
                    "In {count:,} sessions, the earlier model's labels and its unreviewed risk cues are replaced for good.",
                    len(stale),
                ),
                t("Relabel"),
                lambda: labelling.start_relabelling(workspace(), stale),
            )

evaluation = None if isinstance(active, ModelError) else card.saved_evaluation(active)
own = (
    None
    if isinstance(active, ModelError)
    else card.saved_evaluation(active, card.own_evaluation_path(active))
)
if evaluation is None:
    quality.info(
        t(
            "This model has not been measured. docs/model.md says how to measure it on labelled sessions."
        )
    )
    st.stop()
with quality:
    for title, body in card.card_sections(evaluation).items():
        ask(title)
        st.markdown(body)
    if own and own != evaluation:
        ask(t("And on your own sessions?"))
        st.markdown(card.headline_table(own))
with labels:
    sets = {card.set_title(scores): scores for scores in evaluation["sets"] if "labels" in scores}
    scores = sets[st.selectbox(t("Test set"), sets, width=320)]
    ask(
        t("Which labels can be trusted?"),
        t(
            "Precision is how often the model is right when it gives a label; recall is how many of that label it finds."
        ),
    )
    st.markdown(card.label_table(scores))
    ask(t("What is mistaken for what?"), t("Rows are the test's labels and columns the model's."))
    counts = pd.DataFrame(scores["confusion"], list(scores["labels"]), list(scores["labels"]))
    show_chart(
        "confusion",
        confusion_grid(counts),
        counts.reset_index(names="label"),
        t("Counts of test sentences, shaded by their share of the row."),
        about=f"{card.set_title(scores)}, n = {counts.to_numpy().sum():,}",
    )
