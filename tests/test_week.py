"""A supervisor's week: what needs them, the agenda, and the handling of risk."""

import datetime as dt
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pytest

from analytics import agenda, safety
from data import native
from data.annotations import Annotation, Source
from data.errors import AccessDenied, EditConflict, InputError
from data.meeting import DISMISSED, PINNED, Meeting, SignOff
from data.moments import Suggestion
from data.transcript import Mark
from tests.support.sessions import scripted, with_layers, with_sentence
from workflows import correcting, edits, meeting, risk_handling, week
from workflows.access import Viewer
from workflows.browsing import exported
from workflows.excerpts import quotation
from workflows.presenting.report import report_html
from workflows.presenting.risk_wording import step_status
from workflows.supervision import Supervision
from workflows.workspace import Workspace

SCRIPT = "IS | GI | CF | DF | RF | EX | NA | DF | IO | GI | RS | CO"
SUGGESTED = (Suggestion("rupture", 2, 3, 0.9), Suggestion("attuned", 4, 5, 0.9))


def session_on(day, client="c1", **details):
    details = {"counselor": "mv", "moments": SUGGESTED, "id": f"{client}-{day}"} | details
    session = scripted(SCRIPT, client=client, date=dt.date(2026, 3, day), **details)
    return session.with_turns(replace(x, time=65.0 * n) for n, x in enumerate(session.turns))


def endangered(session, kind="plan", confidence=0.9):
    session = with_layers(session, 8, steps=("asks_means",))
    return with_layers(session, 1, confidence, cues=kind)


@pytest.fixture
def trainee(workspace):
    return Workspace(workspace.store, Viewer("trainee@example.org", "counselor", ("mv",)))


def spans(workspace, key):
    return [item.span for item in agenda.agenda_of(workspace.session(key))]


def test_open_risks_are_listed_surest_and_gravest_first(workspace, trainee):
    said = [("self_harm", 0.9), ("attempt", 0.1), ("plan", 0.9), ("self_harm", 0.9)]
    for day, cue in enumerate(said, 1):
        workspace.add(endangered(session_on(day), *cue))
    workspace.add(endangered(session_on(5, counselor="other"), "attempt"))
    dismissed = with_sentence(endangered(session_on(6)), 1, marks=(Mark("flag", "dismissed"),))
    workspace.add(dismissed)
    assert list(week.open_risks(workspace.listing()).date.dt.day) == [5, 3, 4, 1, 2]
    assert list(week.open_risks(trainee.listing()).date.dt.day) == [3, 4, 1, 2]
    newest = week.unreviewed(workspace.listing()).head(1)
    assert week.reasons_to_open(newest, ()) == [
        "A risk cue was dismissed. Suggested: A strain between the two (Turn 3). And 1 more."
    ]
    assert "strain" not in week.reasons_to_open(newest, (), is_reading_first=True)[0]


def test_a_risk_stays_until_a_supervisor_closes_it_with_a_record(workspace, trainee):
    key, later = (workspace.add(x)[0] for x in (endangered(session_on(1)), session_on(8)))
    other_client = workspace.add(session_on(9, "c2"))[0]

    def is_open():
        found = [len(Supervision(workspace, x).carried_risks) for x in (later, other_client, key)]
        assert found == [len(week.open_risks(workspace.listing())), 0, 0]
        return bool(found[0])

    flag = partial(correcting.edit_sentence, workspace, key)
    flag(workspace.session(key), 1, partial(edits.with_flag, state="acknowledged"))
    meeting.mark_reviewed(workspace, key)
    assert is_open()
    assert "Still open from this client" in report_html(Supervision(workspace, later))
    with pytest.raises(InputError, match="Record what was done"):
        risk_handling.close(workspace, key, "suicide")
    risk_handling.record_action(trainee, key, "suicide", "Rang the client.", "Duty doctor")
    with pytest.raises(AccessDenied):
        risk_handling.close(trainee, key, "suicide")
    risk_handling.close(workspace, key, "suicide")
    assert not is_open()
    report = report_html(Supervision(workspace, key))
    assert "Done by Duty doctor; recorded by trainee@example.org" in report
    assert "no assessment of risk" in report
    workspace.change(key, lambda x: with_layers(x, 9, 0.9, cues="attempt"), "relabelled")
    assert is_open()
    risk_handling.close(workspace, key, "suicide")
    assert not is_open()
    risk_handling.reopen(trainee, key, "suicide")
    assert is_open()


