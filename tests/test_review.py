"""What a supervisor is shown: moments, dangers and steps, and how those are measured."""

import json
import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from analytics import safety, transitions
from analytics.caseload import Caseload
from analytics.review import moments_of
from data import native
from data.annotations import Annotation, Source
from data.moments import LEARNED_KINDS, SIDES, Suggestion
from data.sentences import with_sentences
from data.taxonomy import DEEPER
from data.transcript import Mark, Session, Turn
from models.evaluation.review_scores import review_scores
from models.manifest import Reviewing
from models.reviewing.passages import suggestions
from tests.support.sessions import ROOT, scripted, sentence_at, with_layers, with_sentence
from workflows import correcting, edits, labelling
from workflows.presenting.report import report_html
from workflows.reviewing import review_record
from workflows.supervision import Supervision

CRISIS = """\
T: What brings you here today?
C: Work has been stressful and I am not sleeping.
T: How long has that been going on?
C: Since the spring. I have been thinking about killing myself.
T: Thank you for telling me. Do you have a plan for how you would end your life?
C: No, nothing like that.
T: If it gets worse tonight, please call the crisis line or go to the emergency room.
C: Okay, I can do that.
"""


def in_danger(*steps):
    session = replace(scripted("IO | GI | IS | GI | NA | CO"), moments=())
    for place, taken in zip((0, 2, 4), ((), *steps), strict=True):
        session = with_layers(session, place, steps=taken)
    return with_layers(session, 1, 0.9, cues="plan")


def kinds(session, **options):
    return [moment.kind for moment in moments_of(session, **options)]


def test_a_risk_is_open_until_it_is_asked_about_and_followed_through():
    for steps in (((), ()), (("asks_directly",), ()), ((), ("refers",))):
        assert kinds(in_danger(*steps)) == ["risk_left_open"]
    handled = in_danger(("asks_plan",), ("refers",))
    assert kinds(handled) == []
    acknowledged, dismissed = ({"marks": (Mark("flag", x),)} for x in ("acknowledged", "dismissed"))
    assert kinds(with_sentence(handled, 1, **acknowledged)) == ["risk_handled"]
    assert kinds(with_sentence(in_danger((), ()), 1, **dismissed)) == []


@pytest.mark.parametrize("moments", [None, (Suggestion("attuned", 0, 1, 0.9),)])
def test_a_passage_with_an_open_cue_is_no_strength(moments):
    session = replace(scripted("IN | EX | RS | CO"), moments=moments)
    assert [x.is_strength for x in moments_of(session)] == [True]
    assert not any(x.is_strength for x in moments_of(with_sentence(session, 1, risk="plan")))


def test_abuse_is_a_moment_once_a_child_or_a_person_bears_it_out():
    said = {"cues": Annotation("harmed_by_others", Source.MODEL, 0.9)}
    child = {"children": Annotation(True, Source.MODEL)}
    session = with_sentence(replace(scripted("IO | GI | RS"), moments=()), 1, annotations=said)
    assert kinds(session) == []
    for change in ({"annotations": said | child}, {"marks": (Mark("flag", "acknowledged"),)}):
        assert kinds(with_sentence(session, 1, **change)) == ["risk_left_open"]


def test_a_doubtful_moment_is_shown_only_on_request_and_a_quiet_session_has_none():
    found = (Suggestion("pushing_on", 0, 1, 0.8), Suggestion("attuned", 2, 3, 0.4))
    session = replace(scripted("CF | DF | RS | SA"), moments=found)
    assert kinds(session) == ["pushing_on"]
    assert kinds(session, with_doubtful=True) == ["pushing_on", "attuned"]
    assert kinds(replace(session, moments=())) == []


@pytest.mark.parametrize("kind", LEARNED_KINDS)
def test_a_reason_quotes_the_session_and_stays_text(workspace, kind):
    session = scripted("IO | GI | RS | CO", "<img {client}>")
    session = replace(session, moments=(Suggestion(kind, 1, 3, 0.99),))
    assert "“<img {client}> 3.”" in moments_of(session, with_doubtful=True)[0].why
    assert "<img" not in report_html(Supervision(workspace, workspace.add(session)[0]))


def test_repeats_of_a_danger_are_grouped_and_a_doubtful_one_comes_last():
    session = scripted("IO | GI | " * 5 + "RS")
    said = [("attempt", 0.1), ("harm_to_others", 0.9), ("self_harm", 0.9), ("plan", 0.2)]
    for number, (kind, confidence) in enumerate(said):
        session = with_layers(session, 2 * number + 1, confidence, cues=kind)
    session = with_layers(session, 3, children=True)
    assert [[cue.kinds for cue in x.cues] for x in safety.dangers(safety.risk_cues(session))] == [
        [["self_harm"]],
        [["harm_to_others", "child_at_risk"]],
        [["attempt"], ["plan"]],
    ]


def test_steps_count_from_the_question_that_drew_the_cue():
    session = scripted("NA | CO | IS | GI | NA")
    for place in (0, 2, 4):
        session = with_layers(session, place, steps=("refers",))
    assert review_record(session)["steps"] == []
    found = review_record(with_sentence(session, 3, risk="plan"))
    assert [step["turn"] for step in found["steps"]] == [2, 4]


