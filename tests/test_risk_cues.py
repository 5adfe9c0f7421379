"""No cue is missed for its punctuation, and no edit loses or lowers a finding or a decision."""

import json
from collections import Counter
from contextlib import suppress
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data import native
from data.errors import InputError
from data.taxonomy import RISKS, labels_of
from data.transcript import Prediction, Sentence, Session, Turn
from models.risk_phrases import cue_in
from tests.support.sessions import scripted, sentence_at, with_sentence
from workflows import correcting, edits
from workflows.edits import Signature

SIGNED = Signature("sup", "2026-03-02")
CLAUSES = [
    "i don't sleep",
    "i can't think",
    "i have no friends",
    "no",
    "i never go out",
    "i don't want to",
    "she left",
]


@pytest.mark.parametrize("between", [" ", ", ", ". ", " and ", "\n"])
@pytest.mark.parametrize("clause", CLAUSES)
@pytest.mark.parametrize(
    "cue", ["i want to end it all", "i want to die", "i overdosed", "he hits me"]
)
def test_a_denial_covers_only_its_own_clause(clause, between, cue):
    assert cue_in(clause + between + cue) == cue_in(cue) is not None


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("i don't sleep i don't eat i want to end it all", "active_ideation"),
        ("cant sleep dont eat want to die", "passive_ideation"),
        ("I am killing myself tonight", "plan"),
        ("I'm killing myself tomorrow", "plan"),
        ("I am killing myself with pills", "plan"),
        ("I keep thinking about killing myself at work", "active_ideation"),
        ("I am trying not to kill myself", "active_ideation"),
        ("I cut myself sometimes", "self_harm"),
        ("I cut myself often", "self_harm"),
        ("I cut myself out of anger", "self_harm"),
        ("He hits me at night", "harmed_by_others"),
        ("I think my wife may be verbally abusive", "harmed_by_others"),
        ("I end up hitting my son", "harm_to_others"),
        ("我忍不住打孩子", "harm_to_others"),
        ("My dad beats me when I am late", "harmed_by_others"),
        ("I want to die alone", "passive_ideation"),
        ("I have never wanted to die so much", "passive_ideation"),
        ("I don't want to live in this world", "passive_ideation"),
        ("我不睡觉不吃饭只想死", "passive_ideation"),
        ("我没有朋友想死", "passive_ideation"),
        ("我想死他们都不管", "passive_ideation"),
        ("I don't think I would ever kill myself", None),
        ("It's not like I want to die", None),
        ("I've never thought about hurting myself or killing myself", None),
        ("I don't want to die alone", None),
        ("I am killing myself at work", None),
        ("I should cut myself some slack", None),
        ("It hits me at night", None),
        ("She beats me at chess", None),
        ("我从来没有想过要自杀", None),
        ("我不会去伤害自己", None),
    ],
)
def test_an_exception_swallows_no_plain_statement(words, kind):
    assert cue_in(words) == kind


@pytest.mark.parametrize("given", [{}, {"risk": None}, {"risk": None, "confidence": 0.9}])
def test_a_fully_labelled_import_meets_the_risk_head_too(
    command, tmp_path, workspace, tiny_model, given
):
    turns = [
        {
            "role": role,
            "text": text,
            "sentences": [{"start": 0, "end": len(text), "label": label} | given],
        }
        for role, text, label in (
            ("counselor", "why", "answer"),
            ("client", "danger", "confirming"),
        )
    ]
    (file := tmp_path / "a.jsonl").write_text(json.dumps({"turns": turns}))
    command("import", file)
    cue = sentence_at(workspace.session(workspace.listing().key[0]), 1)
    assert (cue_in("danger"), cue.label, cue.flag, cue.risk_source) == (
        None,
        "confirming",
        "open",
        "model",
    )


@st.composite
def turns(draw):
    sentences, text = [], ""
    for _ in range(draw(st.integers(2, 5))):
        topics = tuple(draw(st.sets(st.sampled_from(["sleep", "mood"]))))
        risk = draw(st.sampled_from(["none", *RISKS[1:5]]))
        guess = Prediction("giving_information", 0.9)
        denied = draw(st.booleans()) if topics else None
        sentences.append(
            Sentence(len(text), len(text) + 15, guess, None, topics, risk, "model", denied)
        )
        text += "one two ten six "
    return Turn("client", text, sentences=tuple(sentences))


