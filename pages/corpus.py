"""The selection as a corpus, beside the paper's, and everything for use in other tools."""

import pandas as pd
import streamlit as st

from analytics import measures, trajectories
from analytics.corrected import Checks
from analytics.outcomes import outcome_of, with_outcome
from components.charts import ask, show_chart, show_method, show_table
from components.downloads import save_file
from components.excerpts import show_places
from components.figures.shares import dots
from components.filters import current_selection, grouping, rated_on_one_scale, selected_caseload
from components.sample_check import show_halving, wants_correction
from components.sign_in import workspace
from components.text import percent_range
from data.i18n import t
from data.taxonomy import BEHAVIORS, STRATEGIES, name_of
from workflows import own_codes, tables
from workflows.presenting.study_wording import correction_method
from workflows.spreadsheets import to_csv

st.title(t("Corpus and export"), anchor=False)
caseload = selected_caseload()
left, right = st.columns(2)
with left:
    ask(t("How large is this corpus?"))
    sizes = measures.corpus_statistics(caseload)
    counts = sizes[["value", "paper"]].map("{:,.0f}".format, na_action="ignore")
    show_table(
        pd.DataFrame(
            {
                "": sizes.statistic.map(t),
                t("Your selection"): counts.value,
                t("The paper"): counts.paper,
            }
        )
    )
    show_method("corpus", sizes, t("An act is a run of one speaker's sentences with one label."))
with right:
    ask(
        t("What can I take to R or pandas?"),
        t("These files hold labels and session details, and none of the words."),
    )
    scored, scale = rated_on_one_scale(caseload)
    analysed = with_outcome(caseload, outcome_of(scored))
    with st.container(horizontal=True):
        if st.button(t("Every act (CSV)")):
            workspace().record("exported a table", ["acts"])
            save_file("acts.csv", to_csv(tables.act_table(caseload)))
        if st.button(t("Every analysis (zip)")):
            workspace().record("exported a table", ["all analyses"])
            extras = tables.Extras(
                current_selection(), grouping(), tuple(own_codes.schemes(workspace()).values())
            )
            with st.spinner(t("Analysing")):
                save_file(
                    "analyses.zip",
                    tables.zipped(tables.analysis_files(analysed, scale, str, extras)),
                )
    st.caption(t("A methods paragraph, to copy"))
    st.code(
        tables.methods_paragraph(analysed, current_selection()),
        language=None,
        wrap_lines=True,
        height=170,
    )

statistics = measures.label_statistics(caseload)
method = t(
    "Shares of the speaker's acts, with 95% intervals over clients. Click a point to read its words."
)
if wants_correction(caseload):
    corrected = Checks(caseload).shares()
    show_halving(list(map(measures.measure_name, corrected.measure)), corrected)
    by_label = corrected.set_index("measure").loc[statistics.label].reset_index(drop=True)
    statistics, method = statistics.assign(**by_label), correction_method()
questions = {
    "strategies": (t("Which strategies were used?"), STRATEGIES),
    "behaviors": (t("Which behaviors occurred?"), BEHAVIORS),
}
for column, (key, (question, labels)) in zip(st.columns(2), questions.items(), strict=True):
    with column:
        table = statistics[statistics.label.isin(labels)]
        most = table.nlargest(1, "share").to_dict("records")[0]
        ask(question, f"{name_of(most['label'])}: {percent_range(most)}.")
        drawn = dots(
            [
                f"{name_of(label)} ({count:,})"
                for label, count in zip(labels, table["count"], strict=True)
            ],
            table,
            "share",
            reference="paper_share",
            ids=labels,
        )
        if clicked := show_chart(
            key,
            drawn,
            table,
            method,
            selectable=True,
        ):
            show_places(caseload, trajectories.places_of(caseload, clicked[0]), f"{key}_page")
