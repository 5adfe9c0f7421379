import pytest

from benchmarks.dashboard import chromium, dashboard, settle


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


def visit(page, title):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title, exact=True).click()
    settle(page)


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).locator("visible=true").first.click()
    settle(page)


def upload(page, server, *files):
    page.goto(server.url)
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
