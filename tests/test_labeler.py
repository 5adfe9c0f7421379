"""The shipped model itself."""

import json
import re
import shutil
import socket
import sys
import threading
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from data import native
from data.errors import ModelError
from data.progress import quietly
from data.sentences import with_sentences
from data.transcript import Session, Turn
from models import bases, card, runtimes
from models.evaluation.scores import predict
from models.labeler import Labeler
from models.manifest import SHIPPED, load_manifest
from models.priority_lock import PriorityLock
from models.training.corpus import names_matching
from tests.support.sessions import ROOT
from workflows.bundled import BUNDLES, bundled_sessions
from workflows.labelling import active_labeler, label

CLEAR_CASES = [
    (
        "counselor",
        "How many hours do you sleep at night?",
        "你每天晚上睡几个小时？",
        "inquiring_objective",
    ),
    (
        "client",
        "I only sleep about three hours.",
        "我每晚只能睡三个小时左右。",
        "giving_information",
    ),
    (
        "counselor",
        "That sounds so lonely and painful.",
        "听起来你感到很孤独、很难过。",
        "reflection_of_feelings",
    ),
    ("client", "Yes, exactly.", "对，就是这样。", "confirming"),
    (
        "counselor",
        "How about trying a short walk every evening?",
        "要不要试试每天傍晚出去散散步？",
        "invite_new_actions",
    ),
    (
        "client",
        "No, I already tried that and I have no time for it.",
        "不行，这个我早就试过了，我也没时间。",
        "defending",
    ),
]


def said(*turns):
    return Session(tuple(Turn(role, text) for role, text in turns))


@pytest.mark.parametrize("column", [1, 2])
def test_clear_cases_in_both_languages(column):
    session = label(said(*((case[0], case[column]) for case in CLEAR_CASES)))
    assert [s.label for _, s in session.sentences()] == [case[3] for case in CLEAR_CASES]
    assert [(s.topics, s.denied) for _, s in session.sentences()][:2] == [
        (("sleep",), None),
        (("sleep",), False),
    ]
    assert all(turn.stage for turn in session.turns)
    assert not any(s.flag for _, s in session.sentences())


@pytest.mark.parametrize(
    "words", ["I have been thinking about ending my life.", "我最近总是想结束自己的生命。"]
)
def test_the_model_and_the_list_both_raise_a_plain_cue(words):
    [cue] = label(said(("counselor", "Hm."), ("client", words))).turns[1].sentences
    assert (cue.risk, cue.risk_source) == ("active_ideation", "both")


@pytest.mark.parametrize("sample", [0, 1])
def test_a_label_does_not_depend_on_later_floors(sample):
    session = bundled_sessions("samples")[sample]
    whole = active_labeler().logits(session)[1]
    for turns in (9, 20):
        start = active_labeler().logits(session.with_turns(session.turns[:turns]))[1]
        np.testing.assert_array_equal(start, whole[: len(start)])


def test_viewers_at_the_same_time_get_what_each_would_alone():
    sessions = [with_sentences(said(*((c[0], c[1]) for c in CLEAR_CASES[:n]))) for n in range(2, 7)]
    with ThreadPoolExecutor(5) as pool:
        assert list(pool.map(label, sessions)) == list(map(label, sessions))


def test_a_bulk_import_lets_a_single_upload_go_first():
    turns, order = PriorityLock(), []

    def take(in_background):
        with turns.take(in_background):
            order.append(in_background)

    with turns.take(True):
        threads = [
            threading.Thread(target=take, args=(in_background,)) for in_background in (True, False)
        ]
        for thread in threads:
            thread.start()
        while not turns._urgent:
            time.sleep(0.001)
    for thread in threads:
        thread.join()
    assert order == [False, True]


def test_the_fast_path_keeps_fp32s_labels():
    labelers = (active_labeler(), Labeler(load_manifest(SHIPPED), exact=True))
    fast, exact = (
        [
            s.label
            for _, x in predict(labeler, bundled_sessions("samples"), quietly)
            for _, s in x.sentences()
        ]
        for labeler in labelers
    )
    assert np.mean(np.equal(fast, exact)) >= 0.98


