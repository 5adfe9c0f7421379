"""The words behind a figure."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pandas as pd
import streamlit as st

from analytics.caseload import Caseload
from components.browser import translated
from components.navigation import link_to_session
from components.sign_in import viewer, workspace
from components.text import md, session_name
from data.i18n import t
from workflows.excerpts import Excerpt, excerpts_at
from workflows.presenting.passages import quote_html

_PER_PAGE = 5


def show_excerpts(excerpts: Sequence[Excerpt]) -> None:
    if not excerpts:
        st.caption(t("There are none."))
    for excerpt in excerpts:
        with st.container(border=True, gap=None):
            st.html(quote_html(excerpt.session, range(excerpt.first, excerpt.last + 1)))
            name = md(session_name(excerpt.session)) + (
                f" ({t('invented')})" if excerpt.session.invented else ""
            )
            if excerpt.key:
                link_to_session(
                    excerpt.key,
                    t("Open in the transcript: {name}", name=name),
                    excerpt.first,
                    excerpt.last,
                )
            else:
                st.caption(t("From a bundled sample: {name}", name=name))


def show_places(caseload: Caseload, places: pd.DataFrame, key: str) -> None:
    """`places` has the columns session, first and last."""
    if not viewer().may("read"):
        st.caption(t("Your role sees figures, and not the words behind them."))
        return
    shown = page_of(len(places), _PER_PAGE, key)
    show_excerpts(excerpts_at(workspace(), caseload, places.iloc[shown]))


def show_occasions(caseload: Caseload, occasions: pd.DataFrame, key: str) -> None:
    """Those on which a skill was used, or the others. The newest first."""
    used = int(occasions.is_used.sum())
    options = {
        True: t("Where it counts ({count:,})", count=used),
        False: t("The other occasions ({count:,})", count=len(occasions) - used),
    }
    is_used = st.radio(
        t("Passages"),
        options,
        format_func=options.__getitem__,
        horizontal=True,
        label_visibility="collapsed",
        key=translated(f"{key}_{used}"),
    )
    show_places(caseload, occasions[occasions.is_used == is_used].iloc[::-1], f"{key}_{is_used}")


@contextmanager
def first_few(rows: pd.DataFrame, count: int, key: str) -> Iterator[pd.DataFrame]:
    """And, after whatever is made of them, a button for more."""
    wanted = st.session_state.setdefault("rows_wanted", {})
    shown = wanted.get(key, count)
    with st.container(gap="xxsmall"):
        yield rows.head(shown)
        if len(rows) > shown:
            st.button(
                t("Show more ({count:,} left)", count=len(rows) - shown),
                key=f"more_{key}",
                type="tertiary",
                on_click=lambda: wanted.update({key: shown + 3 * count}),
            )


def show_session_link(caseload: Caseload, key: str) -> None:
    if viewer().may("read"):
        for row in caseload.sessions[caseload.sessions.key == key].itertuples():
            link_to_session(key, t("Open in the transcript: {name}", name=md(session_name(row))))


def page_of(count: int, size: int, key: str) -> slice:
    pages, page = -(-count // size), 1
    if pages > 1:
        page = st.number_input(
            t("Page ({count:,} in all, on {pages:,} pages)", pages=pages, count=count),
            1,
            pages,
            key=f"{key}_{count}",
            width=220,
            persist_state="session",
        )
    return slice((page - 1) * size, page * size)
