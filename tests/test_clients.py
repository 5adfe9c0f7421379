"""One person's data never lands on another's record."""

import unicodedata

import pytest

from analytics import drift
from data.store.opening import open_store
from tests.support.sessions import scripted
from workflows import bundled, correcting
from workflows.access import Viewer
from workflows.deidentifying import deidentified
from workflows.selection import Selection
from workflows.supervision import Supervision
from workflows.workspace import Workspace


@pytest.fixture
def import_table(command, tmp_path, tiny_model):
    def run(sessions, *options):
        rows = ["Counselor,Client,Session,Date,Score,Speaker,Text"]
        for counselor, client, number, score, words in sessions:
            rows += [
                f"{counselor},{client},{number},2026-03-0{number},{score},{who},{words}"
                for who in "TC"
            ]
        (file := tmp_path / "table.csv").write_text("\n".join(rows))
        return command("import", file, *options)

    return run


def test_an_id_from_a_table_is_its_clients_own(
    import_table, workspace, command, tmp_path, monkeypatch
):
    tables = [
        [("mv", "A", 1, 5, "first")],
        [("mv", "B", 1, 5, "second")],
        [("jo", "A", 1, 5, "third")],
    ]
    assert ["imported" in import_table(table)[1] for table in tables] == [True] * 3
    assert ["already stored" in import_table(table)[1] for table in tables] == [True] * 3
    assert "different session" in import_table([("mv", "b", 1, 5, "other words")])[2]
    assert (list(workspace.listing().local_id), workspace.listing().id.is_unique) == (
        ["1"] * 3,
        True,
    )
    command("export", "--out", file := tmp_path / "all.jsonl")
    assert command("import", file)[1].count("already stored") == 3
    monkeypatch.setenv("COUNSELSCOPE_DATABASE_URL", f"sqlite:///{tmp_path / 'second.db'}")
    command("import", file)
    assert command("export")[1] == file.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "people"), [((), ["C1 (mv)", "C1 (jo)"]), (("--shared-clients",), ["C1"])]
)
def test_a_client_code_is_its_counselors_own_unless_said_otherwise(
    import_table, workspace, options, people
):
    import_table(
        [
            ("mv", "C1", 1, 18, "a"),
            ("mv", "c1", 2, 17, "b"),
            ("jo", "C1", 1, 6, "c"),
            ("jo", "C1", 2, 7, "d"),
        ],
        *options,
    )
    listing = workspace.listing()
    assert (len(listing), list(listing.person.unique())) == (4, people)
    assert sorted(drift.client_trends(Selection().caseload(listing)).client) == sorted(people)
    assert len(Supervision(workspace, listing.key[0]).same_client) == 4 // len(people)
    researcher = Workspace(open_store(), Viewer("r", "researcher"))
    assert Selection().caseload(researcher.listing()).client_count == len(people)


def test_deleting_a_client_finds_every_spelling_and_nobody_else(workspace, command):
    spellings = [
        "Zoë 1",
        "ZOË 1",
        " zoë  1",
        "Zoë1",
        unicodedata.normalize("NFD", "Zoë 1"),
        "Ｚoë １",
    ]
    sessions = [
        scripted("IO | GI", str(n), client=name, counselor="mv") for n, name in enumerate(spellings)
    ]
    hidden = deidentified(workspace, scripted("RS | CO", client="zoË 1", counselor="MV"), {})
    first_release = scripted(
        "RS | GI", client=workspace.pseudonym("client", "Zoë 1"), counselor="mv"
    )
    others = [
        scripted("IO | GI", "a", client="Zoë 1", counselor="jo"),
        scripted("IO | GI", "b", client="Zoë 11", counselor="mv"),
    ]
    for session in (*sessions, hidden, first_release, *others):
        workspace.add(session)
    code, _, message = command("delete", "--client", "zoë 1")
    assert (code, "--counselor" in message, len(workspace.listing())) == (2, True, 10)
    assert command("delete", "--client", "zoë 1", "--counselor", "mv")[1] == "Deleted 8 sessions.\n"
    assert list(workspace.listing().fingerprint) == [x.fingerprint() for x in others]


def test_a_terminal_is_asked_before_a_deletion(workspace, command, monkeypatch):
    workspace.add(scripted("IO | GI", id="a"))
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    asked = []
    monkeypatch.setattr("click.termui.visible_prompt_func", lambda text: asked.append(text) or "n")
    code, _, message = command("delete", "a")
    assert (code, len(workspace.listing())) == (1, 1)
    assert "Delete 1 session, for good?" in message + asked[0]
    assert command("delete", "a", "--yes")[1] == "Deleted 1 session.\n"


@pytest.mark.parametrize("was_shared", [False, True])
def test_notes_on_a_sample_stay_with_their_author(workspace, was_shared):
    first, second = (Workspace(open_store(), Viewer(name, "counselor", (name,))) for name in "ab")
    key = bundled.open_sample(workspace if was_shared else first, "en")
    correcting.add_note(first, key, first.session(key), "note", "About my own client")
    assert not any(session.notes for _, session in second.read(list(second.listing().key)))
    assert second.session(bundled.open_sample(second, "en")).notes == ()
    bundled.remove_bundled(second)
    assert [x.text for x in first.session(bundled.open_sample(first, "en")).notes] == [
        "About my own client"
    ]
    assert (
        len(first.listing())
        == len(Workspace(open_store(), Viewer("r", "researcher")).listing())
        == 1
    )
