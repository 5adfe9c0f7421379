"""Each of these runs on SQLite and on PostgreSQL."""

import datetime as dt
import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from data import native
from data.errors import InputError, StoreError
from data.store import schema
from data.store.clinic import RETENTION, Person
from data.store.copying import copy_to_file
from data.store.database import configured_url, file_url
from data.store.documents import next_revision
from data.store.opening import Store, open_store
from data.store.restoring import restore
from data.store.upgrade import MIGRATIONS, upgrade, version_of
from tests.support.sessions import ROOT, scripted

pytestmark = pytest.mark.usefixtures("either_database")
SESSION = scripted(
    "IO | GI",
    "'; DROP TABLE 你好 \0😀",
    id="a",
    client="c\0",
    date=dt.date(2026, 3, 2),
    score=17.5,
    tags=("x",),
)
PREAMBLE = """
import json, sys, time
from dataclasses import replace
from data import native
from data.store.opening import open_store
from data.transcript import Note
sessions = open_store().sessions
"""
# They wait for each other, and dawdle inside each change, so that their writes do collide.
WRITER = """
key, _ = sessions.add(native.from_record(json.loads(sys.argv[1])), "a")
open_store().clinic.record(sys.argv[2], "ready", [None])
while (open_store().clinic.trail().action == "ready").sum() < 3:
    time.sleep(0.01)
for _ in range(30):
    sessions.change(key, lambda s: time.sleep(0.005) or replace(s, notes=(*s.notes, Note("note", sys.argv[2]))), "a", "noted")
"""
MIGRATION = """
import sqlalchemy as sa
from alembic import op
revision, down_revision = "9999", "{head}"
def upgrade():
    with op.batch_alter_table("sessions", recreate="always" if op.get_bind().dialect.name == "sqlite" else "auto") as table:
        table.add_column(sa.Column("extra", sa.Text))
    {then}
"""


def stored(store):
    return [session for _, session in store.sessions.read(list(store.sessions.listing().key))]


def with_next_migration(folder, then=""):
    with open_store().database.reading() as connection:
        head = version_of(connection)
    shutil.copytree(MIGRATIONS, folder)
    (folder / "versions" / "9999_next.py").write_text(MIGRATION.format(head=head, then=then))
    return folder


def start(script, *arguments):
    return subprocess.Popen(
        [sys.executable, "-c", PREAMBLE + script, *arguments], cwd=ROOT, stdout=subprocess.PIPE
    )


def test_a_session_comes_back_whole_in_another_process():
    open_store().sessions.add(SESSION, "a")
    line, _ = start(
        "[(_, s)] = sessions.read(list(sessions.listing().key)); print(json.dumps(native.to_record(s)))"
    ).communicate()
    assert native.from_record(json.loads(line)) == SESSION


def test_the_migrations_make_the_schema():
    with open_store().database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_the_same_transcript_is_recognised_unless_its_details_differ():
    sessions, bare = open_store().sessions, scripted("IO | GI", client="a")
    key, _ = sessions.add(bare, "a")
    assert sessions.add(replace(bare, client=None, title="again"), "a") == (key, False)
    assert sessions.add(replace(bare, client="b"), "a")[1]
    with pytest.raises(InputError, match="different session"):
        sessions.add(scripted("RS | CO | IO", id=sessions.id_of(key)), "a")


def test_the_same_words_on_another_day_are_another_session():
    sessions = open_store().sessions
    days = [dt.date(2026, 3, day) for day in (2, 9, 2)]
    assert [sessions.add(scripted("IO | GI", date=day), "a")[1] for day in days] == [
        True,
        True,
        False,
    ]


def test_a_search_takes_its_signs_literally():
    sessions = open_store().sessions
    key, _ = sessions.add(scripted("IO | GI", "100% a_b"), "a")
    sessions.add(scripted("IO | GI", "1000 acb"), "a")
    assert sessions.containing("100%") == sessions.containing("a_b") == {key}


def test_retention_spares_its_last_day_and_the_bundled_sessions():
    sessions, day = open_store().sessions, dt.date(2026, 3, 2)
    old, _ = sessions.add(scripted("IO | GI", "a", date=day - dt.timedelta(1)), "a")
    sessions.add(scripted("IO | GI", "b", date=day), "a")
    sessions.add(scripted("IO | GI", "c", date=dt.date(2020, 1, 1)), "a", is_bundled=True)
    assert sessions.older_than(day) == [old]


def test_several_processes_share_a_database_and_lose_no_write():
    watcher = open_store()
    assert stored(watcher) == []
    writers = [start(WRITER, json.dumps(native.to_record(SESSION)), name) for name in "abc"]
    assert [writer.communicate() and writer.returncode for writer in writers] == [0] * 3
    [session] = stored(watcher)
    assert sorted(note.text for note in session.notes) == sorted("abc" * 30)