def test_a_step_counts_only_for_the_danger_that_it_is_about():
    session = scripted("GI | IO | GI | IO | GI | IO")
    session = with_sentence(session, 0, risk="passive_ideation")
    session = with_sentence(session, 4, risk="harmed_by_others")
    asked = {"steps": Annotation(("asks_directly",), Source.MODEL)}
    session = with_sentence(session, 5, annotations=asked)
    found = safety.dangers(safety.risk_cues(session))
    assert {x.name: safety.checklist(session, x)[0].place for x in found} == {
        "suicide": None,
        "harmed_by_others": 5,
    }


def test_a_person_confirms_or_corrects_each_step(workspace, trainee):
    key = workspace.add(endangered(session_on(1)))[0]

    def statuses():
        session = workspace.session(key)
        [danger] = safety.dangers(safety.risk_cues(session))
        found = {x.name: step_status(session, danger, x) for x in safety.checklist(session, danger)}
        assert len(found) == 7
        return [found[x].split(" ✓")[0] for x in ("asks_means", "asks_directly", "refers")]

    assert statuses() == ["Possibly taken, 7 turns later (+7:35)", "Not found", "Not found"]
    seen = workspace.session(key)
    for step, place in (("asks_means", None), ("asks_directly", 0), ("refers", 2)):
        risk_handling.check_step(trainee, key, seen, "suicide", step, place)
    assert statuses() == ["Not taken", "Taken, just before the cue", "Taken, 1 turn later (+1:05)"]
    with pytest.raises(EditConflict):
        risk_handling.check_step(workspace, key, seen, "suicide", "refers", None)
    assert "risk_left_open" not in [x.kind for x in Supervision(workspace, key).moments]


@pytest.mark.parametrize("lower_is_better", [False, True])
def test_only_a_reliable_fall_that_no_reviewer_has_seen_is_listed(workspace, lower_is_better):
    courses = {"sudden": [12, 19, 12], "slow": [19, 16, 13], "noise": [16, 14], "back": [19, 9, 18]}
    for client, scores in courses.items():
        for day, score in enumerate(scores, 1):
            scale = {"score_min": 4, "score_max": 20, "lower_is_better": lower_is_better}
            score = 24 - score if lower_is_better else score
            workspace.add(session_on(day, client, score=score, **scale))
    falling = week.falling_ratings(workspace.listing())
    assert list(falling.client) == ["sudden", "slow"]
    assert list(falling.earlier) == [5 if lower_is_better else 19] * 2
    meeting.mark_reviewed(workspace, key := falling.key.iloc[0])
    assert list(week.falling_ratings(workspace.listing()).client) == ["slow"]
    workspace.change(key, lambda x: replace(x, score=20 if lower_is_better else 4), "rated")
    assert len(week.falling_ratings(workspace.listing())) == 2


def test_only_a_supervisor_marks_a_session_as_reviewed(workspace, trainee):
    signed = Meeting(sign_offs=(SignOff("reviewed", by="forged"),))
    key = trainee.add(session_on(1, meeting=signed))[0]
    with pytest.raises(AccessDenied):
        meeting.mark_reviewed(trainee, key)
    assert len(week.unreviewed(workspace.listing())) == 1
    meeting.mark_reviewed(workspace, key)
    assert week.unreviewed(workspace.listing()).empty
    assert workspace.session(key).meeting.review.by == workspace.viewer.name
    meeting.mark_reviewed(workspace, key, is_reviewed=False)
    assert len(week.unreviewed(workspace.listing())) == 1


def test_the_report_follows_the_agenda(workspace, trainee):
    key = workspace.add(seen := session_on(1))[0]
    meeting.decide(trainee, key, seen, PINNED, (9, 10), "concern", "questions")
    meeting.decide(workspace, key, seen, DISMISSED, (4, 5), "strength", "attuned")
    assert spans(workspace, key) == [(2, 3), (9, 10)]
    meeting.move(trainee, key, (9, 10), (2, 3))
    meeting.comment(trainee, key, (9, 10), "<b>I rushed</b>")
    report = report_html(Supervision(workspace, key))
    places = [report.index(x) for x in ("1. A long run", "&lt;b&gt;I rushed", "2. A strain")]
    assert places == sorted(places)
    assert "disclosure that was met" not in report
    # The answer in turn 10 comes with its question.
    assert "Turn 9 · 8:40 · Counselor" in report
    meeting.decide(trainee, key, workspace.session(key), "withdrawn", (4, 5), "strength")
    assert spans(workspace, key) == [(9, 10), (2, 3), (4, 5)]
    actions = set(workspace.store.clinic.trail().action)
    assert {"pinned a passage", "dismissed a passage", "reordered the agenda"} <= actions


