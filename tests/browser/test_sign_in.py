"""The whole flow, against an identity provider on loopback."""

import time

import pytest
from playwright.sync_api import expect

from benchmarks.dashboard import dashboard, free_port, settle
from data.store.opening import open_store
from tests.browser.conftest import download, press, visit
from tests.support.clinic import fill_clinic
from tests.support.provider import Provider


@pytest.fixture
def provider():
    with Provider() as running:
        yield running
        running.shutdown()


def test_sign_in_roles_removal_and_expiry(page, home, provider):
    keys, port = fill_clinic(), free_port()
    (home / "secrets.toml").write_text(provider.secrets_toml(f"http://localhost:{port}"))
    main = page.get_by_test_id("stMain")

    def sign_in(who):
        page.context.clear_cookies()
        page.goto(server.url)
        page.get_by_role("button", name="Sign in").click()
        page.locator("input[name=email]").fill(f"{who}@example.org")
        page.get_by_role("button", name="Continue").click()
        settle(page)

    def deep_link(whose):
        page.goto(f"{server.url}/session?s={keys[whose]}")
        main.locator(".reader, [data-testid=stAlert]").first.wait_for()
        return main

    with dashboard(home, port) as server:
        # The very first request to a fresh server is a deep link.
        expect(deep_link("own")).to_contain_text("Sign in to go on.")
        sign_in("stranger")
        expect(main).to_contain_text("not on the list")

        sign_in("researcher")
        expect(main).to_contain_text("not the words behind them")
        assert "ownmarker" not in page.content()
        visit(page, "Corpus and export")
        assert b"marker" not in download(page, "Every act (CSV)")
        expect(deep_link("own")).to_contain_text("Your role does not allow this")

        sign_in("counselor")
        expect(deep_link("other")).to_contain_text("not one that you can open")
        expect(deep_link("own")).to_contain_text("ownmarker said")
        press(page, "Export")
        assert b"ownmarker said" in download(page, "Download")
        # A dialog reruns without `main`, and must still notice.
        open_store().clinic.set_person("counselor@example.org", None, "test")
        press(page, "Download")
        expect(page.get_by_role("dialog")).to_contain_text("not on the list")

        provider.claims = {"iat": int(time.time()) - 13 * 3600}
        sign_in("supervisor")
        expect(main).to_contain_text("expired")
        assert "marker" not in server.log.read_text()
    trail = open_store().clinic.trail()
    assert set(trail.action[trail.actor == "counselor@example.org"]) == {"viewed", "exported"}
