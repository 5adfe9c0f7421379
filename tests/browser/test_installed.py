"""Installed outside the checkout, `counselscope` does the same job."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from benchmarks.dashboard import ROOT, dashboard, free_port
from tests.browser.conftest import errors_on, store_upload, upload, visit
from tests.support.sessions import FORMATS

PIP = [sys.executable, "-m", "pip", "-q", "--disable-pip-version-check"]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_from(source, tmp_path, home, page):
    if source == "wheel":
        subprocess.run([*PIP, "wheel", "--no-deps", "-w", tmp_path, ROOT], check=True)
    elif not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    paths = sysconfig.get_paths("venv", {"base": tmp_path / "venv", "platbase": tmp_path / "venv"})
    venv.create(tmp_path / "venv", symlinks=os.name != "nt")
    package = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    subprocess.run(
        [*PIP, "--python", tmp_path / "venv", "install", "--no-deps", package], check=True
    )
    assert {path.name.split("-")[0] for path in Path(paths["purelib"]).iterdir()} == {
        "counselscope"
    }
    # The dependencies are borrowed from this environment. Its link to the checkout is not.
    Path(paths["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    program, port = Path(paths["scripts"], "counselscope"), free_port()
    labelled = subprocess.run(
        [program, "label", FORMATS / "verbatim_zh.docx"],
        cwd=tmp_path,
        capture_output=True,
        check=True,
    )
    assert all(
        s["label"] for turn in json.loads(labelled.stdout)["turns"] for s in turn["sentences"]
    )
    with dashboard(
        home, port, [program, "serve", "--no-browser", "--port", str(port)], tmp_path
    ) as server:
        upload(page, server, ("a.txt", (FORMATS / "otter.txt").read_bytes()))
        store_upload(page)
        visit(page, "Behavior importance")
        assert errors_on(page) == []
