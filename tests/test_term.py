"""A counselor's term: skills, goals, the rubric and the report."""

import datetime as dt
import io
import json
from dataclasses import replace

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep

from analytics.caseload import Caseload
from analytics.skills import MEASURED_SKILLS, change_between, rate_of
from data import native
from data.errors import AccessDenied, EditConflict, InputError, TooLittleData
from data.meeting import PINNED
from data.readers.rubric_sheets import read_rubric
from data.rubric import LEVELS, Competency, Rubric
from data.store.database import file_url
from data.store.opening import Store
from tests.support.sessions import scripted, with_layers
from workflows import correcting, grading, meeting
from workflows.access import Viewer
from workflows.browsing import exported
from workflows.deleting import client_record, delete_client
from workflows.presenting.goal_wording import outcome_words
from workflows.supervision import Supervision
from workflows.term import Term
from workflows.workspace import Workspace

ASKING, REFLECTING = "IO | GI | " * 19 + "RS | GI", "RS | GI | " * 19 + "IO | GI"
SHEET = "Competency,Description,Low,High\nWarmth,<i>Is warm</i>,Cold,Warm\nPace,,,\n"
SPRING = dt.date(2026, 3, 1), dt.date(2026, 3, 31)


@pytest.fixture
def keys(workspace):
    """Two sessions of questions, a goal, and two of reflections. The client "a" has the first."""
    found = []
    for day, script in enumerate([ASKING, ASKING, REFLECTING, REFLECTING], 1):
        details = {"score": 22 - 4 * day, "score_min": 0, "score_max": 20, "minutes": 45.0}
        client, date = "ab"[day > 1], dt.date(2026, 3, day)
        session = scripted(
            script, f"Said{client}", counselor="mv", client=client, date=date, **details
        )
        found.append(workspace.add(session)[0])
    measured = {"measure": "reflections", "direction": "more"}
    correcting.add_note(workspace, found[1], session, "goal", "Ask less", **measured)
    meeting.decide(workspace, found[0], session, PINNED, (2, 3), "strength")
    meeting.mark_reviewed(workspace, found[0])
    workspace.add(scripted(ASKING, "Stranger", counselor="other", date=dt.date(2026, 3, 2)))
    return found


def graded(workspace, keys, level="Emerging"):
    term = Term(workspace, "mv", *SPRING)
    grading.grade(
        term, grading.rubric_rows(term)[0], level, "<b>Warmer</b>\x0b", [(keys[0], (2, 3))]
    )


def first_row(workspace, period=SPRING):
    return grading.rubric_rows(Term(workspace, "mv", *period))[0]


def test_each_skill_by_hand():
    session = scripted("IO | GI | RF NA | DF | IS | GI | IO | GI | NA AR NA RS | CO | NA | CO")
    for place, skill in ((0, "closed"), (5, "open"), (7, "closed"), (2, "complex")):
        session = with_layers(session, place, skills=skill)
    caseload = Caseload.of([scripted("OT | CX"), session])
    rates = {name: rate_of(x.occasions(caseload)) for name, x in MEASURED_SKILLS.items()}
    assert {name: (x.count, x.n) for name, x in rates.items()} == {
        "open_questions": (1, 3),
        "reflections": (2, 5),
        "complex_reflections": (1, 1),
        "feelings": (1, 11),
        "affirmation": (1, 11),
        "reflect_before_advising": (2, 3),
        "advice": (4, 11),
        "long_turns": (1, 6),
    }
    assert list(MEASURED_SKILLS["open_questions"].occasions(caseload)["first"]) == [0, 5, 7]


def test_with_one_occasion_a_session_the_interval_is_newcombes():
    before, after = (
        rate_of(pd.DataFrame({"session": range(n), "is_used": np.arange(n) < count}))
        for count, n in ((48, 80), (56, 70))
    )
    change = change_between(before, after)
    expected = confint_proportions_2indep(56, 70, 48, 80, method="newcomb")
    assert (change.low, change.high) == pytest.approx(expected, abs=1e-4)
    assert rate_of(pd.DataFrame({"session": 0, "is_used": np.arange(80) < 48})).low < before.low


