"""An empty model cache, a hub on loopback, and the hub's client as users have it."""

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import dashboard, errors_on, press, upload, visit
from tests.support.hub import Hub, serving


@pytest.fixture
def hub(tiny_model, monkeypatch, tmp_path):
    with serving(Hub()) as running:
        for name in ("COUNSELSCOPE_BASE_DIR", "HF_HUB_DISABLE_XET", "HF_HUB_CACHE"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("HF_ENDPOINT", running.url)
        yield running


def send(page, server, words):
    upload(page, server, ("a.txt", f"T: why\nC: {words}".encode()))
    page.get_by_role("button", name="Label and store").click()


def test_a_download_outlasts_a_refusal_a_change_of_page_and_a_restart(page, home, hub, tmp_path):
    main, bar = page.get_by_test_id("stMain"), page.get_by_role("progressbar")
    hub.status = 403
    with dashboard(home) as server:
        send(page, server, "no")
        expect(main).to_contain_text("refused access (HTTP 403)")
        hub.status = 200
        hub.flowing.clear()
        page.get_by_role("button", name="Try again").click()
        expect(main).to_contain_text("10 / 25 MB")
        visit(page, "Codebook")
        expect(bar).to_be_visible()
        assert "NoSessionContext" not in server.log.read_text()

    hub.flowing.set()
    with dashboard(home) as server:
        page.goto(server.url)
        page.get_by_role("link", name="Open the session").click()
        expect(page.locator(".reader .chip")).to_have_count(2)
        assert (errors_on(page), hub.starts[0] == 0 < hub.starts[-1]) == ([], True)

    [weights] = (tmp_path / "hub").glob("**/snapshots/*/model.safetensors")
    with weights.open("r+b") as file:
        file.seek(20_000)
        file.write(bytes(2**20))
    with dashboard(home) as server:
        send(page, server, "yes")
        expect(main).to_contain_text("damaged")
        press(page, "Download it again")
        expect(page.locator(".reader")).to_contain_text("yes")
        assert weights.read_bytes() == hub.files["model.safetensors"]