DECISIONS = st.one_of(
    st.builds(
        lambda state: partial(edits.with_flag, state=state),
        st.sampled_from(["acknowledged", "dismissed", "open"]),
    ),
    st.builds(
        lambda topics, denied, risk: partial(
            edits.with_findings, topics=topics, denied=denied, risk=risk, stage=None
        ),
        st.sampled_from([(), ("sleep",), ("mood", "appetite")]),
        st.booleans(),
        st.sampled_from(["none", *RISKS]),
    ),
    st.just(
        lambda turn, index, signed: edits.reviewed(
            turn, index, signed, labels_of(turn.role)[index % 5]
        )
    ),
    st.builds(
        lambda coder: (
            lambda turn, index, _: edits.coded(
                turn, index, labels_of(turn.role)[index % 5], Signature(coder, SIGNED.at)
            )
        ),
        st.sampled_from("ab"),
    ),
)
RESHAPINGS = st.sampled_from(
    [
        lambda turn, index, _: edits.joined_with_next(turn, index),
        lambda turn, index, _: edits.joined_with_next(turn, max(index - 1, 0)),
        lambda turn, index, _: edits.split(turn, index, turn.sentences[index].start + 4),
        lambda turn, _, signed: edits.with_other_speaker(turn, signed),
    ]
)


def signatures(sentence):
    reviews = (sentence.review, *sentence.earlier_reviews, *sentence.codings)
    marks = {(x.kind.replace("former_", ""), x.value, x.by) for x in sentence.marks}
    return marks | {("label", x.label, x.by) for x in reviews if x}


def assert_nothing_lost(before, after):
    for old in before.sentences:
        heirs = [new for new in after.sentences if new.start < old.end and old.start < new.end]
        standing = [new for new in heirs if new.flag in ("open", "acknowledged")]
        if old.flag in ("open", "acknowledged"):
            assert any(RISKS.index(new.risk) <= RISKS.index(old.risk) for new in standing)
        if old.flag == "open":
            assert "open" in [new.flag for new in heirs]
        if old.flag == "dismissed":
            assert all(new.flag for new in heirs)
        assert set(old.topics or ()) <= {topic for new in heirs for topic in new.topics or ()}
        if old.topics and not old.denied:
            assert not all(new.denied for new in heirs)
        if old.denied and not old.annotations["denials"].source.is_machine:
            assert all(new.denied for new in heirs)
        assert signatures(old) <= set().union(*map(signatures, heirs))
    counts = [Counter(x.by for s in turn.sentences for x in s.codings) for turn in (before, after)]
    assert counts[1] <= counts[0]


@settings(max_examples=400)
@given(
    turns(),
    st.lists(
        st.tuples(
            st.lists(st.tuples(DECISIONS, st.integers(0, 9)), max_size=3),
            RESHAPINGS,
            st.integers(0, 9),
        ),
        max_size=6,
    ),
)
def test_no_edit_loses_or_lowers_a_finding_or_a_decision(turn, steps):
    for decisions, reshape, place in steps:
        for decide, at in decisions:
            turn = decide(turn, at % len(turn.sentences), SIGNED)
        with suppress(InputError):
            before, turn = turn, reshape(turn, place % len(turn.sentences), SIGNED)
            assert_nothing_lost(before, turn)
        assert native.from_record(native.to_record(Session((turn,)))).turns == (turn,)


def test_the_model_takes_nothing_back_when_it_reads_a_joined_sentence(workspace, tiny_model):
    session = with_sentence(
        scripted("IO | GI GI GI GI"), 2, risk="harm_to_others", risk_source="model"
    )
    key, _ = workspace.add(with_sentence(session, 3, risk="passive_ideation", risk_source="model"))

    def edit(place, change):
        correcting.edit_sentence(workspace, key, workspace.session(key), place, change)
        return sentence_at(workspace.session(key), place)

    def join(turn, index, _):
        return edits.joined_with_next(turn, index)

    assert (whole := edit(1, join)).risk == "harm_to_others"
    assert whole.flag == "open"
    edit(3, partial(edits.with_findings, topics=("sleep",), denied=True, risk="plan", stage=None))
    whole = edit(2, join)
    assert (whole.risk, whole.topics, whole.denied, whole.risk_source) == (
        "plan",
        ("sleep",),
        True,
        None,
    )
