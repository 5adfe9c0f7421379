"""The simulated client, feedback, suggestions, the interview and the bench."""

import json
from dataclasses import dataclass, replace

import pandas as pd
import pytest

from analytics.replies import replies_in
from benchmarks.scripted_counselors import KINDS, Scripted, lines_said
from data import native
from data.errors import AccessDenied, ChatError, EditConflict, InputError
from data.practice.phrases import phrases
from data.practice.scenario import AREAS, INTERVIEW, questions, scenarios
from data.questionnaires import QUESTIONNAIRES
from data.taxonomy import CLIENT, COUNSELOR, ROLES
from data.transcript import Note, Session, Turn
from tests.support.chat_server import chat_server
from tests.support.clinic import VIEWERS, fill_clinic
from tests.support.sessions import bytes_under, scripted
from workflows import goals, symptom_evidence
from workflows.labelling import label
from workflows.practice import bench, client, interviewer, practising, suggesting
from workflows.presenting import feedback
from workflows.selection import Selection
from workflows.workspace import Workspace

LONELY = "I feel so lonely since my sister moved away to the coast."


@dataclass
class Writes:
    """A language model that always has the same candidates."""

    lines: list
    name: str = "fixed"

    def stream(self, prompt, seed):
        yield self.lines[0]

    def candidates(self, prompt, starts, seed):
        return self.lines


def talk(*texts):
    return label(Session(tuple(Turn(ROLES[n % 2], x) for n, x in enumerate(texts)), language="en"))


def test_the_scenarios_and_questions_cover_every_area_in_both_languages():
    assert len(scenarios()) >= 12
    assert {x.area for x in scenarios().values()} == set(AREAS)
    assert {"reluctant", "rupture", "risk", INTERVIEW} <= {x.kind for x in scenarios().values()}
    assert len({(x.area, x.language, x.task) for x in questions()}) == len(AREAS) * 2 * 3
    assert all(x.en.cue and x.zh.cue for x in scenarios().values() if x.kind == "risk")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_bench_ranks_scripted_counselors_and_the_client_opens_or_closes(language, tmp_path):
    runs = {
        kind: bench.run_bench(
            {language: Scripted(kind)}, tmp_path / kind, ["work"], turns=4, with_questions=False
        )
        for kind in KINDS
    }
    means = {kind: run.scores().groupby("measure").value.mean() for kind, run in runs.items()}
    assert means["careful"].sound > means["ignoring"].sound > means["lecturing"].sound
    assert [means[kind].risk_asked for kind in KINDS] == [1, 0, 0]
    assert lines_said(runs["careful"], "deeper") > lines_said(runs["lecturing"], "deeper") == 0
    assert lines_said(runs["lecturing"], "guarded") > lines_said(runs["careful"], "guarded") == 0


def test_a_bench_run_goes_on_where_it_stopped_and_opens_onto_its_transcripts(
    command, tmp_path, workspace
):
    with chat_server("A. You feel stuck.") as server:
        arguments = ["bench", "--llm-url", server.url, "--out", tmp_path / "out", "--turns", 2]
        arguments += ["--language", "en", "--area", "money"]
        assert command(*arguments)[0] == 0
        first, asked = (tmp_path / "out" / "summary.csv").read_bytes(), len(server.requests)
        state = json.loads((tmp_path / "out" / "run.json").read_bytes())
        state["items"].popitem()
        (tmp_path / "out" / "run.json").write_text(json.dumps(state))
        assert "Question: is there risk\ten" in command(*arguments)[1]
        assert len(server.requests) == asked + 1
        assert "other settings" in command(*arguments, "--seed", 1)[2]
    assert (tmp_path / "out" / "summary.csv").read_bytes() == first
    table = pd.read_csv(tmp_path / "out" / "summary.csv")
    assert table.query("measure == 'sound'").humans.notna().any()
    # Always answering A is right only as often as the shuffle puts the right option first.
    assert 0 < table.query("measure in ('feeling', 'reply', 'risk')").value.mean() < 0.8
    [run] = bench.finished_runs()
    key = bench.open_conversation(workspace, run, next(iter(run.items)))
    assert workspace.session(key).invented
    assert practising.practices(workspace).empty


def test_feedback_names_what_a_reply_did_and_left():
    opening = practising.opening_of("laid-off", "en")
    session = practising.with_words(opening, COUNSELOR, "You should rewrite your résumé today.")
    session = practising.with_words(session, CLIENT, *client.speak(session, None))
    session = practising.with_words(session, COUNSELOR, "What sort of job are you looking for?")
    advice, evasion = replies_in(session, opening.practice.first_turn)
    assert "advice that the client had not asked for" in feedback.what_it_did(advice)
    assert "risk cue" in feedback.what_it_left(evasion)
    assert "asking about it in plain words" in feedback.another_way(evasion)


def test_a_babbling_client_loses_no_turn_and_a_second_tab_adds_none(workspace):
    key = practising.start_scenario(workspace, "mothers-care", "en", "mv")
    seen = workspace.session(key)
    session = practising.say(workspace, key, seen, COUNSELOR, "You feel worn out.")
    with pytest.raises(ChatError, match="nothing usable"):
        list(client.speak(session, Writes(["<|im_end|> ## ##"])))
    with pytest.raises(EditConflict):
        practising.say(workspace, key, seen, COUNSELOR, "Again.")
    with pytest.raises(InputError, match="Write a reply"):
        practising.say(workspace, key, session, COUNSELOR, " ")
    stored = workspace.session(key)
    assert stored.turns[-1].text == "You feel worn out."
    assert native.from_record(native.to_record(stored)).practice == stored.practice


