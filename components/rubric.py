"""The competency rubric, which only a supervisor fills in."""

from dataclasses import replace
from html import escape

import pandas as pd
import streamlit as st

from analytics import agenda
from components.browser import translated
from components.charts import show_table
from components.downloads import save_file
from components.messages import explained, say_next, then_close
from components.sign_in import viewer, workspace
from components.text import md
from data.i18n import t
from data.places import turn_name
from data.readers.rubric_sheets import read_rubric
from data.rubric import SHIPPED, Rubric, worded
from workflows import grading
from workflows.grading import Cited, Row
from workflows.presenting.passages import quote_html, signed
from workflows.presenting.term_report import source_of
from workflows.spreadsheets import to_csv
from workflows.term import Term


def show_rubric(term: Term) -> None:
    rubric, rows = grading.rubric_in_use(workspace()), grading.rubric_rows(term)
    with st.container(horizontal=True, vertical_alignment="center"):
        graded = sum(bool(row.grade and row.grade.level) for row in rows)
        count = t(
            "Graded for {since} – {until}: {count} of {total}.",
            since=term.since,
            until=term.until,
            count=graded,
            total=len(rows),
        )
        st.caption(f"{count} {t('Only a supervisor fills these in. The machine gives no grade.')}")
        if viewer().may("supervise") and st.button(t("Use another rubric")):
            st.dialog(t("Use another rubric"), width="large")(_another_rubric)()
    for number, row in enumerate(rows):
        with st.container(
            border=True,
            horizontal=True,
            vertical_alignment="center",
            wrap=False,
            key=f"row_rubric_{number}",
        ):
            st.html(_row_html(row))
            if viewer().may("supervise") and st.button(t("Fill in"), key=f"grade_{number}"):
                st.session_state.pop("graded_row", None)
                title = md(worded(row.competency.name))
                st.dialog(title, width="medium")(_grade)(term, row.competency.name, rubric)


def _row_html(row: Row) -> str:
    grade, name = row.grade, escape(worded(row.competency.name))
    level = worded(grade.level) if grade and grade.level else t("not graded")
    cited = t("Passages cited: {count}", count=len(row.evidence)) if row.evidence else ""
    facts = " · ".join(filter(None, (level, cited, signed(grade.by, grade.at) if grade else "")))
    words = grade.comment if grade and grade.comment else worded(row.competency.description)
    return f"<strong>{name}</strong> · {escape(facts)}<br><small>{escape(words)}</small>"


def _grade(shown: Term, name: str, rubric: Rubric) -> None:
    with explained():
        term = Term(workspace(), shown.counselor, shown.since, shown.until, invented=shown.invented)
        row = next((x for x in grading.rubric_rows(term) if x.competency.name == name), None)
        if row is None:
            st.rerun()
        # As it was when the dialog opened, so that another's grade is never replaced unseen.
        first, seen = st.session_state.setdefault("graded_row", (row, row))
        st.caption(md(worded(row.competency.description)))
        before = first.grade.level if first.grade else None
        levels = {x: md(worded(x)) for x in (*rubric.levels, before) if x} | {"": t("not graded")}
        anchors = [md(x) for x in row.competency.anchors]
        level = st.radio(
            t("Level"),
            levels,
            list(levels).index(before or ""),
            format_func=levels.__getitem__,
            captions=anchors + [""] * (len(levels) - len(anchors)) if any(anchors) else None,
            horizontal=not any(anchors),
            key=translated("level"),
        )
        comment = st.text_area(
            t("Comment"),
            first.grade.comment if first.grade else "",
            help=t(
                "Cite passages rather than naming clients: a comment stays when a client is deleted."
            ),
        )
        evidence = _evidence(term, first)
        if st.button(t("Save"), type="primary"):
            st.session_state["graded_row"] = first, replace(row, evidence=first.evidence)
            then_close(lambda: grading.grade(term, seen, level or None, comment, evidence))
            st.html(_row_html(row))


def _evidence(term: Term, row: Row) -> list[Cited]:
    titles: dict[Cited, str] = dict.fromkeys((x for x in row.evidence if x[0] in term.pinned), "")
    for key, session in term.pinned.items():
        titles |= {
            (key, x.span): agenda.decided(session, x).moment.title for x in session.meeting.pins
        }
    names = {
        (key, span): f"{n}. {title} · {turn_name(span[0], None)} · {source_of(term.pinned[key])}"
        for n, ((key, span), title) in enumerate(titles.items(), 1)
    }
    chosen = st.multiselect(
        t("Evidence, from the passages pinned in this period"),
        names,
        [x for x in row.evidence if x in names],
        format_func=names.__getitem__,
        placeholder=t("Choose") if names else t("None is pinned yet"),
    )
    for key, span in chosen:
        st.html(quote_html(term.pinned[key], term.pinned[key].places_of(*span), labelled=False))
    return chosen


def _table(rubric: Rubric) -> pd.DataFrame:
    rows = [
        [worded(x.name), worded(x.description), *(x.anchors or [""] * len(rubric.levels))]
        for x in rubric.competencies
    ]
    return pd.DataFrame(
        rows, columns=[t("Competency"), t("Description"), *map(worded, rubric.levels)]
    )


def _another_rubric() -> None:
    def use(sheet: bytes | None) -> None:
        grading.load_rubric(workspace(), sheet)
        say_next(t("The rubric was changed for everyone. Grades that were given stay."))

    with explained():
        in_use = grading.rubric_in_use(workspace())
        with st.container(horizontal=True):
            if st.button(t("Download the one in use, to start from")):
                save_file("rubric.csv", to_csv(_table(in_use)))
            if in_use != SHIPPED and st.button(t("Go back to CounselScope's own")):
                then_close(lambda: use(None))
        upload = st.file_uploader(
            t(
                "CSV or Excel, one competency a row. Head the columns Competency, Description, and then one for each level, lowest first."
            )
        )
        if upload:
            table = _table(read_rubric(upload.getvalue()))
            with st.container(height=260, border=False):
                show_table(table)
            if st.button(t("Use it for everyone"), type="primary"):
                then_close(lambda: use(upload.getvalue()))
