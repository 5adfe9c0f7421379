"""A chart as every page shows it: a question, its answer, the figure, and how it was made."""

import re
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from components.downloads import Picture, pictures, save_file, save_picture
from components.messages import explained
from components.sign_in import workspace
from components.text import md
from data.i18n import t
from workflows.spreadsheets import to_csv
from workflows.tables import with_ids

_ASKED, _SELECTED = "last_asked", "selection_in_words"
_ABOUT_CLICKING = re.compile(r"(?<=[.。])\s*(?:Click|点击)[^.。]*[.。]")


def begin_page() -> None:
    for name in (_ASKED, _SELECTED, "pictures"):
        st.session_state.pop(name, None)


def describe_selection(words: str) -> None:
    """Added to the captions of the figures that follow on this page."""
    st.session_state[_SELECTED] = f"{st.session_state.get(_SELECTED, '')} {words}".strip()


def ask(question: str, answer: str | None = None) -> None:
    st.session_state[_ASKED] = (question, answer)
    st.subheader(md(question), anchor=False)
    if answer:
        st.markdown(md(answer))


def show_chart(
    key: str,
    figure: go.Figure,
    table: pd.DataFrame,
    method: str,
    *,
    selectable: bool = False,
    about: str | None = None,
) -> Any:
    """The `customdata` of the point that was last clicked, if any. It outlasts a visit to another page.

    `about` is for a figure that is not of the selection: whose data it shows, with its n.
    """
    question, answer = st.session_state.get(_ASKED, ("", None))
    caption = [about] if about else [answer, st.session_state.get(_SELECTED)]
    pictures()[key] = Picture(
        figure, question, list(filter(None, [*caption, _ABOUT_CLICKING.sub("", method)]))
    )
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
            kinds = ("csv", "png", "svg") if has_figure else ("csv",)
            asked = [x for x in kinds if st.button(x.upper(), key=f"{x}_{key}")]
        for kind in asked:
            workspace().record("exported a table" if kind == "csv" else "exported a chart", [key])
            if kind == "csv":
                joinable = with_ids(table, workspace().listing()) if "key" in table else table
                save_file(f"{key}.csv", to_csv(joinable))
            else:
                save_picture(key, kind)


def show_table(table: pd.DataFrame) -> None:
    """A short one, whole. Unlike `st.table`, it reads no cell as Markdown."""
    st.html(
        table.to_html(
            index=False, classes="plain", border=0, na_rep="–", float_format="{:,.2f}".format
        )
    )
