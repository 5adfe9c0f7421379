"""What holds on this machine and not on every user's."""

import ast
import os
import sqlite3
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
import sqlalchemy as sa
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import run
from cli.main import counselscope
from data.language import detect_language
from models import devices
from tests.support.sessions import FORMATS, RELEASED, ROOT, scripted

OURS = ("cli", "pages", "components", "workflows", "analytics", "models", "data")


def test_every_library_that_is_imported_is_declared():
    imported = set()
    for path in (ROOT / "app.py", *(x for folder in OURS for x in (ROOT / folder).rglob("*.py"))):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = (
                    [node.module]
                    if isinstance(node, ast.ImportFrom)
                    else [x.name for x in node.names]
                )
                imported |= {name.partition(".")[0] for name in names}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = (ROOT / "requirements.txt").read_text().splitlines()
    homes = packages_distributions()
    for listed in (project["dependencies"], pins):
        declared = {canonicalize_name(Requirement(line).name) for line in listed}
        outside = imported - {*sys.stdlib_module_names, *OURS, "app"}
        assert [x for x in outside if not declared & set(map(canonicalize_name, homes[x]))] == []


@pytest.mark.parametrize(
    ("version", "target", "macos", "cause"),
    [
        ((3, 10), "linux-x86_64", "", "3.11 to 3.14"),
        ((3, 15), "linux-x86_64", "", "3.11 to 3.14"),
        ((3, 12), "x86_64", "15.1", "Apple silicon"),
        ((3, 12), "arm64", "13.6", "macOS 14"),
        ((3, 12), "win32", "", "64-bit"),
        ((3, 14), "win-amd64", "", None),
        ((3, 11), "arm64", "14.0", None),
    ],
)
def test_a_python_that_torch_lacks_gets_one_sentence(version, target, macos, cause):
    reason = run.unsupported(version, target, macos)
    assert cause in reason if cause else reason is None


def test_sqlite_needs_no_recent_version_and_no_shared_memory(workspace, home):
    statements = []
    sa.event.listen(
        workspace.store.database.engine, "before_cursor_execute", lambda *x: statements.append(x[2])
    )
    key, _ = workspace.add(scripted("IO | GI"))
    workspace.change(key, lambda session: session, "changed")
    assert statements
    assert not [x for x in statements if "RETURNING" in x]
    assert sqlite3.connect(home / "counselscope.db").execute("PRAGMA journal_mode").fetchone() == (
        "delete",
    )


def test_a_backup_is_opened_by_its_path_which_may_be_a_share(command, monkeypatch):
    opened, connect = [], sqlite3.dbapi2.connect
    monkeypatch.setattr(
        "sqlite3.dbapi2.connect",
        lambda path, **options: opened.append(path) or connect(path, **options),
    )
    assert command("restore", RELEASED / "counselscope.db")[0] == 0
    assert str(RELEASED / "counselscope.db") in opened


def test_a_card_that_torch_lists_and_cannot_use_falls_back_to_the_cpu(monkeypatch):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.delenv("COUNSELSCOPE_DEVICE", raising=False)
    monkeypatch.setattr(devices, "_may_have_gpu", lambda: True)
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: False)
    monkeypatch.setattr("torch.ones", no_kernel)
    assert devices.best_device() == "cpu"


def test_threads_keep_to_a_containers_quota(monkeypatch):
    import torch
    from threadpoolctl import threadpool_info, threadpool_limits

    monkeypatch.setattr("joblib.externals.loky.backend.context._cpu_count_cgroup", lambda _: 1)
    before = torch.get_num_threads()
    with threadpool_limits(None):
        devices.limit_threads()
        assert {
            devices.usable_cores(),
            torch.get_num_threads(),
            *(x["num_threads"] for x in threadpool_info()),
        } == {1}
    torch.set_num_threads(before)


def test_every_command_with_results_can_write_them_to_a_file(command, tmp_path):
    without = {
        name for name, x in counselscope.commands.items() if "out" not in [p.name for p in x.params]
    }
    assert without == {
        "serve",
        "worker",
        "download",
        "delete",
        "purge",
        "backup",
        "restore",
        "sound",
    }
    source, out = FORMATS / "verbatim_zh.docx", tmp_path / "new" / "a.jsonl"
    assert command("convert", source, tmp_path / "missing", "--out", out)[:2] == (2, "")
    assert out.read_bytes() == (written := command("convert", source)[1].encode())
    assert (
        command("convert", tmp_path / "missing", "--out", out)[0]
        == command("convert", out, "--out", out)[0]
        == 2
    )
    assert out.read_bytes() == written


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a name is always Unicode")
def test_a_file_name_that_is_not_utf8(command, tmp_path, workspace, tiny_model):
    (folder := tmp_path / "files").mkdir()
    (folder / os.fsdecode(b"caf\xe9.txt")).write_text("T: why\nC: no")
    (folder / os.fsdecode(b"\xff.txt")).write_text("")
    code, _, message = command("import", folder)
    assert (code, "\ufffd.txt: It is empty" in message, list(workspace.listing().title)) == (
        2,
        True,
        ["caf\ufffd"],
    )


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("No puedo dormir. Desde cuando?", "other"),
        ("Que te pasa? No se.", "other"),
        ("Hoe gaat het? Ik ben moe.", "other"),
        ("Привет", "other"),
        ("こんにちは、今日はどうされましたか", "other"),
        ("Hello.", "en"),
        ("umm idk", "en"),
        ("Since when? Since May.", "en"),
        ("我最近 deadline 很多", "zh"),
    ],
)
def test_the_language_of_a_short_text(text, language):
    assert detect_language(text) == language
