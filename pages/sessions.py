"""The stored sessions: search them and their sentences, edit details, export and delete."""

import pandas as pd
import streamlit as st

from components.browser import translated
from components.excerpts import page_of
from components.filters import listing_or_next_step
from components.messages import explained
from components.navigation import SEARCH_FOR, link_to_session
from components.rating_sheet import rating_sheet_panel
from components.sentence_search import sentence_search
from components.session_list import delete_dialog, open_details, open_export, remove_invented_button
from components.sign_in import viewer, workspace
from components.text import md
from data.i18n import t
from data.taxonomy import name_of
from workflows.browsing import ORDERS, find_sessions
from workflows.presenting.wording import turn_count

st.title(t("Sessions"), anchor=False)
viewer().require("read")
listing_or_next_step()
ways = {"sessions": t("Find sessions"), "sentences": t("Find sentences")}
way = st.segmented_control(
    t("Search"),
    ways,
    default="sessions",
    required=True,
    format_func=ways.__getitem__,
    key=translated(SEARCH_FOR),
    label_visibility="collapsed",
    persist_state="session",
)
if way == "sentences":
    sentence_search()
    st.stop()

search, sort = st.columns([3, 1])
words = search.text_input(
    t("Search"),
    placeholder=t("Title, counselor, client, tag, or words that were said"),
    key="sessions_words",
    persist_state="session",
)
orders = {name: t(title) for name, title in ORDERS.items()}
order = sort.selectbox(
    t("Sort by"),
    orders,
    format_func=orders.__getitem__,
    key=translated("sessions_order"),
    persist_state="session",
)
found = find_sessions(workspace(), words, order)
with st.container(horizontal=True):
    if st.button(t("Add a sheet of ratings")):
        st.dialog(t("Add a sheet of ratings"), width="large")(rating_sheet_panel)()
    if st.button(t("Export these ({count:,})", count=len(found)), disabled=found.empty):
        open_export(list(found.key))
    remove_invented_button()
if found.empty:
    st.info(t("No session fits. Try fewer words."))

for row in found.iloc[page_of(len(found), 15, "sessions_page")].to_dict("records"):
    with st.container(
        border=True, horizontal=True, vertical_alignment="center", key=f"row_{row['key']}"
    ):
        with st.container(gap=None):
            link_to_session(row["key"], f"**{md((row['title'] or row['id'])[:100]) or '–'}**")
            day = None if pd.isna(row["date"]) else f"{row['date']:%Y-%m-%d}"
            rating = (
                None
                if pd.isna(row["score"])
                else t("Client's rating: {score:g}", score=row["score"])
            )
            st.caption(
                md(
                    " · ".join(
                        filter(
                            None,
                            (
                                row["counselor"],
                                row["client"],
                                day,
                                rating,
                                turn_count(row["turns"]),
                                *row["tags"],
                            ),
                        )
                    )
                )
            )
        if isinstance(row["gravest_cue"], str):
            unreviewed = (
                t("{count} to review", count=row["open_cues"])
                if row["open_cues"]
                else t("acknowledged")
            )
            st.badge(
                f"⚑ {name_of(row['gravest_cue'])} · {unreviewed}",
                color="red" if row["open_cues"] else "orange",
            )
        if row["standing"].is_reviewed:
            st.badge(t("reviewed"), color="green")
        if row["invented"]:
            st.badge(t("practice") if row["standing"].practice else t("invented"), color="gray")
        if st.button(t("Edit"), key=f"edit_{row['key']}"):
            with explained():
                open_details(row["key"], workspace().session(row["key"]))
        if (viewer().may("delete") or row["standing"].practice) and st.button(
            t("Delete"), key=f"delete_{row['key']}"
        ):
            st.dialog(t("Delete"))(delete_dialog)(row["key"])