@pytest.mark.parametrize("span", [(3, 2), (-1, 2), (5, 12)])
def test_a_pin_must_lie_in_the_session(workspace, span):
    key = workspace.add(seen := session_on(1))[0]
    with pytest.raises(InputError):
        meeting.decide(workspace, key, seen, PINNED, span, "concern")


def test_two_people_editing_one_agenda_lose_nothing(either_database, workspace, trainee):
    key = workspace.add(seen := session_on(1))[0]

    def work(turn):
        own = (workspace, trainee)[turn % 2]
        meeting.decide(own, key, seen, PINNED, (turn, turn), "concern")
        meeting.comment(own, key, (2, 3), str(turn))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(6, 12)))
    assert len(spans(workspace, key)) == 8
    assert len(meeting.comments_on(workspace.session(key), (2, 3))) == 6
    meeting.decide(trainee, key, seen, PINNED, (2, 3), "concern", "rupture")
    with pytest.raises(EditConflict):
        meeting.decide(workspace, key, seen, DISMISSED, (2, 3), "concern", "rupture")
    assert (2, 3) in spans(workspace, key)


def test_only_its_writer_edits_a_note_under_sign_in(workspace, trainee):
    key = workspace.add(session_on(1))[0]
    meeting.reveal(trainee, key, "I talked too much.")
    meeting.comment(workspace, key, (2, 3), "Slow down.")
    session = workspace.session(key)
    reading, comment = session.notes
    assert [meeting.has_revealed(session.meeting, x.by) for x in session.notes] == [True, False]
    with pytest.raises(AccessDenied):
        correcting.edit_note(trainee, key, comment, "Well done.")
    correcting.edit_note(trainee, key, reading, "I talked a lot.")
    edited = workspace.session(key).notes[0]
    assert (edited.text, edited.at, bool(edited.edited_at)) == ("I talked a lot.", reading.at, True)
    with pytest.raises(EditConflict):
        correcting.edit_note(workspace, key, reading, "From an old view.")


def test_a_meeting_survives_the_native_format_and_loses_its_names_when_asked(workspace, trainee):
    key = workspace.add(seen := endangered(session_on(1, minutes=50)))[0]
    meeting.decide(trainee, key, seen, PINNED, (6, 7), "strength")
    risk_handling.check_step(trainee, key, seen, "suicide", "refers", 2)
    risk_handling.record_action(trainee, key, "suicide", "Rang Odell.", "Dr Vantol")
    meeting.reveal(trainee, key)
    stored = workspace.session(key)
    record = json.loads(native.to_line(stored))
    assert native.from_record(record) == stored
    assert native.from_record(record | {"meeting": "Tuesday"}).meeting == Meeting()
    assert (
        native.from_record(record | {"turns": record["turns"][:2], "notes": []}).meeting.pins == []
    )
    [hidden] = exported(workspace, [key], {key: {"Odell": "person"}})
    assert not any(x in native.to_line(hidden) for x in ("trainee@", "Odell", "Vantol"))
    assert len(hidden.meeting.pins) == 1


def test_a_checked_step_keeps_its_sentence_when_names_are_replaced(workspace):
    session = with_layers(scripted("GI | RS RS RS NA RS", "Al"), 0, 0.9, cues="plan")
    key = workspace.add(session)[0]
    risk_handling.check_step(workspace, key, session, "suicide", "refers", 4)
    [hidden] = exported(workspace, [key], {key: {"Al": "person"}})
    [danger] = safety.dangers(safety.risk_cues(hidden))
    assert safety.checklist(hidden, danger)[-1].place == 4


@pytest.mark.parametrize(
    ("script", "place", "turns"),
    [
        ("RS IO AR | GI GI", 4, [0, 1]),
        ("RS | GI", 1, [1]),
        ("RQ | AN", 1, [0, 1]),
        ("RQ | RS", 1, [1]),
    ],
)
def test_an_answer_is_quoted_with_its_question(script, place, turns):
    assert [line.turn for line in quotation(scripted(script), [place])] == turns
