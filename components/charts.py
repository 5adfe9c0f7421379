"""A chart as every page shows it: a question, its answer, the figure, and how it was made."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from components.downloads import save_file, save_picture
from components.messages import explained
from components.sign_in import workspace
from components.text import md
from data.i18n import t
from workflows.spreadsheets import to_csv


def ask(question: str, answer: str | None = None) -> None:
    st.subheader(question, anchor=False)
    if answer:
        st.markdown(md(answer))


def show_chart(
    key: str, figure: go.Figure, table: pd.DataFrame, method: str, *, selectable: bool = False
) -> Any:
    """The `customdata` of the point that was last clicked, if any. It outlasts a visit to another page."""
    config = {"displayModeBar": False, "showSendToCloud": False}
    clicks = st.session_state.setdefault("clicks", {})

    def remember() -> None:
        points = st.session_state[key].selection.points
        clicks[key] = next(
            (point["customdata"] for point in points if point.get("customdata")), None
        )

    if selectable:
        st.plotly_chart(figure, key=key, config=config, on_select=remember, selection_mode="points")
    else:
        st.plotly_chart(figure, key=key, config=config)
    show_method(key, table, method, has_figure=True)
    return clicks.get(key)


def forget_click(key: str) -> None:
    st.session_state["clicks"].pop(key, None)


@st.fragment
def show_method(key: str, table: pd.DataFrame, method: str, *, has_figure: bool = False) -> None:
    with explained(), st.expander(t("Method and downloads")):
        st.markdown(method)
        with st.container(horizontal=True):
            if st.button("CSV", key=f"csv_{key}"):
                workspace().record("exported a table", [key])
                save_file(f"{key}.csv", to_csv(table))
            for kind in ("png", "svg") if has_figure else ():
                if st.button(kind.upper(), key=f"{kind}_{key}"):
                    workspace().record("exported a chart", [key])
                    save_picture(key, kind)


def show_table(table: pd.DataFrame) -> None:
    """A short one, whole. Unlike `st.table`, it reads no cell as Markdown."""
    st.html(
        table.to_html(
            index=False, classes="plain", border=0, na_rep="–", float_format="{:,.2f}".format
        )
    )
