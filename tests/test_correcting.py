from dataclasses import replace
from functools import partial

import pytest

from data import native
from data.errors import EditConflict, InputError
from data.store.opening import open_store
from tests.support.sessions import scripted, sentence_at, with_sentence
from workflows import correcting, edits, labelling, training
from workflows.access import Viewer
from workflows.workspace import Workspace

SEEN = with_sentence(scripted("IO RS | GI GI", "I have said"), 2, risk="plan", risk_source="model")


@pytest.fixture
def key(workspace):
    return workspace.add(SEEN)[0]


def as_user(name):
    return Workspace(open_store(), Viewer(name))


def correct(who, key, place, label, seen=SEEN):
    return correcting.edit_sentence(
        as_user(who), key, seen, place, partial(edits.reviewed, label=label)
    )


def test_the_models_label_and_each_persons_are_kept(workspace, key):
    correct("a", key, 2, "defending")
    correct("b", key, 2, "extending", workspace.session(key))
    sentence = sentence_at(workspace.session(key), 2)
    assert (sentence.label, sentence.review.by, sentence.prediction.label) == (
        "extending",
        "b",
        "giving_information",
    )
    assert [(r.label, r.by, bool(r.at)) for r in sentence.earlier_reviews] == [
        ("defending", "a", True)
    ]
    assert workspace.caseload([key]).count(["extending"]).tolist() == [1]


def test_two_people_merge_on_other_sentences_and_conflict_on_the_same(
    either_database, workspace, key
):
    first = correct("a", key, 2, "defending")
    correct("b", key, 3, "confirming")
    with pytest.raises(EditConflict):
        correct("b", key, 2, "extending")
    correcting.undo(workspace, first)
    assert [s.label for s in workspace.session(key).turns[1].sentences] == [
        "giving_information",
        "confirming",
    ]


def test_details_conflict_only_on_the_same_field(workspace, key):
    correcting.edit_details(workspace, key, SEEN, {"client": "c-1", "score": None})
    correcting.edit_details(workspace, key, SEEN, {"client": None, "score": 12})
    with pytest.raises(EditConflict):
        correcting.edit_details(workspace, key, SEEN, {"client": "c-2"})
    with pytest.raises(InputError, match="above"):
        correcting.edit_details(workspace, key, SEEN, {"score_max": 10})
    assert (workspace.session(key).client, workspace.session(key).score) == ("c-1", 12)


def test_split_join_and_speaker_are_labelled_again_and_can_be_undone(workspace, key):
    before = workspace.session(key)
    steps = [
        lambda turn, index, _: edits.split(turn, index, 7),
        lambda turn, index, _: edits.joined_with_next(turn, index),
        lambda turn, _, by: edits.with_other_speaker(turn, by),
    ]
    changes, shapes = [], []
    for step in steps:
        changes.append(correcting.edit_sentence(workspace, key, workspace.session(key), 0, step))
        turn = workspace.session(key).turns[0]
        assert all(s.prediction for s in turn.sentences)
        shapes.append((turn.role, turn.words_of(turn.sentences[0])))
    assert shapes == [
        ("counselor", "I have"),
        ("counselor", "I have said 1."),
        ("client", "I have said 1."),
    ]
    with pytest.raises(EditConflict):
        correct("b", key, 1, "answer")
    for change in reversed(changes):
        correcting.undo(workspace, change)
    assert workspace.session(key) == before


def test_relabelling_and_an_export_keep_all_that_people_did(workspace, key):
    correct("a", key, 3, "defending")
    findings = partial(
        edits.with_findings, topics=("sleep",), denied=True, risk="self_harm", stage="action"
    )
    for place, edit in ((2, partial(edits.with_flag, state="acknowledged")), (3, findings)):
        correcting.edit_sentence(workspace, key, workspace.session(key), place, edit)
    for coder in "ab":
        correcting.code_blind(as_user(coder), key, SEEN, 0, "answer")
    correcting.add_note(workspace, key, SEEN, "instead", "Say less.", 1)
    labelling.relabel(workspace, [key])

    session = workspace.session(key)
    assert session.models == [labelling.active_labeler().manifest.version]
    last = sentence_at(session, 3)
    assert (last.label, last.topics, last.denied, last.risk, session.turns[1].stage) == (
        "defending",
        ("sleep",),
        True,
        "self_harm",
        "action",
    )
    assert (
        sentence_at(session, 2).flag,
        len(sentence_at(session, 0).codings),
        session.place_of(session.notes[0]),
    ) == ("acknowledged", 2, 1)
    assert native.from_record(native.to_record(session)) == session


def test_training_from_the_store_sees_only_what_people_decided(workspace, key):
    correct("a", key, 3, "defending")
    correct("a", workspace.add(replace(SEEN, invented=True))[0], 3, "defending")
    [session] = training.reviewed_sessions(workspace)
    assert [(s.label, s.risk) for _, s in session.sentences()] == [(None, None)] * 3 + [
        ("defending", None)
    ]
