import datetime as dt
import json
from dataclasses import replace

import pytest

from data import native
from data.errors import EditConflict
from data.readers.draft import Options
from data.readers.rating_sheets import read_rating_sheet
from tests.support.sessions import FORMATS, bytes_under, scripted
from workflows.deidentifying import deidentified
from workflows.rating_sheets import apply_plan, plan_sheet

DAY = dt.date(2026, 3, 2)
RATED = scripted(
    "IO | GI", id="a", counselor="mv", client="C1", date=DAY, score=80, score_min=0, score_max=100
)


@pytest.fixture
def ratings(command, tmp_path):
    def run(rows, *options):
        (sheet := tmp_path / "sheet.csv").write_text(rows.replace("|", "\n"), encoding="utf-8")
        return command("ratings", sheet, *options)

    return run


def test_rows_join_by_id_or_by_client_and_date(ratings, workspace):
    keys = [
        workspace.add(scripted("IO | GI", name, id=name, client=f"client {name}", date=DAY))[0]
        for name in "ab"
    ]
    code, out, messages = ratings(
        "Spring|Session ID;Client;Date;Rating;Mood|a;;;7,5;low|;CLIENT B;2 March 2026;9|nobody;;;5"
    )
    assert (code, out) == (2, "Updated 2 sessions.\n")
    assert "row 5: No stored session" in messages
    assert "not used: Mood." in messages
    assert [(s.score, s.client) for _, s in workspace.read(keys)] == [
        (7.5, "client a"),
        (9, "client b"),
    ]


def test_a_conflict_needs_a_choice_and_a_sheet_can_be_undone(
    either_database, ratings, workspace, command
):
    key, _ = workspace.add(RATED)
    sheet = "Session ID,Date,SRS|a,2026-03-09,38"
    code, out, _ = ratings(sheet, "--dry-run", "--overwrite")
    assert (
        "Client's rating: 80 (0–100) → 38 (no stated range); Date: 2026-03-02 → 2026-03-09" in out
    )
    code, out, messages = ratings(sheet)
    assert (code, out, "--overwrite" in messages) == (2, "Updated 0 sessions.\n", True)
    assert workspace.session(key) == RATED
    assert ratings(sheet, "--overwrite")[:2] == (0, "Updated 1 session.\n")
    assert workspace.session(key) == replace(
        RATED, score=38, score_min=None, score_max=None, date=dt.date(2026, 3, 9)
    )
    assert command("ratings", "--undo")[:2] == (0, "Put back 1 session.\n")
    assert workspace.session(key) == RATED
    assert command("ratings", "--undo")[0] == 2


def test_undoing_leaves_what_was_changed_since(ratings, workspace, command):
    key, _ = workspace.add(replace(RATED, score=None))
    ratings("Session ID,Score (4-20)|a,17")
    assert (workspace.session(key).score, workspace.session(key).score_max) == (17, 20)
    workspace.change(key, lambda session: replace(session, score=12), "rated")
    assert "changed since" in command("ratings", "--undo")[2]
    assert workspace.session(key).score == 12


def test_the_same_score_again_changes_nothing(ratings, workspace):
    key, _ = workspace.add(RATED)
    assert ratings("Session ID,Client,Score|a, c1,80")[:2] == (0, "Updated 0 sessions.\n")
    assert workspace.session(key) == RATED


@pytest.mark.parametrize(
    "sheet",
    [
        "Session ID,Client,Score|1,C2,5",
        "Session ID,Counselor,Client,Score|1,jo,C1,5",
        "Counselor,Client,Date,Score|jo,C1,2026-03-02,5",
    ],
)
def test_another_clients_session_is_never_refiled(ratings, workspace, sheet):
    key, _ = workspace.add(session := replace(RATED, id="1", local_id="1"))
    assert ratings(sheet, "--overwrite")[:2] == (2, "Updated 0 sessions.\n")
    assert workspace.session(key) == session


def test_two_clients_sessions_with_one_id_each_get_their_own_rating(ratings, workspace):
    keys = [workspace.add(scripted("IO | GI", x, id="1", local_id="1", client=x))[0] for x in "AB"]
    assert ratings("Session ID,Score|1,5")[:2] == (2, "Updated 0 sessions.\n")
    assert ratings("Session ID,Client,Score|1,B,6|1,A,5")[0] == 0
    assert [s.score for _, s in workspace.read(keys)] == [5, 6]


@pytest.mark.parametrize("details", [{}, {"client": None, "counselor": None}])
def test_no_name_comes_back_on_a_deidentified_session(ratings, workspace, home, details):
    session = replace(RATED, **{"client": "Odell", "counselor": "Mira", "score": None} | details)
    key, _ = workspace.add(deidentified(workspace, session, {}))
    assert (
        ratings(
            "Session ID,Client,Counselor,Title,Tags,Score|a,ODELL,Mira,Odell,Odell,9", "--overwrite"
        )[0]
        == 0
    )
    assert (workspace.session(key).score, workspace.session(key).client) == (
        9,
        workspace.stand_in("client", "Odell"),
    )
    assert not any(name in bytes_under(home).lower() for name in (b"odell", b"mira"))


def test_a_plan_that_is_out_of_date_changes_nothing(workspace):
    keys = [workspace.add(scripted("IO | GI", name, id=name))[0] for name in "ab"]
    plan = plan_sheet(workspace, read_rating_sheet(b"Session ID,Score\na,1\nb,2", Options()))
    workspace.change(keys[1], lambda session: replace(session, score=7), "rated")
    with pytest.raises(EditConflict):
        apply_plan(workspace, plan, overwrite=True)
    assert [s.score for _, s in workspace.read(keys)] == [None, 7]


def test_an_absurd_score_is_refused_and_a_code_for_missing_is_remarked(ratings, workspace):
    key, _ = workspace.add(scripted("IO | GI", id="a"))
    assert "over a million" in ratings("Session ID,Score|a,1e308")[2]
    assert workspace.session(key).score is None
    assert "999 is unusual" in ratings("Session ID,Score|a,999")[2]


SHEETS = {
    f"{folder}/{name}": expected
    for folder in ("ratings", "forms")
    for name, expected in json.loads((FORMATS / folder / "expected.json").read_bytes()).items()
}


@pytest.mark.parametrize("name", SHEETS)
def test_a_forms_export_rates_the_right_sessions_and_changes_nothing_else(name, command, workspace):
    keys = [
        workspace.add(x)[0] for x in native.read_files([FORMATS / "ratings" / "sessions.jsonl"])
    ]
    before = [session for _, session in workspace.read(keys)]
    code, _, messages = command("ratings", FORMATS / name, *SHEETS[name]["args"])
    after = [session for _, session in workspace.read(keys)]
    assert code == 0, messages
    assert {x.id: x.score for x in after if x.score is not None} == SHEETS[name]["scores"]
    assert [(x.date, x.client) for x in after] == [(x.date, x.client) for x in before]


def test_a_sheet_whose_numbers_are_not_read_is_refused(ratings, workspace):
    workspace.add(RATED)
    code, _, messages = ratings("Session ID,Client,Q7|a,C1,15")
    assert code == 2
    assert '"Q7" holds numbers' in messages
