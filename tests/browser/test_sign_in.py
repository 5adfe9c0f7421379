"""The whole flow, against an identity provider on loopback."""

import time
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect

from benchmarks.dashboard import free_port, settle
from components.navigation import MENU
from data.store.opening import open_store
from tests.browser.conftest import dashboard, download, errors_on, press, visit
from tests.support.clinic import VIEWERS, fill_clinic
from tests.support.provider import Provider
from tests.support.sounds import TWO_CHANNELS


@pytest.fixture
def provider():
    with Provider() as running:
        yield running
        running.shutdown()


@pytest.fixture
def port(home, provider):
    port = free_port()
    # As Notepad saves it.
    settings = provider.secrets_toml(f"http://localhost:{port}")
    (home / "secrets.toml").write_text(settings, encoding="utf-8-sig")
    return port


@pytest.fixture
def sign_in(page, port):
    def as_person(who):
        page.context.clear_cookies()
        page.goto(f"http://localhost:{port}")
        page.get_by_role("button", name="Sign in").click()
        page.locator("input[name=email]").fill(f"{who}@example.org")
        page.get_by_role("button", name="Continue").click()
        settle(page)

    return as_person


def test_each_role_has_its_menu_and_its_first_page(page, home, port, sign_in, tiny_model):
    """What every page sends to each role is checked in test_pages.py."""
    fill_clinic()
    pages = [entry for section in MENU.values() for entry in section]
    first = {"researcher": "heatmap", "administrator": "administration"}
    with dashboard(home, port) as server:
        for role, viewer in VIEWERS.items():
            sign_in(role)
            page.wait_for_url(f"**/{first.get(role, 'week')}")
            settle(page)
            menu = page.get_by_test_id("stSidebarNav").get_by_role("link").all_inner_texts()
            assert menu == [title for _, title, right in pages if not right or viewer.may(right)]
            assert errors_on(page) == [], role
            shown = page.get_by_test_id("stMain").text_content()
            assert role == "administrator" or "othermarker" not in shown, role
            page.goto(f"{server.url}/{'administration' if viewer.may('read') else 'week'}")
            expect(page.get_by_test_id("stMain")).to_contain_text("does not allow")
        assert "Uncaught" not in server.log.read_text()


def test_a_mistake_in_the_settings_keeps_the_server_from_starting(home, provider):
    settings = provider.secrets_toml("http://localhost:1").replace("[auth]", "[auht]")
    (home / "secrets.toml").write_text(settings)
    with pytest.raises(RuntimeError, match=r"has no .auth. table"), dashboard(home):
        pass


def test_sign_in_roles_removal_and_expiry(page, home, provider, port, sign_in):
    keys, main = fill_clinic(), page.get_by_test_id("stMain")

    for key in keys.values():
        open_store().sounds.keep(key, TWO_CHANNELS)

    def can_hear():
        return [x for x, key in keys.items() if page.request.get(f"{server.url}/sound/{key}").ok]

    def deep_link(whose):
        page.goto(f"{server.url}/session?s={keys[whose]}")
        main.locator(".reader, [data-testid=stAlert]").first.wait_for()
        return main

    with dashboard(home, port) as server:
        # The very first request to a fresh server is a deep link.
        expect(deep_link("own")).to_contain_text("Sign in to go on.")
        assert can_hear() == []
        sign_in("stranger")
        expect(main).to_contain_text("not on the list")

        provider.claims = {"exp": int(time.time()) + 1}
        sign_in("researcher")
        provider.claims = {}
        expect(main).to_contain_text("not the words behind them")
        assert "ownmarker" not in page.content()
        visit(page, "Corpus and export")
        assert b"marker" not in download(page, "Every act (CSV)")
        expect(deep_link("own")).to_contain_text("Your role does not allow this")

        sign_in("counselor")
        expect(deep_link("other")).to_contain_text("not one that you can open")
        page.goto(f"{server.url}/session?s={keys['own']}")
        expect(main).to_contain_text("What do you make of it?")
        expect(main).to_contain_text("ownmarker said")
        assert can_hear() == ["own"]
        with pytest.raises(HTTPError, match="404"):
            urlopen(f"{server.url}/sound/{keys['own']}")
        press(page, "Export")
        assert b"ownmarker said" in download(page, "Download")
        # A dialog reruns without `main`, and must still notice.
        open_store().clinic.set_person("counselor@example.org", None, "test")
        press(page, "Download")
        expect(page.get_by_role("dialog")).to_contain_text("not on the list")

        assert can_hear() == []

        provider.claims = {"sub": "someone who chose this address"}
        sign_in("researcher")
        expect(main).to_contain_text("Another account")

        provider.claims = {"iat": int(time.time()) - 13 * 3600}
        sign_in("supervisor")
        expect(main).to_contain_text("expired")
        assert "marker" not in server.log.read_text()
    trail = open_store().clinic.trail()
    assert set(trail.action[trail.actor == "counselor@example.org"]) == {
        "signed in for the first time",
        "viewed",
        "listened",
        "exported",
    }