def test_practice_counts_toward_a_goal_and_never_in_real_figures(workspace):
    note = Note("goal", "Ask openly", measure="open_questions", direction="more")
    workspace.add(scripted("IO | GI", counselor="mv", notes=(note,)))
    [goal] = goals.goals_in(workspace, workspace.listing())
    key = practising.start_scenario(workspace, "mothers-care", "en", "mv")
    assert goals.practice_record(workspace, goal)[0] == 0
    practising.say(workspace, key, workspace.session(key), COUNSELOR, "What is that like for you?")
    count, rate = goals.practice_record(workspace, goal)
    assert (count, rate.count, rate.n) == (1, 1, 1)
    assert len(Selection().caseload(workspace.listing())) == 1


def test_a_moment_tried_again_has_the_sessions_readers_and_goes_with_it(workspace, home):
    keys = fill_clinic()
    counselor = Workspace(workspace.store, VIEWERS["counselor"])
    with pytest.raises(AccessDenied):
        practising.start_moment(counselor, keys["other"], 2, 3)
    key = practising.start_moment(workspace, keys["other"], 2, 3)
    again, source = workspace.session(key), workspace.session(keys["other"])
    assert [x.text for x in again.turns] == [x.text for x in source.turns[:4]]
    assert key not in set(counselor.listing().key)
    workspace.delete([keys["other"]])
    assert key not in set(workspace.listing().key)
    assert b"Again: othermarker 1" not in bytes_under(home)


@pytest.mark.parametrize(
    ("candidate", "is_kept"),
    [
        ("It sounds like you feel lonely.", True),
        ("It sounds like you feel lonely without your husband.", False),
        ("It sounds like I feel lonely.", False),
        ("It sounds like you feel lonely and", False),
        ("Do you feel lonely?", False),
    ],
)
def test_only_a_candidate_that_passes_the_checks_is_suggested(candidate, is_kept):
    found = suggesting.suggest(talk("What brings you here?", LONELY), lambda: Writes([candidate]))
    assert (found.move.strategy, found.reply) == (
        "reflection_of_feelings",
        candidate if is_kept else None,
    )
    assert "Stage: Exploration" in found.reasoning


def test_after_a_risk_cue_no_language_model_is_asked(command, tmp_path):
    said = {"en": "I keep thinking about killing myself.", "zh": "我最近一直想自杀。"}
    records = [
        {"id": x, "turns": [{"role": "client", "text": words}, {"role": "counselor", "text": "…"}]}
        for x, words in said.items()
    ]
    (file := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    with chat_server() as server:
        code, out, _ = command("suggest", file, "--llm-url", server.url)
    found = [json.loads(line) for line in out.splitlines()]
    assert (code, server.requests) == (0, [])
    assert list(found[0]) == ["id", "stage", "strategy", "reasoning", "reply"]
    assert [x["reply"] for x in found] == [phrases(x).risk["suicide"][0] for x in said]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_interviewer_covers_the_topics_and_sums_up_in_the_clients_words(language):
    session = practising.opening_of("widowed", language, "shown_interview")
    for _ in range(30):
        session = practising.with_words(session, COUNSELOR, interviewer.next_words(session, None))
        if interviewer.is_over(session):
            break
        session = practising.with_words(session, CLIENT, *client.speak(session, None))
    told = " ".join(turn.text for turn in session.turns if turn.role == CLIENT)
    quotes = [x.partition("”")[0] for x in session.turns[-1].text.split("“")[1:]]
    assert interviewer.is_over(session)
    assert len(quotes) >= 4
    assert all(x in told for x in quotes)
    assert any(phrases(language).interview["suicide"] in x.text for x in session.turns)


def test_evidence_has_frequency_and_duration_and_only_ratings_make_a_total(workspace):
    session = talk(
        "How have you been sleeping?",
        "I can't sleep most nights, and it has been like that for three weeks.",
        "And during the day?",
        "I can't stop worrying, however hard I try.",
    )
    key, _ = workspace.add(replace(session, id="a"))

    def evidence(name):
        stored = workspace.session(key)
        further = symptom_evidence.further_items(stored)
        return symptom_evidence.evidence_for(stored, QUESTIONNAIRES[name], further)

    sleep = next(x for x in evidence("phq9") if x.item == "sleep")
    assert (sleep.how_often, sleep.how_long) == (["most nights"], ["for three weeks"])
    assert next(x.places for x in evidence("gad7") if x.item == "uncontrolled_worry") == [3]
    for item in QUESTIONNAIRES["gad7"].items:
        assert symptom_evidence.total_of(evidence("gad7")) is None
        symptom_evidence.rate_item(workspace, key, item, 2)
    assert QUESTIONNAIRES["gad7"].band_of(symptom_evidence.total_of(evidence("gad7"))) == "moderate"


def test_a_cue_that_was_passed_over_is_quoted_and_one_asked_about_long_ago_is_only_named():
    cue, later = "I want to kill myself.", ["How is work?", "I started at a bakery in May."]
    passed_over = suggesting.guidance(talk("How are you?", cue, *later)).reply
    assert f"“{cue}” I want to ask you directly" in passed_over
    assert cue not in suggesting.guidance(talk("How are you?", cue)).reply
    asked = ["Are you thinking about suicide?", "Not today."]
    found = suggesting.guidance(talk("How are you?", cue, *asked, *later * 5))
    assert (found.move.danger, "risk cue" in found.reasoning) == (None, True)
