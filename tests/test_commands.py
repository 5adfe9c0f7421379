import csv
import datetime as dt
import io
import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from benchmarks.dashboard import ROOT
from benchmarks.synthetic import World
from data import native
from models.manifest import SHIPPED
from tests.support.sessions import FORMATS, RELEASED, as_plain_text, scripted

ZOOM = FORMATS / "zoom_cloud.vtt"


def test_convert_loads_no_model_and_stores_nothing(home):
    script = "import sys\nfrom cli.main import main\ntry: main()\nfinally: assert not {'torch', 'onnxruntime', 'openvino', 'sqlalchemy', 'streamlit'} & set(sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, "convert", ZOOM], cwd=ROOT, capture_output=True, check=True
    )
    assert len(json.loads(done.stdout)["turns"]) == 10
    assert b"--counselor" in done.stderr
    assert not list(home.glob("*.db"))


def test_the_counselor_can_be_named(command):
    code, out, messages = command("convert", ZOOM, "--counselor", "odell")
    assert (code, json.loads(out)["turns"][0]["role"], messages) == (0, "client", "")


def test_a_bad_file_exits_2_and_the_rest_go_in(command, tmp_path, workspace):
    (tmp_path / "alone.txt").write_text("Client: Hello.\nClient: Anyone?")
    code, out, messages = command(
        "import", tmp_path / "alone.txt", tmp_path / "missing.txt", ZOOM, FORMATS / "otter.txt"
    )
    assert code == 2
    assert "only one speaker" in messages
    assert "cannot be opened" in messages
    assert [line.split("\t")[1] for line in out.splitlines()] == ["imported", "already stored"]
    assert len(workspace.listing()) == 1


def test_label_keeps_given_labels_ids_and_text(command, tmp_path):
    turns = [
        {"role": "counselor", "text": " How long has it been? "},
        {
            "role": "client",
            "text": "Weeks. Maybe more.",
            "sentences": [{"start": 0, "end": 6, "label": "sarcastic_answer"}],
        },
    ]
    (file := tmp_path / "a.jsonl").write_text(json.dumps({"id": "a-17", "turns": turns}))
    record = json.loads(command("label", file)[1])
    assert (record["id"], [turn["text"] for turn in record["turns"]]) == (
        "a-17",
        [turn["text"] for turn in turns],
    )
    assert [s["label"] for turn in record["turns"] for s in turn["sentences"]] == [
        "inquiring_objective",
        "sarcastic_answer",
        "giving_information",
    ]
    assert record["model"].startswith("counselscope-")


def test_no_csv_cell_runs_as_a_formula(command, tmp_path):
    (file := tmp_path / "@a.txt").write_text("T: =SUM(A1)\nC: -2 是我的心情", encoding="utf-8")
    out = command("label", file, "--format", "csv")[1]
    assert out.startswith("\ufeff")
    assert [(row["id"], row["text"]) for row in csv.DictReader(io.StringIO(out[1:]))] == [
        ("'@a", "'=SUM(A1)"),
        ("'@a", "'-2 是我的心情"),
    ]


def test_export_and_import_carry_everything(command, tmp_path, monkeypatch):
    command("import", ZOOM, FORMATS / "verbatim_zh.docx")
    (file := tmp_path / "all.jsonl").write_text(exported := command("export")[1], encoding="utf-8")
    monkeypatch.setenv("COUNSELSCOPE_HOME", str(tmp_path / "second"))
    assert command("import", file)[0] == 0
    assert command("export")[1] == exported
    assert len(exported.splitlines()) == 2


