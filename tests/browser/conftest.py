import re
import sys
from contextlib import suppress

import pytest
from playwright.sync_api import TimeoutError, expect

from benchmarks import dashboard as real
from benchmarks.dashboard import chromium, free_port, settle

expect.set_options(timeout=30_000)
_WATCH_FOR_A_RUN = """() => {
  window.hasRun = false;
  const app = document.querySelector('[data-testid=stApp]');
  new MutationObserver(() => (window.hasRun = true)).observe(app, { attributeFilter: ['data-test-script-state'] });
}"""


_WITHOUT_WARMING = """
from components import warming
warming.warm_the_server = warming.warm_the_browser = lambda: None
from cli.main import main
main()
"""


def dashboard(home, port=None):
    """It loads nothing ahead of need, which would take longer than most tests do."""
    port = port or free_port()
    serve = ["serve", "--no-browser", "--port", str(port)]
    return real.dashboard(home, port, [sys.executable, "-c", _WITHOUT_WARMING, *serve])


@pytest.fixture(scope="session")
def browser():
    only_here = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
    # No page lives long enough to repay the optimising of its scripts.
    with chromium(
        only_here, "--no-proxy-server", "--js-flags=--max-lazy --no-opt --no-maglev"
    ) as running:
        yield running


@pytest.fixture
def server(home):
    with dashboard(home) as running:
        yield running
        assert "Uncaught" not in running.log.read_text()


@pytest.fixture
def page(browser):
    """It fails its test if it asks anything of another machine, and sends no such request."""
    asked = []
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.set_default_timeout(90_000)
    context.on("request", lambda request: asked.append(request.url))
    yield context.new_page()
    context.close()
    assert [url for url in asked if re.match(r"http(?!://localhost:|://127\.0\.0\.1:)", url)] == []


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