def test_a_goal_is_measured_against_the_counselors_own_baseline(workspace, keys):
    [(goal, outcome)] = Term(workspace, "mv").goals
    words = outcome_words(goal.note, outcome)
    assert "Baseline, over 2 sessions: 5% (2/40)" in words
    assert "Since then, over 2 sessions: 95% (38/40). Clearly up: +90 points" in words
    assert words.endswith("That is the goal's direction.")
    assert "against" in outcome_words(replace(goal.note, direction="less"), outcome)
    [(_, in_one)] = Supervision(workspace, keys[2]).goal_outcomes
    assert (in_one.change.after.n, len(in_one.occasions)) == (20, 20)
    [(_, so_far)] = Term(workspace, "mv", until=dt.date(2026, 3, 2)).goals
    assert "No later session" in outcome_words(goal.note, so_far)


@pytest.mark.parametrize(("suffix", "language"), [("html", "en"), ("docx", "en"), ("docx", "zh")])
def test_the_report_holds_the_term_and_no_grade_of_the_machines(
    workspace, keys, command, tmp_path, suffix, language
):
    graded(workspace, keys)
    out, period = tmp_path / f"term.{suffix}", ("--since", SPRING[0], "--until", SPRING[1])
    assert (
        command("report", "--counselor", "MV", *period, "--language", language, "--out", out)[0]
        == 0
    )
    if suffix == "html":
        text = out.read_text(encoding="utf-8")
        assert "<b>Warmer" not in text
    else:
        document = docx.Document(out)
        cells = (cell for table in document.tables for row in table.rows for cell in row.cells)
        text = "\n".join(x.text for x in (*document.paragraphs, *cells))
    assert (text.count("☒"), text.count("☐"), "Stranger" in text) == (1, 35, False)
    expected = {
        "en": ["of which 1 marked as reviewed", "Hours: 3.0, of which 0.8", "Turn 3 · Counselor", "Reliably worse", "☒ Emerging", "Supervisor: __"],
        "zh": ["学期报告", "话轮 3"],
    }  # fmt: skip
    for words in (
        "Ask less",
        "Warmer",
        "Saida 4.",
        "14 → 10 → 6",
        "95% (19/20)",
        *expected[language],
    ):
        assert words in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--counselor", "nobody"], "The sessions name: mv, other"),
        (["--counselor", "mv", "--since", "2027-01-01"], "no session in this period"),
        (["--counselor", "mv", "--since", "2026-04-01", "--until", "2026-03-01"], "ends before"),
        (["--since", "2026-01-01"], "either"),
        (["an-id", "--counselor", "mv"], "either"),
    ],
)
def test_a_report_that_cannot_be_made_says_why(keys, command, tmp_path, arguments, cause):
    code, _, said = command("report", *arguments, "--out", tmp_path / "a.html")
    assert (code, cause in said, (tmp_path / "a.html").exists()) == (2, True, False)


def test_grades_obey_roles_and_keep_to_their_term(workspace, keys):
    def staff(role, *counselors):
        return Workspace(workspace.store, Viewer(f"{role}@example.org", role, counselors))

    with pytest.raises(AccessDenied):
        graded(staff("counselor", "mv"), keys)
    with pytest.raises(AccessDenied):
        grading.load_rubric(staff("counselor", "mv"), SHEET.encode())
    with pytest.raises(TooLittleData):
        graded(staff("supervisor", "other"), keys)
    with pytest.raises(AccessDenied):
        grading.rubric_rows(Term(staff("researcher"), workspace.pseudonym("counselor", "mv")))
    stale = first_row(workspace)
    graded(staff("supervisor", "mv"), keys)
    with pytest.raises(EditConflict):
        grading.grade(Term(workspace, "mv", *SPRING), stale, "Skilled", "", [])
    assert first_row(staff("counselor", "mv")).grade.by == "supervisor@example.org"
    assert first_row(workspace, (dt.date(2026, 2, 20), dt.date(2026, 3, 28))).grade
    assert not first_row(workspace, (dt.date(2026, 1, 1), dt.date(2026, 3, 4))).grade
    trail = workspace.store.clinic.trail()
    assert list(trail.subject[trail.action == "graded a competency"]) == [
        workspace.pseudonym("counselor", "mv")
    ]


