"""Dialogs for stored sessions: details, deletion and export."""

import secrets
from contextlib import suppress

import streamlit as st

from components.details import details_fields
from components.downloads import save_file
from components.filters import leave_invented, session_names
from components.identifiers import IdentifierReview, can_find_names
from components.messages import confirm, explained, progress_bar, say_next, show_errors
from components.recordings import sound_field
from components.sign_in import workspace
from components.text import md, session_name
from data import native
from data.errors import DamagedSession, InputError
from data.i18n import plural, t
from data.released import forward_moved_names
from data.study import as_text
from data.transcript import Session
from workflows import bundled, correcting
from workflows.browsing import exported
from workflows.deidentifying import Findings, identifiers_in, reviewed
from workflows.deleting import client_record, delete_client


def open_details(key: str, seen: Session) -> None:
    st.dialog(t("Details"), width="medium")(edit_dialog)(key, seen, secrets.token_hex(4))


def edit_dialog(key: str, seen: Session, visit: str = "") -> None:
    """Each `visit` has fields of its own, so that what was typed and cancelled is gone."""
    with explained():
        details = details_fields(seen, f"details_{key}_{visit}")
        if st.button(t("Save"), type="primary"):
            correcting.edit_details(workspace(), key, seen, details)
            st.rerun()
        if study := {**seen.measures, **seen.variables}:
            st.caption(
                md(
                    t(
                        "From sheets: {values}",
                        values="; ".join(f"{name} = {as_text(x)}" for name, x in study.items()),
                    )
                )
            )
        sound_field(key, seen)


def delete_dialog(key: str) -> None:
    """From the listing alone, so that a damaged session can be deleted too."""
    with explained():
        own, record = workspace(), None
        for row in own.caseload([key]).sessions.itertuples():
            st.markdown(md(session_name(row)))
            if row.client and not row.is_bundled:
                with suppress(InputError):
                    record = client_record(own, row.client, row.counselor, invented=row.invented)
        count = len(record.keys) + record.waiting if record else 1
        is_whole = count > 1 and st.checkbox(
            t("Delete all {count} sessions of this client", count=count)
        )
        count = count if is_whole else 1
        st.warning(
            plural(
                "{count:,} session goes for good, with its words, labels and notes. Backups and exports are not touched.",
                "{count:,} sessions go for good, with their words, labels and notes. Backups and exports are not touched.",
                count,
            )
        )
        # Under its count, so that a click on an older count deletes nothing.
        if st.button(t("Delete for good"), type="primary", key=f"delete_{count}_sessions"):
            if record and count == len(record.keys) + record.waiting:
                delete_client(own, record)
            else:
                own.delete([key])
            st.session_state.pop("desk", None)
            say_next(t("Deleted."))
            st.rerun()


def remove_invented_button() -> None:
    def remove() -> None:
        workspace().delete(keys)
        leave_invented()

    if (keys := bundled.removable(workspace())) and st.button(t("Remove the invented sessions")):
        consequence = plural(
            "{count:,} invented session goes for good, with any notes and corrections on it.",
            "{count:,} invented sessions go for good, with any notes and corrections on them.",
            len(keys),
        )
        confirm(t("Remove the invented sessions"), consequence, t("Delete for good"), remove)


def open_export(keys: list[str]) -> None:
    st.dialog(t("Export"), width="medium")(_export)(keys, secrets.token_hex(4), IdentifierReview())


def _export(keys: list[str], visit: str, review: IdentifierReview) -> None:
    """Identifiers are looked for anew on each visit, since a new note may hold one."""
    with explained():
        st.caption(
            t(
                "In the native format, with labels, corrections and notes. Adding the file again brings them all back."
            )
        )
        is_deidentified = st.toggle(t("De-identify"))
        if is_deidentified:
            names = session_names(workspace().caseload(keys).sessions)
            key = (
                st.selectbox(t("Which session"), names, format_func=names.__getitem__)
                if len(keys) > 1
                else keys[0]
            )
            session = workspace().session(key)
            if not can_find_names([session]):
                return
            review.show(session, f"export_{visit}_{key}")
        if st.button(t("Download"), type="primary"):

            def findings(key: str, session: Session) -> Findings:
                found = identifiers_in(session, tagged=review.tagged(session))
                return reviewed(found, review.added, review.kept[f"export_{visit}_{key}"])

            lines: list[str] = []
            damaged: list[DamagedSession] = []
            with progress_bar() as progress:
                for session in exported(
                    workspace(),
                    keys,
                    find=findings if is_deidentified else None,
                    on_damage=damaged.append,
                ):
                    lines.append(native.to_line(session) + "\n")
                    progress(t("Export"), len(lines) / len(keys))
            show_errors([f"{t('Left out:')} {error}" for error in damaged])
            save_file("sessions.jsonl", "".join(lines).encode())


forward_moved_names(__name__)
