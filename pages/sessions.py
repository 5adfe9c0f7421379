"""The stored sessions: search, sort, edit their details, export and delete."""

import pandas as pd
import streamlit as st

from components.excerpts import page_of
from components.filters import listing_or_next_step
from components.navigation import link_to_session
from components.session_list import delete_dialog, edit_dialog, open_export, rating_sheet_panel
from components.sign_in import viewer, workspace
from components.text import md
from data.i18n import t
from data.taxonomy import name_of
from workflows import bundled
from workflows.browsing import ORDERS, find_sessions

st.title(t("Sessions"), anchor=False)
viewer().require("read")
listing = listing_or_next_step()
search, sort = st.columns([3, 1])
words = search.text_input(
    t("Search"), placeholder=t("Title, counselor, client, tag, or words that were said")
)
order = sort.selectbox(t("Sort by"), ORDERS, format_func=lambda name: t(ORDERS[name]))
found = find_sessions(workspace(), words, order)
with st.container(horizontal=True):
    if st.button(t("Add a sheet of ratings")):
        st.dialog(t("Add a sheet of ratings"), width="medium")(rating_sheet_panel)()
    if st.button(t("Export these ({count:,})", count=len(found)), disabled=found.empty):
        open_export(list(found.key))
    if listing.is_bundled.any() and st.button(t("Remove the invented sessions")):
        bundled.remove_bundled(workspace())
        st.rerun()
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
                                t("{turns:,} turns", turns=int(row["turns"])),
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
        if row["invented"]:
            st.badge(t("invented"), color="gray")
        if st.button(t("Edit"), key=f"edit_{row['key']}"):
            st.dialog(t("Details"), width="medium")(edit_dialog)(
                row["key"], workspace().session(row["key"])
            )
        if viewer().may("delete") and st.button(t("Delete"), key=f"delete_{row['key']}"):
            st.dialog(t("Delete"))(delete_dialog)(row["key"])
