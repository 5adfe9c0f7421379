"""The dialog for a sheet of ratings: what each row would change, before anything does."""

from typing import Any

import pandas as pd
import streamlit as st

from components.charts import show_table
from components.intake import date_order_question, encoding_question
from components.messages import explained, say_next
from components.sign_in import workspace
from components.text import md
from data.i18n import plural, t
from data.readers.contents import read_sheets
from data.readers.draft import Options
from data.readers.rating_sheets import read_sheet
from workflows.rating_sheets import Plan, apply_plan, last_sheet, plan_sheet, undo_sheet


def rating_sheet_panel() -> None:
    with explained():
        upload = st.file_uploader(
            t(
                "CSV or Excel, one session a row: a Session ID (or title) or both Client and Date, and a Score or a study's measures and variables. A heading such as “Alliance (1-7)” states a scale."
            )
        )
        if not upload:
            _offer_undo()
            return
        with st.container(horizontal=True):
            order = date_order_question(
                t("If a date could be read either way"), f"order_{upload.file_id}"
            )
            encoding = encoding_question(
                t("If characters look wrong"), f"encoding_{upload.file_id}"
            )
        asked = {
            kind: tuple(st.session_state.get(f"{kind}_{upload.file_id}", ()))
            for kind in ("measures", "variables")
        }
        options = Options(
            order, encoding=encoding, measures=asked["measures"], variables=asked["variables"]
        )
        _offer_columns(upload, encoding)
        sheet = read_sheet(upload.getvalue(), options)
        if sheet.unused:
            st.info(md(t("These columns are not used: {names}.", names=", ".join(sheet.unused))))
        plan = plan_sheet(workspace(), sheet.rows)
        _show(plan)
        overwrite = False
        if conflicts := sum(change.is_conflict for change in plan.changes):
            question = plural(
                "{count:,} row would replace something that is stored.",
                "{count:,} rows would replace something that is stored.",
                conflicts,
            )
            answers = {
                "keep": t("Keep what is stored"),
                "overwrite": t("Replace it with the sheet's"),
            }
            answer = st.radio(
                question, answers, None, format_func=answers.__getitem__, horizontal=True
            )
            if answer is None:
                return
            overwrite = answer == "overwrite"
        count = len(plan.chosen(overwrite=overwrite))
        # Under the plan's own key, so that a click applies only the plan that was shown.
        if st.button(
            plural("Update {count:,} session", "Update {count:,} sessions", count),
            type="primary",
            disabled=not count,
            key=f"apply_{abs(hash(repr(plan)))}",
        ):
            updated = apply_plan(workspace(), plan, overwrite=overwrite).updated
            say_next(
                t("Sessions updated: {count:,}. The same dialog can undo this.", count=updated)
            )
            st.rerun()


def _offer_columns(upload: Any, encoding: str | None) -> None:
    sheets = read_sheets(upload.getvalue(), encoding)
    headings = [
        x
        for x in dict.fromkeys(x.strip() for rows in sheets[:1] for row in rows[:1] for x in row)
        if x
    ]
    titles = {"measures": t("Also read as measures"), "variables": t("Also read as variables")}
    for column, (kind, title) in zip(st.columns(2), titles.items(), strict=True):
        column.multiselect(title, headings, key=f"{kind}_{upload.file_id}", placeholder=t("Choose"))


def _show(plan: Plan) -> None:
    rows = [
        (
            x.row,
            x.name,
            str(x),
            " ".join(filter(None, (t("Replaces what is stored.") * x.is_conflict, x.doubt))),
        )
        for x in plan.changes
    ] + [(number, "", t("Not used"), reason) for number, reason in plan.unmatched.items()]
    if rows:
        with st.container(height=300 if len(rows) > 6 else "content", border=False):
            show_table(
                pd.DataFrame(
                    sorted(rows), columns=[t("Row"), t("Session"), t("Change"), t("Remark")]
                )
            )
    if plan.unchanged:
        st.caption(t("Rows that say only what is already stored: {count:,}.", count=plan.unchanged))


def _offer_undo() -> None:
    if sheet := last_sheet(workspace()):
        label = plural(
            "Undo the sheet of {at}, which changed {count:,} session",
            "Undo the sheet of {at}, which changed {count:,} sessions",
            len(sheet.records),
            at=f"{sheet.at:%Y-%m-%d %H:%M} UTC",
        )
        if st.button(md(label), key=f"undo_sheet_{sheet.number}"):
            undone, left = undo_sheet(workspace(), sheet)
            say_next(t("Sessions put back: {count:,}.", count=undone))
            if left:
                say_next(
                    t(
                        "Left as they are, because they have been changed since: {count:,}.",
                        count=left,
                    ),
                    is_error=True,
                )
            st.rerun()
