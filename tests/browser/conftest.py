from contextlib import suppress

import pytest
from playwright.sync_api import TimeoutError, expect

from benchmarks.dashboard import chromium, dashboard, settle

expect.set_options(timeout=30_000)
_WATCH_FOR_A_RUN = """() => {
  window.hasRun = false;
  const app = document.querySelector('[data-testid=stApp]');
  new MutationObserver(() => (window.hasRun = true)).observe(app, { attributeFilter: ['data-test-script-state'] });
}"""


@pytest.fixture(scope="session")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def server(home):
    with dashboard(home) as running:
        yield running
        assert "Uncaught" not in running.log.read_text()


@pytest.fixture
def page(browser):
    """It fails its test if it asks anything of another machine, and sends no such request."""
    outside = []
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.set_default_timeout(90_000)
    context.route(
        lambda url: (
            url.startswith("http")
            and not url.startswith(("http://localhost:", "http://127.0.0.1:"))
        ),
        lambda route: (outside.append(route.request.url), route.abort()),
    )
    yield context.new_page()
    context.close()
    assert outside == []


def click(target):
    """On a busy machine the script can start late. Some clicks start none."""
    target.wait_for()
    target.page.evaluate(_WATCH_FOR_A_RUN)
    target.click()
    with suppress(TimeoutError):
        target.page.wait_for_function("() => window.hasRun", timeout=3000)
    settle(target.page)


def visit(page, title):
    click(page.get_by_test_id("stSidebarNav").get_by_role("link", name=title, exact=True))


def press(page, name, role="button"):
    click(page.get_by_role(role, name=name, exact=True).locator("visible=true").first)


def upload(page, server, *files):
    page.goto(f"{server.url}/add")
    page.locator("input[type=file]").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": content} for name, content in files]
    )
    page.get_by_role("button", name="Label and store").wait_for()
    settle(page)


def store_upload(page):
    page.get_by_role("button", name="Label and store").click()
    page.locator(".reader .sentence").first.wait_for()
    settle(page)


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name, exact=True).locator("visible=true").first.click()
    settle(page)
    return started.value.path().read_bytes()


def errors_on(page):
    return page.locator(
        "[data-testid=stAlertContentError], [data-testid=stException]"
    ).all_inner_texts()


def pick(page, label, option):
    page.get_by_role("combobox", name=label).locator("visible=true").first.click()
    click(page.get_by_role("option", name=option).first)
    page.keyboard.press("Escape")


def choose(page, place, label):
    page.locator(".sentence > .chip").nth(place).click()
    page.locator(".menu").get_by_role("button", name=label).click()
    page.locator(".reader[data-saving='0']").wait_for()
    settle(page)


def go(page, url):
    page.goto(url)
    settle(page)
