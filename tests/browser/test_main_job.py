import http.client
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from benchmarks.dashboard import COMMAND, ROOT, dashboard, free_port
from components.navigation import MENU
from data.readers.draft import Options
from data.readers.files import read_file
from tests.browser.conftest import click, download, errors_on, press, store_upload, upload, visit
from tests.support.sessions import FORMATS, as_plain_text
from workflows.bundled import bundled_sessions


def test_upload_label_and_visit_every_page(page, server, workspace):
    sample = bundled_sessions("samples")[0]
    upload(page, server, ("first.txt", as_plain_text(sample).encode()))
    assert workspace.listing().empty
    store_upload(page)
    expect(page.locator(".reader .sentence .chip")).to_have_count(len(list(sample.sentences())))
    page.reload()
    expect(page.get_by_text("The model runs on:")).to_be_visible()
    for _, title, _ in (entry for pages in MENU.values() for entry in pages):
        visit(page, title)
        assert errors_on(page) == [], title
        if title in (
            "Strategy → behavior",
            "Stage trajectories",
            "Behavior importance",
            "Score drift",
        ):
            expect(page.locator(".js-plotly-plot").first).to_be_visible()

    visit(page, "Strategy → behavior")
    click(page.get_by_text("Method and downloads").first)
    assert download(page, "CSV").startswith(b"\xef\xbb\xbfstrategy,behavior,count")
    assert download(page, "PNG").startswith(b"\x89PNG")
    assert download(page, "SVG").startswith(b"<svg")
    # Restatement is the first row, and confirming the second column.
    cell = page.locator(".st-key-transitions_forward .scatterlayer .point").nth(1)
    cell.hover(force=True)
    page.locator(".hovertext").wait_for()
    cell.click(force=True)
    expect(page.get_by_role("heading", name="Restatement → Confirming")).to_be_visible()
    page.get_by_role("link", name="Open in the transcript").first.click()
    expect(page.locator(".sentence.focus", has_text="Restatement").first).to_be_in_viewport(
        timeout=30_000
    )
    assert sample.turns[4].text[:20] not in server.log.read_text()


def test_markup_stays_text_and_guessed_roles_can_be_swapped(tiny_model, page, server, workspace):
    image = "![x](http://localhost:9/x.png) <img src=//localhost:9/y onerror=alert(1)> **b**"
    lines = [("<b>Ana</b>", f"How do you feel? {image}"), ("_Bo_", f"I want to die. {image}")] * 3
    upload(
        page,
        server,
        ("![a](b) :red[c].csv", "\n".join(["speaker,text", *map(",".join, lines)]).encode()),
    )
    expect(page.get_by_text("was guessed")).to_be_visible()
    press(page, "Swap the roles")
    store_upload(page)
    assert workspace.session(workspace.listing().key[0]).turns[0].role == "client"
    expect(page.locator(".reader .turn").first).to_contain_text("<b>Ana</b>")
    for title in ("Current session", "Sessions", "Strategy → behavior"):
        visit(page, title)
        expect(page.get_by_test_id("stMain")).to_contain_text("![a](b)")
        assert page.get_by_test_id("stMain").locator("img, a[href*='localhost:9']").count() == 0


def test_speakers_can_be_assigned_and_a_bulk_import_outlives_its_tab(
    tiny_model, page, server, workspace
):
    upload(
        page,
        server,
        ("notes.txt", b"What brings you here?\nI cannot sleep.\nSince when?\nSince May."),
    )
    page.get_by_text("Take turns, counselor first").click()
    store_upload(page)
    upload(
        page,
        server,
        ("empty.txt", b"\n"),
        *((f"{s.id}.txt", as_plain_text(s).encode()) for s in bundled_sessions("demo")[:6]),
    )
    assert "empty" in errors_on(page)[0]
    page.get_by_role("button", name="Label and store 6 sessions").click()
    page.get_by_text("Already stored:").wait_for()
    page.close()
    for _ in range(1200):
        if len(workspace.listing()) == 7:
            break
        time.sleep(0.1)
    assert len(workspace.listing()) == 7


def test_streamlit_run_is_as_closed_as_the_command(home):
    port = free_port()
    run = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        "app.py",
        "--server.headless=true",
        f"--server.port={port}",
    ]

    def get(path, host="localhost"):
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        connection.request("GET", path, headers={"Host": host})
        return connection.getresponse()

    with dashboard(home, port, run) as server:
        assert "default-src 'self'" in get("/").headers["Content-Security-Policy"]
        assert [
            get("/", "rebound.example").status,
            get("/_stcore/metrics").status,
            get("/media/a.csv").status,
        ] == [403] * 3
        assert f"127.0.0.1:{port}" in server.log.read_text()


def test_without_sign_in_it_refuses_to_listen_beyond_loopback():
    done = subprocess.run(
        [*COMMAND, "serve", "--address", "0.0.0.0"],
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=90,
    )
    assert (done.returncode, "set up sign-in" in done.stderr) == (2, True)


@pytest.mark.parametrize("name", ["typed_cp1252.txt", "typed_zh_utf16.txt"])
def test_a_printed_transcript_reads_like_its_source(page, name):
    [source] = read_file(name, (FORMATS / name).read_bytes(), Options())
    page.set_content("".join(f"<p><b>{u.speaker}:</b> {u.text}</p>" for u in source.utterances * 4))
    [printed] = read_file(
        "a.pdf",
        page.pdf(
            format="A6",
            display_header_footer=True,
            header_template="<i></i>",
            footer_template="<i class=pageNumber style=font-size:9px></i>",
            margin={"bottom": "2cm"},
        ),
        Options(),
    )
    assert [(u.speaker, "".join(u.text.split())) for u in printed.utterances] == [
        (u.speaker, "".join(u.text.split())) for u in source.utterances * 4
    ]
    page.set_content("<canvas style='background:grey'></canvas>")
    assert "scan" in str(next(read_file("a.pdf", page.pdf(), Options())))