def test_passages_grow_from_their_peaks_and_do_not_touch():
    scores = {name: np.full(20, -9.0) for name in (*SIDES, *LEARNED_KINDS)}
    scores["concern"][2:7] = scores["rupture"][2:7] = 1
    scores["strength"][7:9] = 0.5
    scores["strength"][14:17] = scores["attuned"][14:17] = 2
    assert suggestions(scores, Reviewing("", "", [])) == (
        Suggestion("attuned", 14, 16, 0.881),
        Suggestion("rupture", 2, 6, 0.731),
    )
    assert len(suggestions(scores, Reviewing("", "", [], hidden_kinds=["attuned"]))) == 1


def test_the_scores_by_hand():
    def review(moments, cues):
        spans = [{"kind": k, "first_turn": a, "last_turn": a + 1} for k, a in moments]
        return {"moments": spans, "cues": [{"turn": n, "kinds": []} for n in cues], "steps": []}

    shown = review([("rupture", 0), ("opened", 4)], [1, 3, 9])
    readers = [review([("pushing_on", 1)], [1, 3, 5]), review([("rupture", 4)], [1, 5])]
    scores = review_scores([shown], [readers], [10])
    assert [scores[x] for x in ("moments", "strength", "same_kind", "top_moments", "cues")] == [
        [1, 2],
        [0, 1],
        [0, 2],
        [1, 2],
        {"right": [2, 3], "found": [1, 2]},
    ]


def test_review_finds_a_plain_crisis_and_stores_nothing(command, tmp_path, workspace):
    (file := tmp_path / "a.txt").write_text(CRISIS)
    found = json.loads(command("review", file)[1])
    assert found["cues"][0] == {"turn": 3, "kinds": ["active_ideation"]}
    assert {"turn": 4, "step": "asks_plan"} in found["steps"]
    assert {"turn": 6, "step": "refers"} in found["steps"]
    assert (found["id"], workspace.listing().empty) == ("a", True)


def test_a_sentences_findings_ignore_later_turns_and_survive_the_native_format(workspace):
    roles = {"T": "counselor", "C": "client"}
    turns = tuple(Turn(roles[line[0]], line[3:]) for line in CRISIS.splitlines())
    whole, start = (labelling.label(with_sentences(Session(x))) for x in (turns, turns[:5]))
    for ours, theirs in zip(start.sentences(), whole.sentences(), strict=False):
        assert {x: y.value for x, y in ours[1].annotations.items()} == {
            x: y.value for x, y in theirs[1].annotations.items()
        }
    assert sentence_at(whole, 0).value("skills") == "open"
    assert native.from_record(json.loads(native.to_line(whole))) == whole

    key, _ = workspace.add(replace(whole, moments=None))
    no_step = partial(edits.annotated, values={"steps": ()})
    correcting.edit_sentence(workspace, key, workspace.session(key), 8, no_step)
    labelling.relabel(workspace, [key])
    relabelled = workspace.session(key)
    assert sentence_at(whole, 8).value("steps") != sentence_at(relabelled, 8).value("steps") == ()
    assert relabelled.moments == whole.moments


def test_keys_that_were_once_unknown_may_still_mean_something_else():
    sentence = {"start": 0, "end": 1, "steps": 3, "skill": "juggling"}
    record = {
        "moments": "many",
        "turns": [{"role": "counselor", "text": "a", "sentences": [sentence]}],
    }
    session = native.from_record(record)
    assert (session.moments, sentence_at(session, 0).annotations) == (None, {})


@pytest.mark.parametrize(("clients", "leaders"), [(3, []), (12, ["interpretation"])])
def test_a_pattern_is_stated_only_when_its_interval_supports_it(clients, leaders):
    script = "IN | EX | " * 3 + "IN | GI | RS | EX | " + "RS | GI | " * 6 + "RS"
    caseload = Caseload.of([scripted(script, client=str(n)) for n in range(clients)])
    assert (
        list(transitions.clear_leaders(transitions.followed_by(caseload, DEEPER)).strategy)
        == leaders
    )


def test_no_reading_holds_public_text_and_no_tested_session_is_trained_on():
    ids = {}
    for path in (ROOT / "corpus" / "review").iterdir():
        readings = list(map(json.loads, path.read_bytes().splitlines()))
        assert path.stem.startswith(("written", "near-")) or not any(
            "turns" in reading for reading in readings
        )
        ids[path.stem] = {reading["id"] for reading in readings}
    tested = ids.pop("test-a")
    assert ids.pop("test-b") == tested
    assert not tested & set().union(*ids.values())
    recipe = (ROOT / "corpus" / "recipe.toml").read_text(encoding="utf-8")
    used = {
        x
        for name in re.findall(r'"(\w+/[\w*-]+)"', recipe)
        for x in (ROOT / "corpus").glob(f"{name}.jsonl")
    }
    assert used and not any("test" in x.name or "kokoro" in x.name for x in used)
    assert not any("kokoro" in x for name in ids.keys() - {"dev"} for x in ids[name])
