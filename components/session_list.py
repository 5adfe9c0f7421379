"""Dialogs for stored sessions: details, deletion, export and a sheet of ratings."""

import secrets

import pandas as pd
import streamlit as st

from components.charts import show_table
from components.details import details_fields
from components.downloads import save_file
from components.filters import session_names
from components.identifiers import review_identifiers
from components.intake import date_order_question
from components.messages import explained, progress_bar, say_next
from components.sign_in import workspace
from components.text import md, session_name
from data import native
from data.i18n import t
from data.readers.draft import Options
from data.readers.rating_sheets import read_rating_sheet
from data.transcript import Session
from workflows import correcting
from workflows.browsing import exported, keys_of_client
from workflows.rating_sheets import join_sheet


def edit_dialog(key: str, seen: Session) -> None:
    with explained():
        details = details_fields(seen, f"details_{key}")
        if st.button(t("Save"), type="primary"):
            correcting.edit_details(workspace(), key, seen, details)
            st.rerun()


def delete_dialog(key: str) -> None:
    with explained():
        session, keys = workspace().session(key), [key]
        st.markdown(md(session_name(session)))
        theirs = (
            keys_of_client(workspace(), session.client, invented=session.invented)
            if session.client
            else []
        )
        if len(theirs) > 1 and st.checkbox(
            t("Delete all {count} sessions of this client", count=len(theirs))
        ):
            keys = theirs
        st.caption(
            t("The words, labels and notes go for good. Backups and exports are not touched.")
        )
        if st.button(t("Delete for good"), type="primary"):
            workspace().delete(keys)
            st.session_state.pop("desk", None)
            say_next(t("Deleted."))
            st.rerun()


def open_export(keys: list[str]) -> None:
    st.dialog(t("Export"), width="medium")(_export)(keys, secrets.token_hex(4), {})


def _export(keys: list[str], visit: str, reviewed: dict[str, dict[str, str]]) -> None:
    """Identifiers are looked for anew on each visit, since a new note may hold one."""
    with explained():
        st.caption(
            t(
                "In the native format, with labels, corrections and notes. Adding the file again brings them all back."
            )
        )
        is_deidentified, findings = st.toggle(t("De-identify")), None
        if is_deidentified:
            names = session_names(workspace().caseload(keys).sessions)
            key = (
                st.selectbox(t("Which session"), names, format_func=names.__getitem__)
                if len(keys) > 1
                else keys[0]
            )
            findings = reviewed
            findings[key] = review_identifiers(workspace().session(key), f"export_{visit}_{key}")
        if st.button(t("Download"), type="primary"):
            lines = []
            with progress_bar() as progress:
                for session in exported(workspace(), keys, findings):
                    lines.append(native.to_line(session) + "\n")
                    progress(t("Export"), len(lines) / len(keys))
            save_file("sessions.jsonl", "".join(lines).encode())


def rating_sheet_panel() -> None:
    with explained():
        sheet = st.file_uploader(
            t(
                "CSV or Excel, one session a row: a Score, and either a Session ID (or title) or both Client and Date. Min and Max columns state the scale."
            )
        )
        order = date_order_question(t("If a date could be read either way"), "sheet_order")
        if sheet:
            rows = read_rating_sheet(sheet.getvalue(), Options(order))
            if st.button(t("Join {count:,} rows to the sessions", count=len(rows)), type="primary"):
                joined = join_sheet(workspace(), rows)
                st.success(t("Sessions updated: {count:,}.", count=joined.updated))
                if joined.unmatched:
                    show_table(
                        pd.DataFrame(
                            joined.unmatched.items(), columns=[t("Unmatched row"), t("Why")]
                        )
                    )
        if st.button(t("Close")):
            st.rerun()
