"""Which behaviors follow which strategies."""

import streamlit as st

from analytics import transitions
from analytics.corrected import Checks
from components import strategy_analyses
from components.browser import translated
from components.charts import ask, forget_click, show_chart
from components.excerpts import show_places
from components.figures import matrices
from components.filters import selected_caseload
from components.messages import explained
from components.sample_check import show_halving, wants_correction
from components.sequences import show_sequences
from data.errors import TooLittleData
from data.i18n import plural, t
from data.taxonomy import CLIENT, COUNSELOR, labels_of, name_of
from workflows.presenting.study_wording import correction_method

st.title(t("Strategy → behavior"), anchor=False)
caseload = selected_caseload()
if caseload.exchanges.empty:
    raise TooLittleData(
        "There is no exchange here: no labelled turn of the counselor's is followed by one of the client's."
    )
names = [
    t("Heatmap"),
    t("Sequences and own codes"),
    t("After a challenge"),
    t("Before a challenge"),
    t("Similar strategies"),
]
matrix, *others = st.tabs(names, key="heatmap_tab", on_change="rerun")
for tab, show in zip(
    others,
    (
        show_sequences,
        strategy_analyses.after_a_challenge,
        strategy_analyses.before_a_challenge,
        strategy_analyses.similar_strategies,
    ),
    strict=True,
):
    if tab.open:
        with tab, explained():
            show(caseload)
        st.stop()

with matrix:
    heading = st.container()
    with st.container(horizontal=True):
        kinds = {
            "forward": t("Strategy → behavior"),
            "reverse": t("Behavior → strategy"),
            "grouped": t("Intention → reaction"),
        }
        kind = st.selectbox(
            t("Direction"),
            kinds,
            format_func=kinds.__getitem__,
            label_visibility="collapsed",
            width=220,
            key=translated("heatmap_direction"),
            persist_state="session",
        )
        views = {
            "count": t("Counts"),
            "share": t("Shares, %"),
            "difference": t("Against the paper"),
            "residual": t("Against chance"),
            "flow": t("Flow"),
        }
        offered = [view for view in views if view != "difference" or kind == "forward"]
        place = st.container(width="content")
        is_corrected = kind == "forward" and wants_correction(caseload)
        view = (
            "share"
            if is_corrected
            else place.segmented_control(
                t("Show"),
                offered,
                default="count",
                key=translated("heatmap_view"),
                persist_state="session",
                required=True,
                format_func=views.__getitem__,
                label_visibility="collapsed",
            )
        )
    table = {
        "forward": transitions.transitions,
        "reverse": transitions.reverse_transitions,
        "grouped": transitions.rolled_up,
    }[kind](caseload)
    with heading:
        question = (
            t("What did the counselor do after each behavior?")
            if kind == "reverse"
            else t("What did the client do after each strategy?")
        )
        ask(
            question,
            t(
                "Shares in %, corrected by the checked sample. An empty cell has too few cases in it."
            )
            if is_corrected
            else strategy_analyses.reply_summary(caseload)
            if kind == "reverse"
            else strategy_analyses.challenge_summary(caseload),
        )
    method = t(
        "Each strategy in a counselor's turn is paired with each behavior in the client's next. Shares are within a row. "
        "A cell with under 3 pairs, or in a row with under 10, is faded and in italics. Against chance shows adjusted residuals; "
        "a star marks those that hold at a false-discovery rate of 5%, which needs 10 clients. The paper's matrix is its Figure 7."
    )
    if is_corrected:
        corrected = Checks(caseload).transitions()
        shares = corrected[["share", "low", "high"]].where(corrected.low.notna())
        table, method = table.assign(**shares), correction_method()
        with_interval = corrected.dropna(subset="low")
        show_halving(
            [f"{name_of(x.strategy)} → {name_of(x.behavior)}" for x in with_interval.itertuples()],
            with_interval,
        )
    own, published = (
        st.columns(2) if kind == "forward" and view != "flow" else (st.container(), None)
    )
    with own:
        st.caption(
            plural(
                "Your selection: {count:,} pair. Click a cell to read it.",
                "Your selection: {count:,} pairs. Click a cell to read them.",
                table["count"].sum(),
            )
        )
        clicked = show_chart(
            f"transitions_{kind}",
            matrices.flow(table) if view == "flow" else matrices.heatmap(table, view),
            corrected if is_corrected else table,
            method,
            selectable=view != "flow",
        )
    if published and not clicked:
        with published:
            st.caption(t("The paper: shares, %"))
            show_chart(
                "transitions_paper",
                matrices.share_grid(transitions.paper_matrix()),
                transitions.paper_matrix().reset_index(),
                method,
                about=strategy_analyses.paper_source(),
            )

    row, column = clicked or transitions.most_telling_cell(table)
    strategies, behaviors = (
        (labels_of(COUNSELOR, row), labels_of(CLIENT, column))
        if kind == "grouped"
        else ([column], [row])
        if kind == "reverse"
        else ([row], [column])
    )
    places = transitions.exchanges_with(caseload, strategies, behaviors, reverse=kind == "reverse")
    # Where a click can be seen to have done something: the page's foot is off the screen.
    with published if published and clicked else st.container():
        pairs = table["count"][(table.iloc[:, 0] == row) & (table.iloc[:, 1] == column)].sum()
        found = t("Exchanges: {count:,}.", count=len(places))
        if pairs != len(places):
            found += " " + t(
                "The cell counts {pairs:,} pairs, because an exchange with several such strategies or behaviors makes several.",
                pairs=pairs,
            )
        ask(f"{name_of(row)} → {name_of(column)}", found)
        if published and clicked:
            st.button(
                t("Show the paper's matrix again"),
                type="tertiary",
                on_click=forget_click,
                args=(f"transitions_{kind}",),
            )
        show_places(caseload, places, "cell_page")
