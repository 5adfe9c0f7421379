"""Installed outside the checkout, `counselscope` does the same job."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from benchmarks.dashboard import ROOT, dashboard, free_port
from tests.browser.conftest import errors_on, store_upload, upload, visit
from tests.support.sessions import FORMATS
from tests.support.study import fill_study

PIP = [sys.executable, "-m", "pip", "-q", "--disable-pip-version-check"]


_BESIDE_THE_USERS_MODULES = """
import sys
path = list(sys.path)
import data
exec(sys.stdin.read())
import models
assert (data.OWN, models.OWN, sys.path) == (True, True, path)
assert labelled.text.tolist() == ["How was your week?", "Hard.", "I hardly slept."]
assert labelled.label.notna().all() and labelled.role.tolist() == ["counselor", "client", "client"]
assert set(stored.condition) == {"CBT", "Waitlist"} and stored.phq9.notna().all()
assert len(tables["sessions"]) == stored.id.nunique() == 40
try:
    counselscope.analyze(measure="mood")
except counselscope.Error as error:
    print(error)
"""


def installed(package, folder):
    """The folder of a new environment's programs."""
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    venv.create(folder, symlinks=os.name != "nt")
    subprocess.run(
        [*PIP, "--python", folder, "install", "--no-deps", "--no-compile", package], check=True
    )
    assert {path.name.split("-")[0] for path in Path(paths["purelib"]).iterdir()} == {
        "counselscope"
    }
    # The dependencies are borrowed from this environment. Its link to the checkout is not.
    Path(paths["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return Path(paths["scripts"])


@pytest.fixture(autouse=True)
def away_from_the_checkout(monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")
def test_installed_from_git_it_labels_with_the_shipped_model(tmp_path):
    programs = installed(f"git+{ROOT.as_uri()}", tmp_path / "venv")
    labelled = subprocess.run(
        [programs / "counselscope", "label", FORMATS / "verbatim_zh.docx"],
        cwd=tmp_path,
        capture_output=True,
        check=True,
    )
    assert all(
        s["label"] for turn in json.loads(labelled.stdout)["turns"] for s in turn["sentences"]
    )


def test_a_wheel_serves_the_manuals_notebook_and_the_dashboard(
    tmp_path, home, page, tiny_model, workspace
):
    subprocess.run([*PIP, "wheel", "--no-deps", "-w", tmp_path, ROOT], check=True)
    programs, port = installed(next(tmp_path.glob("*.whl")), tmp_path / "venv"), free_port()
    fill_study(workspace, clients=10)
    (tmp_path / "monday.txt").write_text("T: How was your week?\nC: Hard. I hardly slept.")
    for name in ("data", "models"):
        (tmp_path / f"{name}.py").write_text("OWN = True")
    manual = (ROOT / "docs" / "research.md").read_text(encoding="utf-8")
    notebook = subprocess.run(
        [programs / "python", "-c", _BESIDE_THE_USERS_MODULES],
        input=re.search(r"```python\n(.*?)```", manual, re.S)[1],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert notebook.returncode == 0, notebook.stderr
    assert re.search("mood.*phq9", notebook.stdout)

    serve = [programs / "counselscope", "serve", "--no-browser", "--port", str(port)]
    with dashboard(home, port, serve, tmp_path) as server:
        upload(page, server, ("a.txt", (FORMATS / "otter.txt").read_bytes()))
        store_upload(page)
        visit(page, "Behavior importance")
        assert errors_on(page) == []
