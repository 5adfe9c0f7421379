"""The figures of a session do not depend on whether "mm-hm" and punctuation were typed."""

import numpy as np
import pytest

from analytics import measures, safety
from analytics.caseload import Caseload
from data.floors import backchannels
from data.sentences import split_sentences, unpunctuated, with_sentences
from data.taxonomy import LABEL_IDS
from data.transcript import Prediction, Review, Sentence, Session, Turn
from models.training.boundaries import boundary_weights
from tests.support.sessions import scripted, with_sentence
from workflows.bundled import bundled_sessions
from workflows.labelling import active_labeler
from workflows.transcribers import MEASURES, retyped, with_backchannels, without_punctuation

ROLES = {"T": "counselor", "C": "client"}


@pytest.mark.parametrize(
    ("said", "is_backchannel"),
    [
        ("C I went home.|T Mm-hm.|C And slept.", True),
        ("C It hurt, you know?|T M-hm, uh-huh.|C It did.", True),
        ("C 我回家了。|T 嗯嗯|C 就睡了。", True),
        ("C i went home|T okay yeah|C and slept", True),
        ("T You were hurt.|C Mm-hmm.|T And alone.", True),
        ("T So on the one hand-|C Yeah.|T -you like it.", True),
        ("T You were hurt.|C Yeah.|T And alone.", False),
        ("T Do you think of suicide?|C Mm-hm.|T How often?", False),
        ("T do you think of suicide|C mm-hm|T how often", False),
        ("T 你想过自杀吗|C 嗯|T 多久了", False),
        ("C Can you help?|T Yes.|C Good.", False),
        ("C I went home.|T Okay, and then?|C I slept.", False),
        ("C I went home.|T Ahead.|C Yes.", False),
        ("C I went home.|T Mm-hm.", False),
    ],
)
def test_what_is_a_backchannel(said, is_backchannel):
    lines = [(ROLES[x[0]], x[2:]) for x in said.split("|")]
    assert backchannels(lines) == [False, is_backchannel, False][: len(lines)]


def interrupted(session, *before):
    heard = Sentence(0, 6, Prediction("minimal_encouragement", 0.9, "test-model"))
    turns = list(session.turns)
    for number in reversed(before):
        turns.insert(number, Turn("counselor", "Mm-hm.", sentences=(heard,)))
    return session.with_turns(turns)


def test_a_backchannel_ends_no_floor_and_starts_no_act():
    caseload = Caseload.of([interrupted(scripted("CF | GI | GI | DF | RS | CO"), 2, 3)])
    acts = caseload.acts
    assert [LABEL_IDS[x][:4] for x in acts.label] == ["conf", "givi", "defe", "rest", "conf"]
    assert (list(acts["first"]), list(acts["last"])) == ([0, 1, 5, 6, 7], [0, 3, 5, 6, 7])
    assert list(caseload.exchanges.negative) == [True, False]
    assert measures.per_session(caseload, "challenging_share") == [0.5]


def test_a_person_can_say_that_it_was_more():
    session = with_sentence(interrupted(scripted("GI | GI"), 1), 1, review=Review("answer"))
    assert len(Caseload.of([session]).acts) == 3


def test_the_reply_to_a_cue_is_not_a_backchannel():
    session = with_sentence(interrupted(scripted("GI | GI | IS"), 1), 0, risk="plan")
    assert list(safety.risk_cues(session)[0].reply) == [3]


@pytest.mark.parametrize("sample", [0, 1])
def test_the_model_reads_the_same_with_backchannels(sample):
    plain = retyped(bundled_sessions("samples")[sample], lambda x: [Turn(x.role, x.text)])
    noisy = retyped(plain, with_backchannels)
    assert len(noisy.turns) > len(plain.turns) + 5
    ours, theirs = (Caseload.of([active_labeler().label(x)]) for x in (plain, noisy))
    for name in MEASURES:
        assert np.allclose(measures.parts(theirs, name), measures.parts(ours, name), atol=1)


@pytest.mark.parametrize(
    "sentences",
    [
        ["it sounds like you feel very alone", "what would you like to do about that"],
        ["i have been thinking about what you said last week"],
    ],
)
def test_unpunctuated_speech_is_cut_between_its_sentences(sentences):
    text = (" " if sentences[0].isascii() else "").join(sentences)
    assert [text[a:b] for a, b in split_sentences(text)] == sentences


def test_the_model_of_boundaries_learns_where_sentences_end(monkeypatch):
    said = Turn("client", "Aa bb cc. Dd aa bb cc. Dd cc.")
    weights = memoryview(boundary_weights([Session((said,))] * 20)).cast("b")
    monkeypatch.setattr("data.boundaries._weights", lambda: weights)
    assert split_sentences("aa bb cc dd aa bb cc") == [(0, 8), (9, 20)]


def test_most_sentences_of_an_unpunctuated_session_are_found_again():
    for session in bundled_sessions("samples"):
        typed, found = (len(x.lines()) for x in (session, retyped(session, without_punctuation)))
        assert len(session.turns) < found
        assert 2 / 3 < found / typed < 4 / 3
    assert unpunctuated("Well- it's 3.5, “really”!") == "Well it's 3.5 really"
    assert with_sentences(Session((Turn("client", "yes"),))).lines() == [("client", "yes")]