def test_grades_survive_a_new_rubric_an_export_and_a_backup(
    either_database, workspace, keys, command, tmp_path
):
    graded(workspace, keys)
    grading.load_rubric(workspace, SHEET.encode())
    rows = grading.rubric_rows(Term(workspace, "mv", *SPRING))
    assert [x.competency.name for x in rows] == ["Warmth", "Pace", "Working alliance"]
    assert not any(x.assessment for x in exported(workspace, keys[:2]))
    assert not any(x.assessment for x in exported(workspace, keys, {key: {} for key in keys}))

    elsewhere = Workspace(Store(file_url(tmp_path / "new.db")), workspace.viewer)
    for line in command("export")[1].splitlines() * 2:
        elsewhere.add(native.from_record(json.loads(line)))
    there = grading.rubric_rows(Term(elsewhere, "mv", *SPRING))
    assert [(x.competency, x.grade, len(x.evidence)) for x in there] == [
        (x.competency, x.grade, len(x.evidence)) for x in rows
    ]
    assert len(elsewhere.store.grades.of("mv", False)) == 1

    assert command("backup", backup := tmp_path / "copy.db")[0] == 0
    workspace.delete(keys)
    grading.load_rubric(workspace, None)
    assert workspace.store.grades.of("mv", False) == []
    assert command("restore", backup, "--replace")[0] == 0
    assert grading.rubric_rows(Term(workspace, "mv", *SPRING)) == rows


def test_deleting_a_client_takes_their_evidence_and_leaves_the_grade(workspace, keys):
    graded(workspace, keys)
    assert first_row(workspace).evidence == [(keys[0], (2, 3))]
    delete_client(workspace, client_record(workspace, "a"))
    assert (first_row(workspace).evidence, first_row(workspace).grade.level) == ([], "Emerging")


def test_a_rubric_reads_the_same_however_it_was_saved():
    expected = Rubric(
        (
            Competency("Warmth", "<i>Is warm</i>", ("Cold", "Warm")),
            Competency("Pace", "", ("", "")),
        ),
        ("Low", "High"),
    )
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in ["Our rubric", "", *SHEET.splitlines()]:
        book.active.append(row.split(","))
    book.save(saved)
    european = SHEET.replace(",", " ; ").replace("\n", "\r\n\r\n").encode("utf-16")
    for data in (SHEET.encode("utf-8-sig"), european, saved.getvalue()):
        assert read_rubric(data) == expected
    assert (
        read_rubric("序号,能力,说明\n1,共情,能准确反映来访者的感受\n".encode("gb18030")).levels
        == LEVELS
    )


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        (SHEET + ",Has no name\n", "Row 4 names no competency"),
        (SHEET + "\n WARMTH\n", "Row 5 repeats the competency of row 2"),
        (SHEET + "Tone,Calm, clear,Low,High\n", "Row 4 has text in a column with no heading"),
        (SHEET + "x" * 200, "Row 4 is too long"),
        (SHEET + "".join(f"Skill {n}\n" for n in range(100)), "Row 102 is past the limit"),
        ("Competency,Good\nWarmth,Yes\n", "In row 1, each column"),
        ("Competency,Good,good\nWarmth,a,b\n", "two levels have the same heading"),
        ("Competency,Description\n", "No competency is listed"),
        ("Client,Score\na,3\n", "headed Competency"),
    ],
)
def test_a_bad_rubric_is_refused_with_the_row_and_the_cause(workspace, sheet, cause):
    with pytest.raises(InputError, match=cause):
        grading.load_rubric(workspace, sheet.encode())
    assert workspace.store.grades.own_rubric() is None
