"""Nothing is lost when things fail, and nothing is left when it is deleted."""

import datetime as dt
import os
import random
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from unittest import mock

import pytest
import sqlalchemy as sa

from benchmarks.dashboard import ROOT
from benchmarks.synthetic import World
from data import native
from data.errors import EditConflict, StoreError
from data.store.database import Database, configured_url
from data.store.opening import Store, open_store
from tests.support.sessions import bytes_under, scripted
from workflows import importing
from workflows.administration import Administration
from workflows.workspace import own_workspace

SESSION = scripted("IO | GI")
# Loading the libraries anew for each kill would take a minute.
_RUN_FOR_EACH_LINE = """
import os, sys, alembic.command, data.store.opening, models.labeler, models.int8_engine, workflows.importing
from cli.main import main
for _ in sys.stdin:
    if not os.fork():
        print(os.getpid())
        main()
    os.wait()
    print("ended")
"""


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot fork")
def test_an_import_killed_at_twenty_points_leaves_whole_sessions_and_can_finish(
    tmp_path, workspace, tiny_model
):
    sessions = {s.id: s for s in World(clients=200, sessions_each=1, exchanges=10).sessions(0)}
    (file := tmp_path / "many.jsonl").write_text(
        "".join(native.to_line(s) + "\n" for s in sessions.values())
    )
    chance, counts = random.Random(0), []
    with subprocess.Popen(
        [sys.executable, "-uc", _RUN_FOR_EACH_LINE, "import", file],
        cwd=ROOT,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        bufsize=0,
    ) as parent:
        for kill in range(21):
            parent.stdin.write(b"\n")
            child = int(parent.stdout.readline())
            if kill < 20:
                assert b"imported" in next(
                    x for x in parent.stdout if re.search(b"imported|ended", x)
                )
                time.sleep(chance.random() * 0.02)
                os.kill(child, 9)
            next(line for line in parent.stdout if b"ended" in line)
            listing = workspace.listing()
            assert [session for _, session in workspace.read(list(listing.key))] == [
                sessions[name] for name in listing.id
            ]
            counts.append(len(listing))
    assert 0 < counts[0] < counts[10] < counts[-1] == 200


def test_a_stored_session_is_not_labelled_again(workspace, monkeypatch):
    key, _ = workspace.add(SESSION)
    monkeypatch.setattr(importing, "label", None)
    assert importing.import_session(
        workspace, SESSION.with_turns(replace(t, sentences=()) for t in SESSION.turns)
    ) == (key, False)


def test_a_full_disk_is_named_and_changes_nothing(workspace):
    def limit(connection, *_):
        connection.execute("PRAGMA max_page_count = 1")

    engine = open_store().database.engine
    sa.event.listen(engine, "checkout", limit)
    [session] = World(clients=1, sessions_each=1).sessions(0)
    with pytest.raises(StoreError, match="disk is full"):
        workspace.add(session)
    assert workspace.listing().empty
    sa.event.remove(engine, "checkout", limit)
    engine.dispose()
    assert workspace.add(session)[1]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the next start clears it away")
@pytest.mark.parametrize(
    ("arguments", "killed_at"),
    [
        (["backup", "out/backup.db"], "data.store.copying.drop_damaged"),
        (["backup", "out/backup.db"], "os.link"),
        (["restore", "old.db", "--replace"], "data.store.documents.derive"),
        (["delete", "gone"], "data.store.database.Database.scrub"),
    ],
)
def test_a_killed_backup_restore_or_delete_leaves_no_text(
    workspace, home, tmp_path, command, arguments, killed_at
):
    key, _ = workspace.add(scripted("IO | GI " + "| RS | CO " * 200, "zebrafinch", id="gone"))
    workspace.change(key, lambda session: replace(session, score=3), "rated")
    command("backup", tmp_path / "old.db")
    (tmp_path / "out").mkdir()
    if arguments[0] == "restore":
        workspace.delete([key])
    script = f"import os, unittest.mock as m; from cli.main import main; m.patch({killed_at!r}, lambda *_, **__: os.kill(os.getpid(), 9)).start(); main()"
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
    )
    assert done.returncode == -9
    assert list((tmp_path / "out").iterdir()) == []
    assert (b"zebrafinch" in bytes_under(home)) == (arguments[0] == "backup")


def test_a_deletion_that_was_cut_short_is_finished_at_the_next_start(workspace, monkeypatch):
    scrubbed = []
    with monkeypatch.context() as killed, pytest.raises(KeyboardInterrupt):
        killed.setattr(Database, "scrub", mock.Mock(side_effect=KeyboardInterrupt))
        workspace.delete([workspace.add(SESSION)[0]])
    monkeypatch.setattr(Database, "scrub", lambda _: scrubbed.append(True))
    Store(configured_url())
    Store(configured_url())
    assert scrubbed == [True]


def test_a_locked_file_is_named(home, monkeypatch):
    monkeypatch.setattr("data.store.database.WAIT_SECONDS", 0.05)
    workspace = own_workspace()
    with closing(sqlite3.connect(home / "counselscope.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(StoreError, match="locked"):
            workspace.add(SESSION)
    assert workspace.add(SESSION)[1]


def test_a_lost_connection_is_named_and_comes_back(postgres_server, postgres_url, monkeypatch):
    monkeypatch.setenv("COUNSELSCOPE_DATABASE_URL", postgres_url)
    workspace = own_workspace()
    postgres_server.stop()
    try:
        with pytest.raises(StoreError, match="cannot be reached"):
            workspace.add(SESSION)
    finally:
        postgres_server.start()
    assert workspace.add(SESSION)[1]


def test_a_file_that_is_no_database_is_left_alone(home, command):
    (home / "counselscope.db").write_bytes(b"Someone's essay. " * 100)
    code, _, message = command("export")
    assert (code, "damaged" in message) == (2, True)
    assert (home / "counselscope.db").read_bytes() == b"Someone's essay. " * 100


def test_deleting_a_client_leaves_no_byte_of_them(workspace, home, command):
    for number in range(30):
        theirs = number % 3 == 0
        key, _ = workspace.add(
            scripted(
                "IO | GI " * 1 + "| RS | CO " * number,
                "zebrafinch" if theirs else "kept",
                client="quetzal" if theirs else "other",
            )
        )
        workspace.change(key, lambda session: replace(session, score=3), "rated")
    assert b"zebrafinch" in bytes_under(home)
    assert command("delete", "--client", "quetzal")[:2] == (0, "Deleted 10 sessions.\n")
    left = bytes_under(home) + bytes_under(home / "cache")
    assert b"kept" in left
    assert b"zebrafinch" not in left
    assert b"quetzal" not in left


def test_the_retention_period(either_database, workspace, command):
    for age in (29, 31):
        workspace.add(replace(SESSION, id=str(age), date=dt.date.today() - dt.timedelta(age)))
    assert command("purge")[1] == "Deleted 0 sessions.\n"
    command("purge", "--keep-days", 30)
    assert list(workspace.listing().id) == ["29"]
    administration = Administration(workspace.store, workspace.viewer)
    with pytest.raises(EditConflict):
        administration.set_retention(10, agreed_to=0)
    assert (administration.retention_days(), len(workspace.listing())) == (30, 1)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_the_data_is_private_to_its_owner(workspace, home):
    workspace.add(SESSION)
    assert {path.stat().st_mode & 0o077 for path in (home, *home.glob("counselscope.db*"))} == {0}
