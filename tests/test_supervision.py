import datetime as dt
from dataclasses import replace

import pytest

from analytics import agreement, pacing, symptoms
from analytics.caseload import Caseload
from analytics.moments import key_moments
from analytics.safety import risk_cues
from data.transcript import Mark, Note, Review
from models.risk_phrases import cue_in
from tests.support.sessions import scripted, with_sentence
from workflows.alternatives import how_else
from workflows.excerpts import search
from workflows.presenting.report import report_html
from workflows.supervision import Supervision

EXPLORING = "@exploration " + "RS | GI | " * 4


@pytest.mark.parametrize(
    ("script", "kind"),
    [
        ("IN | EX | RS | CO", "opened"),
        ("IO | DF | RF | GI | RS | CO", "repaired"),
        ("IO | SA | RS | SA", "rupture"),
        ("IO | DF | RF | CO | RS | CO", "half_mended"),
        ("IO | SA | RF | GI | ME | EC | RS | GI", "half_mended"),
        ("@exploration IO | RQ | IS | GI | RS | CO", "open_request"),
        ("IO | DF | ME | GI | CF | DF", "unmended"),
        ("IO | GI | IS | GI | ME | GI | IO | GI | IO | GI", "questions"),
        ("RS | RE | IO | GI", "missed_insight"),
        ("@exploration IO | GI | NA | CO | RS | GI", "early_advice"),
        (EXPLORING + "@action NA | DF | NA | DF", "pushing_on"),
        (EXPLORING * 3 + "RS | GI", "circling"),
    ],
)
def test_each_kind_of_moment(script, kind):
    assert key_moments(Caseload.of([scripted(script)]))[0].kind == kind


@pytest.mark.parametrize(
    "script", ["RS | GI | IO | GI | RF | CO", "@exploration IO | RQ | NA | CO | RS | GI"]
)
def test_ordinary_talk_and_requested_advice_are_no_moments(script):
    assert key_moments(Caseload.of([scripted(script)])) == []


def test_five_moments_keep_a_strength_and_own_up_to_doubt():
    moments = key_moments(
        Caseload.of(
            [scripted("IO | SA | CF | DF | IO | SA | " * 5 + "RS | SA | RS | EX? | RS | CO")]
        )
    )
    assert len(moments) == 5
    assert any(moment.is_strength for moment in moments)
    places = [place for moment in moments for place in range(moment.first, moment.last + 1)]
    assert len(places) == len(set(places))
    for script in (
        "IN | EX?",
        "IO | DF? | CF | GI",
        "NA | DF | CF? | GI",
        "IO? | GI | " * 4 + "IS? | GI",
    ):
        moments = key_moments(Caseload.of([scripted(script)]))
        assert any(moment.is_unsure for moment in moments if moment.first == 0)


def test_stage_moves():
    session = scripted(
        "@opening OT | @exploration GI | @action NA | DF | @exploration RF | GI | @insight IN | CO | @exploration IO | GI"
    )
    moves = pacing.stage_moves(Caseload.of([with_sentence(session, 9, risk="plan")]))
    assert moves.move.tolist() == [
        "forward",
        "skipped",
        "back_after_resistance",
        "forward",
        "back",
        "crisis",
    ]


def test_cues_are_ordered_and_know_what_came_next():
    session = scripted("IO | GI | RF IO | GI | NA | GI")
    for place, changes in {
        1: {"risk": "passive_ideation"},
        3: {"topics": ("suicide",)},
        4: {"risk": "attempt", "marks": (Mark("flag", "dismissed"),)},
        6: {"risk": "plan"},
    }.items():
        session = with_sentence(session, place, **changes)
    assert [(cue.place, list(cue.reply), cue.safety_question) for cue in risk_cues(session)] == [
        (6, [], None),
        (1, [2, 3], 3),
        (4, [5], 3),
    ]


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("Sometimes I think about killing myself.", "active_ideation"),
        ("They would be better off without me", "passive_ideation"),
        ("I'd rather die than go on living like this.", "passive_ideation"),
        ("我真的不想活了", "passive_ideation"),
        ("我已經寫好遺書了", "plan"),
        ("No, I have never thought about killing myself.", None),
        ("This job is killing me.", None),
        ("My cousin attempted suicide.", None),
        ("我没有想过自杀", None),
        ("我舅舅是自杀走的", None),
        ("没工作就生活不下去", None),
        ("累死了，想死你了", None),
    ],
)
def test_the_phrase_list_knows_denial_and_figures_of_speech(words, kind):
    assert cue_in(words) == kind


def test_symptom_coverage():
    session = scripted("IS | GI | IO | GI | IO | CX")
    for place, topic in {1: "mood", 2: "sleep", 3: "sleep", 4: "appetite"}.items():
        session = with_sentence(session, place, topics=(topic,), denied=place == 3)
    covered = symptoms.coverage(Caseload.of([session]).sentences)
    touched = {c.topic: (c.state, c.raised_by_client) for c in covered if c.state != "untouched"}
    assert touched == {
        "mood": ("present", True),
        "sleep": ("denied", False),
        "appetite": ("asked", False),
    }
    assert len(symptoms.still_to_ask(covered)) == 7