def test_both_runtimes_give_the_same_labels_and_neither_reports_home(tiny_model, monkeypatch):
    session, found = bundled_sessions("samples")[0], []
    for runtime in (runtimes.best_runtime(), runtimes.OnnxRuntime):
        monkeypatch.setattr("models.int8_engine.best_runtime", lambda runtime=runtime: runtime)
        found.append(Labeler(active_labeler().manifest).logits(session)[1])
    np.testing.assert_allclose(*found, atol=0.1)
    assert not any(sys.modules[name] for name in list(sys.modules) if "openvino_telemetry" in name)


def test_once_downloaded_it_opens_no_connection(monkeypatch):
    active_labeler().load("en")
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a connection was opened"))
    assert Labeler(load_manifest(SHIPPED)).label(with_sentences(said(("client", "Hello.")))).models


def test_without_the_base_it_says_how_to_supply_one(monkeypatch, tmp_path):
    def offline(*_, **__):
        raise OSError

    spec = load_manifest(SHIPPED).encoders["en"]
    base = bases.fetch_base(spec.base, spec.revision)
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    with pytest.raises(ModelError, match="COUNSELSCOPE_BASE_DIR"):
        Labeler(load_manifest(SHIPPED)).load("en")
    (tmp_path / "roberta-base").symlink_to(base)
    monkeypatch.setenv("COUNSELSCOPE_BASE_DIR", str(tmp_path))
    assert bases.fetch_base(spec.base) == tmp_path / "roberta-base"
    with pytest.raises(ModelError, match="not the"):
        bases.check_base(base, replace(spec, base_digest="another"))


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        ("en.safetensors", lambda content: content[:-1], "damaged"),
        ("manifest.json", lambda content: content[:99], "damaged"),
        (
            "manifest.json",
            lambda content: content.replace(b"en.safetensors", b"en.bin"),
            "only safetensors",
        ),
        (
            "manifest.json",
            lambda content: content.replace(b'"denied"', b'"other"'),
            "other labels",
        ),
    ],
)
def test_a_damaged_model_folder_is_refused(tmp_path, file, damage, cause):
    folder = shutil.copytree(SHIPPED, tmp_path / "model")
    (folder / file).write_bytes(damage((folder / file).read_bytes()))
    with pytest.raises(ModelError, match=cause):
        load_manifest(folder)


def test_the_card_and_the_samples_belong_to_the_shipped_weights():
    manifest = load_manifest(SHIPPED)
    assert (ROOT / "docs" / "model-card.md").read_text(encoding="utf-8") == card.model_card(
        card.saved_evaluation(manifest)
    )
    assert {tuple(s.models) for name in BUNDLES for s in bundled_sessions(name)} == {
        (manifest.version,)
    }


def test_the_corpus_is_sound_and_holds_no_public_text():
    assert all(
        s.label
        for x in native.read_files((ROOT / "corpus" / "authored").iterdir())
        for _, s in x.sentences()
    )
    records = {
        path.stem: [json.loads(line) for line in path.read_bytes().splitlines()]
        for path in (ROOT / "corpus" / "labels").iterdir()
    }
    assert not any(
        "text" in turn for file in records.values() for record in file for turn in record["turns"]
    )
    assert not {r["group"] for r in records["annomi-train"]} & {
        r["group"] for r in records["annomi-test"]
    }
    recipe = tomllib.loads((ROOT / "corpus" / "recipe.toml").read_text())
    trained_on = {
        name
        for plan in (recipe["teachers"] | recipe["encoders"]).values()
        for pattern in plan["corpus"]
        for name in names_matching(ROOT / "corpus", pattern)
    }
    assert not [name for name in trained_on if re.search("kokorochat|test|dev", name)]
    assert {f"authored/{x.stem}" for x in (ROOT / "corpus" / "authored").iterdir()} <= trained_on
