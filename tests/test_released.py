"""The two promises: released programs keep working, and released data opens whole."""

import importlib
import inspect
import json
import shutil
import sqlite3
import time
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from data import i18n, native
from data.annotations import Source
from data.store.opening import open_store
from data.transcript import Sentence, Turn
from tests.support.sessions import RELEASED, scripted

EXPORT = [json.loads(line) for line in (RELEASED / "export.jsonl").read_bytes().splitlines()]


def arguments_of(name):
    module, _, path = name.partition(":")
    thing = importlib.import_module(module)
    for part in path.split("."):
        thing = getattr(thing, part)
    try:
        found = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return {}
    return {
        x.name: (place if x.kind == x.POSITIONAL_OR_KEYWORD else None, x.default is x.empty)
        for place, x in enumerate(found)
        if x.kind in (x.POSITIONAL_OR_KEYWORD, x.KEYWORD_ONLY)
    }


def test_every_released_name_takes_its_released_arguments():
    released, broken = json.loads((RELEASED / "names.json").read_bytes()), []
    for name, then in released.items():
        now = arguments_of(name)
        broken += [
            (name, x)
            for x, (place, _) in then.items()
            if x not in now or place not in (None, now[x][0])
        ]
        broken += [
            (name, x)
            for x, (_, is_required) in now.items()
            if is_required and not then.get(x, (0, False))[1]
        ]
    assert (len(released), broken) == (660, [])


def test_a_program_in_the_released_style_still_runs(workspace, tiny_model, monkeypatch):
    from components.palette import colour_of

    from data.i18n import later
    from models.decoding import read_sentences
    from workflows.excerpts import caseload_of
    from workflows.importing import dismiss, import_session, start_bulk_import
    from workflows.labelling import active_labeler

    session = scripted("IO | GI", "danger")
    assert import_session(workspace, session, patient=True)[1]
    job = start_bulk_import(workspace, [("a", lambda: session), ("b", lambda: scripted("RS | CO"))])
    while job.is_running:
        time.sleep(0.01)
    dismiss(job)
    assert (job.added, job.already_stored, len(caseload_of([session]).acts)) == (1, 1, 2)
    spec, logits = active_labeler().logits(session, patient=True)
    assert [x.risk for x in read_sentences(logits, ["counselor", "client"], spec, "m")] == [
        "none",
        "plan",
    ]
    monkeypatch.setattr(i18n, "_language", i18n._language)
    i18n.follow(lambda: "zh")
    assert (i18n.t(later("Client")), colour_of("plan")) == ("来访者", "#d55e00")


def test_annotations_can_still_be_given_and_replaced_as_fields():
    sentence = replace(
        Sentence(0, 1, None, None, ("sleep",), "none"), risk="plan", risk_source="both"
    )
    assert (sentence.topics, sentence.risk, sentence.risk_source) == (("sleep",), "plan", "both")
    assert replace(sentence, risk_source=None).annotations["cues"].source == Source.FILE
    assert replace(Turn("client", "a", None, None, "action"), stage=None).stage is None


def assert_whole(command):
    assert [json.loads(line) for line in command("export")[1].splitlines()] == EXPORT
    store = open_store()
    assert [x.counselors for x in store.clinic.people().values()] == [("Counselor A",)]
    with closing(
        sqlite3.connect(f"{(RELEASED / 'counselscope.db').as_uri()}?mode=ro", uri=True)
    ) as then:
        trail = then.execute("SELECT actor, action, subject FROM audit").fetchall()
        [(secret,)] = then.execute("SELECT value FROM settings WHERE name = 'pseudonym_key'")
        tracks = dict(then.execute("SELECT id, track FROM sessions"))
    assert set(trail) <= set(
        store.clinic.trail()[["actor", "action", "subject"]].itertuples(index=False, name=None)
    )
    assert store.clinic.setting("pseudonym_key") == secret
    layout = "turn:<i4 floor:<i4 length:<i4 topics:<u2 fifth:i1 label:i1 stage:i1 risk:i1 is_client:? is_reviewed:? is_unsure:? is_denial:? is_open_flag:?"
    for row in store.sessions.listing().itertuples():
        old = np.frombuffer(tracks[row.id], [tuple(x.split(":")) for x in layout.split()])
        # Floors are worked out again, since a backchannel ends none.
        kept = set(old.dtype.names) - {"floor"}
        assert [x for x in kept if (old[x] != row.track[x]).any()] == []


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_a_released_database_opens_whole(home, command, journal):
    with closing(
        sqlite3.connect(shutil.copyfile(RELEASED / "counselscope.db", home / "counselscope.db"))
    ) as file:
        file.execute(f"PRAGMA journal_mode = {journal}")
    assert_whole(command)
    assert [path.name[:11] for path in (home / "backups").iterdir()] == ["before-0004"]
    assert [path.name for path in home.glob("counselscope.db*")] == ["counselscope.db"]


def test_a_released_backup_restores_whole(either_database, command):
    before = (RELEASED / "counselscope.db").read_bytes()
    assert command("restore", RELEASED / "counselscope.db")[:2] == (0, "Restored 4 sessions.\n")
    assert_whole(command)
    assert (RELEASED / "counselscope.db").read_bytes() == before


def test_a_released_export_reads_and_writes_unchanged():
    assert [native.to_record(native.from_record(record)) for record in EXPORT] == EXPORT


def test_a_released_model_gives_what_it_gave_under_the_same_version(command, tiny_model, tmp_path):
    then = json.loads((RELEASED / "labelled.jsonl").read_bytes())
    (file := tmp_path / "toy.txt").write_text(
        "".join(f"{x['speaker']}: {x['text']}\n" for x in then["turns"])
    )
    now = json.loads(command("label", file, "--exact")[1])
    for record in (then, now):
        for turn in record["turns"]:
            turn["sentences"][0]["confidence"] = round(
                turn["sentences"][0]["confidence"] - 0.0005, 1
            )
    assert now == then
