import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from benchmarks.dashboard import ROOT
from data import native
from data.annotations import Annotation, Source, prevailing
from data.errors import ModelError, StoreError
from data.scheme import SCHEME
from data.store.database import configured_url
from data.store.opening import Store
from data.transcript import Sentence, Session, Turn
from models.manifest import load_manifest
from tests.support.sessions import scripted

PHRASES, MODEL, FILE, PERSON = Source
NEW_LAYER = """
[layers.habits]
title = { en = "Habit" }
key = "habit"
roles = ["counselor"]
[layers.habits.codes.wide]
name = { en = "Wide" }
[layers.habits.codes.narrow]
name = { en = "Narrow" }
"""
NEW_CUE = '[layers.cues.codes.missing]\nname = { en = "Missing" }\n\n[layers.cues.codes.plan]'
USE_IT = """
import json, sys
from functools import partial
from pathlib import Path
from data import native
from data.taxonomy import RISKS
from data.transcript import Session, Turn
from models.choice import active_folder
from models.manifest import load_manifest
from workflows import correcting, edits, labelling, training
from workflows.workspace import own_workspace

workspace = own_workspace()
said = Session((Turn("counselor", "why"), Turn("client", "danger"), Turn("counselor", "try")))
before = labelling.label(said)
out = training.new_model_folder()
training.train(
    native.read_files([Path(sys.argv[1])]), load_manifest(active_folder()), out, lambda *_: None,
    base=None, held_out=0.2, learning_rate=0.01, epochs=25,
)
labelling.activate(out, workspace)
key, _ = workspace.add(labelling.label(said))
after = workspace.session(key)
correcting.edit_sentence(workspace, key, after, 0, partial(edits.annotated, values={"habits": "narrow"}))
labelling.relabel(workspace, [key])
old, new = workspace.listing().track
print(json.dumps({
    "old model": [(s.risk, s.value("habits")) for _, s in before.sentences()],
    "new model": [s.value("habits") for _, s in after.sentences()],
    "old session": RISKS[old["risk"][1]],
    "track": new["habit"].tolist(),
    "export": native.to_record(workspace.session(key))["turns"][0]["sentences"][0]["habit"],
}))
"""


@pytest.mark.parametrize(
    ("layer", "standing", "offered", "winner"),
    [
        ("stages", ("action", MODEL), ("insight", FILE), ("insight", FILE)),
        ("stages", ("action", FILE), ("insight", MODEL), ("action", FILE)),
        ("stages", ("action", MODEL), ("insight", MODEL), ("action", MODEL)),
        ("stages", ("action", PERSON), ("insight", FILE), ("action", PERSON)),
        ("stages", ("action", PERSON), ("insight", PERSON), ("insight", PERSON)),
        ("cues", ("none", FILE), ("plan", PHRASES), ("plan", PHRASES)),
        ("cues", ("none", PERSON), ("plan", MODEL), ("none", PERSON)),
        ("cues", ("plan", MODEL), ("none", MODEL), ("plan", MODEL)),
        ("cues", ("plan", MODEL), ("none", PERSON), ("none", PERSON)),
        ("cues", ("self_harm", FILE), ("plan", MODEL), ("self_harm", FILE)),
        ("cues", ("self_harm", MODEL), ("plan", PHRASES), ("plan", MODEL | PHRASES)),
        ("cues", ("self_harm", MODEL | PERSON), ("plan", MODEL), ("self_harm", MODEL | PERSON)),
    ],
)
def test_the_one_rule_for_whose_word_counts(layer, standing, offered, winner):
    assert prevailing(layer, Annotation(*standing), Annotation(*offered)) == Annotation(*winner)


@pytest.mark.parametrize("source", [*Source, MODEL | PHRASES, FILE | PERSON])
@pytest.mark.parametrize("risk", ["none", "plan"])
def test_a_source_survives_the_native_format(source, risk):
    annotations = {"cues": Annotation(risk, source), "topics": Annotation(("mood",), source)}
    turn = Turn(
        "client",
        "a",
        sentences=(Sentence(0, 1, annotations=annotations),),
        annotations={"stages": Annotation("action", source)},
    )
    assert native.from_record(json.loads(native.to_line(Session((turn,))))).turns == (turn,)


def test_a_new_layer_and_a_new_code_need_only_their_definition_and_their_data(
    tmp_path, workspace, tiny_model
):
    copy = tmp_path / "checkout"
    for folder in ("data", "models", "analytics", "workflows"):
        shutil.copytree(
            ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("*.safetensors")
        )
    scheme = (copy / "data" / "scheme.toml").read_text(encoding="utf-8")
    scheme = scheme.replace(f"version = {SCHEME.version}", "version = 99").replace(
        "[layers.cues.codes.plan]", NEW_CUE
    )
    (copy / "data" / "scheme.toml").write_text(
        scheme.replace("[layers.stages]", NEW_LAYER + "[layers.stages]"), encoding="utf-8"
    )
    said = [("why", "inquiring_subjective", "wide"), ("try", "invite_new_actions", "narrow")]
    turns = [
        {
            "role": "counselor",
            "text": text,
            "sentences": [{"start": 0, "end": 3, "label": label, "habit": habit}],
        }
        for text, label, habit in (said[n % 3 % 2] for n in range(40))
    ]
    (data := tmp_path / "habits.jsonl").write_text(
        "".join(json.dumps({"client": x, "turns": turns}) + "\n" for x in "abcde")
    )
    stored = scripted("IO | GI")
    workspace.add(
        stored.with_turn(
            1,
            replace(
                stored.turns[1], sentences=(replace(stored.turns[1].sentences[0], risk="plan"),)
            ),
        )
    )

    done = subprocess.run(
        [sys.executable, "-c", USE_IT, data], cwd=copy, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {
        "old model": [["none", None], ["plan", None], ["none", None]],
        "new model": ["wide", None, "narrow"],
        "old session": "plan",
        "track": [1, -1, 1],
        "export": "narrow",
    }
    # To this version, both were made by a later one.
    with pytest.raises(StoreError, match="newer"):
        Store(configured_url())
    with pytest.raises(ModelError, match="other labels"):
        load_manifest(tmp_path / "home" / "models" / "model-1")