def test_a_newer_database_is_refused_untouched(tmp_path):
    store = open_store()
    store.sessions.add(SESSION, "a")
    upgrade(store.database, with_next_migration(tmp_path / "next"))
    with pytest.raises(StoreError, match="newer"):
        Store(configured_url())
    assert stored(store) == [SESSION]


def test_a_migration_is_copied_first_and_undone_if_it_fails(tmp_path, home):
    store = open_store()
    store.sessions.add(SESSION, "a")
    with pytest.raises(ZeroDivisionError):
        upgrade(store.database, with_next_migration(tmp_path / "next", then="1 / 0"))
    assert "extra" not in [
        column["name"] for column in sa.inspect(store.database.engine).get_columns("sessions")
    ]
    [copy] = (home / "backups").iterdir()
    assert stored(Store(file_url(copy))) == stored(store) == [SESSION]


def test_a_backup_restores_everything_into_either_database(tmp_path, home):
    laptop, target = Store(file_url(tmp_path / "laptop.db")), open_store()
    laptop.sessions.add(SESSION, "a")
    laptop.clinic.set_person("a@example.org", Person("a@example.org", "counselor", ("a",)), "a")
    target.sessions.add(other := scripted("RS | CO", id="b"), "b")
    assert len(stored(target)) == 1
    with pytest.raises(StoreError, match="not empty"):
        restore(tmp_path / "laptop.db", target.database, replace=False)
    restore(tmp_path / "laptop.db", target.database, replace=True)

    copy_to_file(target.database, tmp_path / "backup.db")
    for copy in (target, Store(file_url(tmp_path / "backup.db"))):
        assert stored(copy) == [SESSION]
        assert copy.clinic.people() == laptop.clinic.people()
        assert sorted(copy.clinic.trail().actor) == ["a", "a", "b"]
        assert copy.clinic.setting("pseudonym_key") == laptop.clinic.setting("pseudonym_key")
    [replaced] = (home / "backups").iterdir()
    assert stored(Store(file_url(replaced))) == [other]


def test_a_restore_takes_back_neither_the_trail_nor_anyones_access(tmp_path):
    store = open_store()
    for name in "ab":
        store.clinic.set_person(name, Person(name, "supervisor", ("x", "y")), "admin")
    store.clinic.set_setting(RETENTION, "30", "admin")
    copy_to_file(store.database, tmp_path / "backup.db")
    store.clinic.set_person("a", None, "admin")
    store.clinic.set_person("b", demoted := Person("b", "counselor", ("x",)), "admin")
    store.clinic.set_setting(RETENTION, None, "admin")
    trail = store.clinic.trail()
    restore(tmp_path / "backup.db", store.database, replace=True)
    assert (store.clinic.people(), store.clinic.setting(RETENTION)) == ({"b": demoted}, None)
    assert store.clinic.trail().equals(trail)


def test_one_damaged_row_is_skipped_and_named(command, tmp_path, workspace):
    keys = [workspace.add(scripted("IO | GI", name, id=name))[0] for name in ("a", "broken", "c")]
    copy_to_file(workspace.store.database, older := tmp_path / "older.db")
    for database in (workspace.store.database, Store(file_url(older)).database):
        with database.writing() as connection:
            for table, damage in (
                (schema.transcripts, {"document": '{"turns": [{"ro'}),
                (schema.sessions, {"track": b"x", "revision": 99}),
            ):
                connection.execute(table.update().where(table.c.key == keys[1]), damage)
            next_revision(connection)
    code, out, message = command("export")
    assert (code, [json.loads(line)["id"] for line in out.splitlines()], '"broken"' in message) == (
        2,
        ["a", "c"],
        True,
    )
    code, _, message = command("backup", tmp_path / "backup.db")
    assert (code, '"broken"' in message) == (2, True)
    assert [session.id for session in stored(Store(file_url(tmp_path / "backup.db")))] == ["a", "c"]
    assert command("delete", "broken")[0] == command("export")[0] == 0
    code, out, message = command("restore", older, "--replace")
    assert (code, out, '"broken"' in message) == (2, "Restored 2 sessions.\n", True)


def test_a_damaged_backup_changes_nothing(tmp_path):
    store = open_store()
    store.sessions.add(SESSION, "a")
    copy_to_file(store.database, backup := tmp_path / "backup.db")
    backup.write_bytes(backup.read_bytes()[:9000])
    with pytest.raises(StoreError, match="damaged"):
        restore(backup, store.database, replace=True)
    assert stored(store) == [SESSION]
