import pytest
from playwright.sync_api import expect

from benchmarks.dashboard import settle
from data.heard import MODEL_VARIABLE
from tests.browser.conftest import click, dashboard, errors_on, press, store_upload
from tests.support.sounds import TINY, TRUTH, written


def test_from_a_video_to_listening_and_mending_a_word(
    tiny_model, page, home, tmp_path, monkeypatch
):
    monkeypatch.setenv(MODEL_VARIABLE, TINY)
    with dashboard(home) as server:
        page.goto(f"{server.url}/add")
        page.locator("input[type=file]").set_input_files(written(tmp_path / "tuesday.mp4"))
        press(page, "Transcribe 1 recording")
        # It is still there for someone who has closed the tab.
        page.reload()
        page.get_by_role("button", name="Label and store").wait_for()
        settle(page)
        page.wait_for_function(
            "[...document.querySelectorAll('audio')].filter((x) => x.duration > 1).length === 2"
        )
        click(page.get_by_text("Keep the sound"))
        store_upload(page)

        page.locator(".words", has_text="letting everyone down").click()
        expect(page.locator(".heard")).to_contain_text("letting everyone down")
        sound = page.locator(".reader audio")
        assert sound.evaluate("x => x.currentTime") == pytest.approx(TRUTH[3].start + 1, abs=2.5)
        expect(page.locator(".heard")).to_contain_text("sister")
        part = page.request.get(sound.evaluate("x => x.src"), headers={"Range": "bytes=10-19"})
        assert (part.status, len(part.body()), part.headers["cache-control"]) == (
            206,
            10,
            "no-store",
        )

        page.locator(".sentence > .chip").first.click()
        click(page.locator(".menu .more"))
        press(page, "Words, speaker, split", "tab")
        page.get_by_label("What was said").fill("What <b>brought</b> you here?")
        press(page, "Save the words")
        expect(page.locator(".words").first).to_have_text("What <b>brought</b> you here?")
        press(page, "Time", "tab")
        expect(page.get_by_test_id("stMain")).to_contain_text("share of the time")
        assert errors_on(page) == []
        assert "letting" not in server.log.read_text()
    assert len([x for x in (home / "sounds").rglob("*") if x.is_file()]) == 1