@pytest.mark.parametrize("clients", [1, 40])
def test_analyze_writes_the_promised_files(command, tmp_path, clients, tiny_model):
    sessions = World(clients, sessions_each=2, negative_effect=-40).sessions(0)
    (file := tmp_path / "a.jsonl").write_text("".join(native.to_line(s) + "\n" for s in sessions))
    command("import", file)
    code, _, messages = command("analyze", "--out", tmp_path / "out")
    promised = {
        "transitions": ["strategy", "behavior", "count", "share"],
        "stages": [
            "fifth",
            "challenging_share",
            "extending_after_challenge",
            "defending_after_challenge",
        ],
        "correlation": ["measure", "r", "p", "n"],
        "lasso": ["behavior", "coefficient", "selection_frequency"],
    }
    tables = {
        name: pd.read_csv(tmp_path / "out" / f"{name}.csv")[columns]
        for name, columns in promised.items()
    }
    assert (code, tables["transitions"]["count"].sum()) == (0, clients * 2 * 39)
    assert (tables["correlation"].query("measure == 'negative_share'").r.item() < 0) == (
        clients > 1
    )
    assert (
        ("needs 28 more" in messages) == tables["lasso"].coefficient.isna().all() == (clients == 1)
    )
    assert "synthetic" in (tmp_path / "out" / "methods.txt").read_text(encoding="utf-8")


def test_report_in_chinese_and_for_an_unknown_id(command, workspace, tmp_path):
    workspace.add(scripted("IN | EX", id="a"))
    assert command("report", "b", "--out", tmp_path / "r.html")[0] == 2
    assert command("report", "a", "--out", tmp_path / "r.html", "--language", "zh")[0] == 0
    assert "督导报告" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_an_unexpected_error_shows_its_place_and_not_the_words(tmp_path):
    (file := tmp_path / "a.txt").write_text(as_plain_text(scripted("IO | GI", "zebrafinch")))
    script = (
        "import logging, data.native\nfrom cli.main import main\n"
        "def fail(session):\n try: int(session.turns[0].text)\n except ValueError as error: logging.exception(error); raise\n"
        "data.native.to_line = fail\nmain()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "convert", file], cwd=ROOT, capture_output=True, text=True
    )
    assert "ValueError" in done.stderr
    assert "zebrafinch" not in done.stderr


def test_an_encoding_can_be_named(command, tmp_path):
    (file := tmp_path / "a.txt").write_text(
        "T: Привет, как дела у тебя сегодня\nC: Плохо, я совсем не сплю", "cp1251"
    )
    code, _, message = command("convert", file)
    assert (code, "--encoding" in message) == (2, True)
    assert (
        json.loads(command("convert", file, "--encoding", "cp1251")[1])["turns"][1]["text"]
        == "Плохо, я совсем не сплю"
    )
    assert command("convert", file, "--encoding", "klingon")[0] == 2


def test_an_absurd_score_is_refused_and_one_already_stored_breaks_nothing(
    command, tmp_path, workspace
):
    session = scripted("IO | GI", id="a", client="c", date=dt.date(2026, 3, 2), score=1e308)
    (file := tmp_path / "a.jsonl").write_text(native.to_line(session))
    assert "over a million" in command("import", file)[2]
    workspace.add(session)
    assert (
        command("analyze", "--out", tmp_path / "out")[0]
        == command("report", "a", "--out", tmp_path / "r.html")[0]
        == 0
    )
    assert json.loads(command("export")[1])["score"] == 1e308


def test_saving_ones_own_figures_leaves_the_shipped_ones(command, tmp_path, home):
    before = (SHIPPED / "evaluation.json").read_bytes()
    (file := tmp_path / "a.jsonl").write_text(native.to_line(scripted("IO | GI")))
    assert command("evaluate", file, "--save")[0] == 0
    assert (SHIPPED / "evaluation.json").read_bytes() == before
    [saved] = (home / "evaluations").iterdir()
    assert json.loads(saved.read_bytes())["sets"][0]["sentences"] == 2


def test_a_report_does_not_take_a_clinics_model_for_the_shipped_one(
    command, tmp_path, home, tiny_model
):
    folder = shutil.copytree(RELEASED / "model", home / "models" / "own")
    (home / "active-model.txt").write_text(str(folder))
    (file := tmp_path / "a.jsonl").write_text(native.to_line(scripted("IO | GI", id="gold")))
    command("evaluate", file, "--save")
    (file := tmp_path / "a.txt").write_text("T: How have you been this week?\nC: Not too well.")
    command("import", file)
    command("report", "a", "--out", tmp_path / "r.html")
    report = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert ("trained by its users" in report, "model-labelled" in report) == (True, False)