def test_kappas_and_disagreements():
    session = scripted("IO | " + "GI CO " * 6)
    for place in range(1, 13):
        same, other = ("giving_information", "confirming")[:: 1 if place % 2 else -1]
        session = with_sentence(
            session,
            place,
            codings=(
                Review(same, "a"),
                Review(other if place < 3 else same, "b"),
                Review(other if place < 3 else same, "c"),
            ),
        )
    table = (
        agreement.kappas(agreement.codings(session))
        .query("role == 'client'")
        .fillna("all")
        .set_index(["a", "b"])
        .kappa
    )
    assert (table["a", "b"], table["a", agreement.MODEL], table["all", "all"]) == pytest.approx(
        (2 / 3, 1, 7 / 9)
    )
    assert agreement.disagreements(session) == {1: "confirming", 2: "giving_information"}


def test_a_goal_returns_in_that_counselors_later_sessions_only(workspace):
    def stored(day, counselor, **details):
        return workspace.add(
            scripted(
                "IO | GI", f"Day {day}", counselor=counselor, date=dt.date(2026, 3, day), **details
            )
        )[0]

    stored(2, "a", notes=(Note("goal", "Reflect first"), Note("goal", "Reached", done=True)))
    shown = [
        [goal.note.text for goal in Supervision(workspace, key).standing_goals]
        for key in (stored(9, "a"), stored(1, "a"), stored(8, "b"))
    ]
    assert shown == [["Reflect first"], [], []]


def said(script, *words):
    """A scripted session in which the client's first answers are these words."""
    session, given = scripted(script), iter(words)
    return session.with_turns(
        replace(turn, text=text, sentences=(replace(turn.sentences[0], end=len(text)),))
        if turn.role == "client" and (text := next(given, None))
        else turn
        for turn in session.turns
    )


def ways_out(workspace, session):
    key, _ = workspace.add(session)
    return how_else(workspace, key, session, key_moments(Caseload.of([session]))[0], 20)


def test_how_else_matches_on_meaning_and_leaves_out_bad_examples(workspace):
    alike = "I have tried that already, and it does not work for me."
    other, _ = workspace.add(said("IO | GI | CF | DF | RF | EX", "Fine.", alike))
    unfit = [
        said("IO | GI | CF | DF | RF | EX", "Well.", "My brother sold the car on Tuesday."),
        said("IO | GI | CF | DF | CF | EX", "Again.", alike),
        with_sentence(said("IO | GI | CF | DF | RF | EX", "Grave.", alike), 3, risk="plan"),
    ]
    for session in unfit:
        workspace.add(session)
    found = ways_out(workspace, said("IN | DF | CF | DF", "I already tried that, it doesn't work."))
    [stored] = [excerpt for excerpt in found if excerpt.key]
    assert (stored.key, [line.sentence.label for line in stored.lines]) == (
        other,
        ["defending", "reflection_of_feelings", "extending"],
    )


@pytest.mark.parametrize(
    ("language", "common", "odd"),
    [
        ("en", "That won't work, I have tried it before.", "The ferry leaves at nine."),
        ("zh", "这些方法我都试过了，没有用。", "渡轮九点开。"),
    ],
)
def test_with_nothing_stored_only_a_near_scene_is_shown(workspace, language, common, odd):
    near, far = (
        ways_out(workspace, replace(said("IN | DF | CF | DF", x), language=language))
        for x in (common, odd)
    )
    assert (near[0].key, near[0].session.language, far) == (None, language, [])


def test_search_by_words_label_and_doubt(workspace):
    keys = [
        workspace.add(scripted("IO | GI DF?", words))[0] for words in ("100% Über_all", "Other")
    ]

    def found(words="", labels=(), unsure_only=False):
        return [
            (keys.index(x.key), x.first)
            for x in search(
                workspace, workspace.caseload(keys), words, labels, unsure_only=unsure_only
            )
        ]

    assert found("% üBER_", ["giving_information"]) == [(0, 1)]
    assert found(unsure_only=True) == [(1, 2), (0, 2)]
    assert found("o_her") == []


@pytest.mark.parametrize("words", ["I can't go on", "i can’t  GO on", "go on"])
def test_search_sees_through_apostrophes_and_line_breaks(workspace, words):
    keys = [workspace.add(scripted("GI", said))[0] for said in ("I can’t go\non", "I can't go on")]
    assert len(list(search(workspace, workspace.caseload(keys), words, [], unsure_only=False))) == 2


def test_the_report_keeps_text_as_text_and_never_clears_a_client(workspace):
    markup = "<img src=x onerror=alert(1)>"
    key, _ = workspace.add(
        scripted(
            "IN | EX",
            markup,
            title=markup,
            client=markup,
            notes=(Note("instead", markup, 0, 0, by=markup),),
        )
    )
    report = report_html(Supervision(workspace, key), with_transcript=True)
    assert "&lt;img src=x" in report
    assert not any(sign in report for sign in ("<img", "<script", "://"))
    assert "This is not a risk assessment" in report
