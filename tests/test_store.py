"""Each of these runs on SQLite and on PostgreSQL."""

import datetime as dt
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from data.errors import InputError, StoreError
from data.store import schema
from data.store.clinic import Person
from data.store.copying import copy_to_file
from data.store.database import configured_url, file_url
from data.store.opening import Store, open_store
from data.store.restoring import restore
from data.store.upgrade import MIGRATIONS, upgrade, version_of
from data.transcript import Note
from tests.support.sessions import scripted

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


def test_a_session_comes_back_whole_in_another_process():
    open_store().sessions.add(SESSION, "a")
    assert stored(Store(configured_url())) == [SESSION]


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


def test_several_processes_share_a_database_and_lose_no_write():
    def work(number):
        sessions = Store(configured_url()).sessions
        key, _ = sessions.add(SESSION, "a")
        for _ in range(5):
            sessions.change(
                key, lambda s: replace(s, notes=(*s.notes, Note("note", str(number)))), "a", "noted"
            )

    watcher = open_store()
    assert stored(watcher) == []
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert [len(session.notes) for session in stored(watcher)] == [20]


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


def test_a_backup_restores_everything_into_either_database(tmp_path):
    laptop, target = Store(file_url(tmp_path / "laptop.db")), open_store()
    laptop.sessions.add(SESSION, "a")
    laptop.clinic.set_person("a@example.org", Person("a@example.org", "counselor", ("a",)), "a")
    target.sessions.add(other := scripted("RS | CO"), "b")
    assert len(stored(target)) == 1
    with pytest.raises(StoreError, match="not empty"):
        restore(tmp_path / "laptop.db", target.database, replace=False)
    restore(tmp_path / "laptop.db", target.database, replace=True)

    copy_to_file(target.database, tmp_path / "backup.db")
    for copy in (target, Store(file_url(tmp_path / "backup.db"))):
        assert stored(copy) == [SESSION] != [other]
        assert copy.clinic.people() == laptop.clinic.people()
        assert copy.clinic.trail().equals(laptop.clinic.trail())
        assert copy.clinic.setting("pseudonym_key") == laptop.clinic.setting("pseudonym_key")


def test_a_damaged_backup_changes_nothing(tmp_path):
    store = open_store()
    store.sessions.add(SESSION, "a")
    copy_to_file(store.database, backup := tmp_path / "backup.db")
    backup.write_bytes(backup.read_bytes()[:9000])
    with pytest.raises(StoreError, match="damaged"):
        restore(backup, store.database, replace=True)
    assert stored(store) == [SESSION]
