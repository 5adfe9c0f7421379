import io
from xml.etree import ElementTree

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.conftest import dashboard, download, errors_on, go, pick, press, visit
from tests.support.chat_server import chat_server
from tests.support.study import fill_study
from workflows.practice.choosing import URL_VARIABLE


def test_a_practice_outlasts_a_failing_server_and_a_figure_prints_from_the_dark_theme(
    page, home, tiny_model, workspace, monkeypatch
):
    fill_study(workspace, clients=6)
    main = page.get_by_test_id("stMain")
    page.emulate_media(color_scheme="dark")
    with chat_server("Well, that is *maybe* so.") as model:
        monkeypatch.setenv(URL_VARIABLE, model.url)
        with dashboard(home) as server:
            go(page, f"{server.url}/practice")
            pick(page, "Scenario", "A reluctant client")
            press(page, "Start")
            model.status = 429
            page.get_by_label("Your reply").fill("You would rather be elsewhere.")
            press(page, "Send")
            expect(main).to_contain_text("Your reply is saved.")
            model.status = 200
            press(page, "Try again")
            for words in ("rather be elsewhere", "What it left", "Well, that is *maybe* so."):
                expect(main).to_contain_text(words)
            assert "elsewhere" not in server.log.read_text()

            visit(page, "Strategy → behavior")
            expect(main).to_contain_text("Sessions: 24 of 24")
            page.get_by_text("Method and downloads").first.click()
            picture = Image.open(io.BytesIO(download(page, "PNG")))
            drawing = " ".join(ElementTree.fromstring(download(page, "SVG")).itertext())
            assert errors_on(page) == []
    assert picture.info["dpi"] == pytest.approx((300, 300), abs=0.1)
    assert picture.convert("RGB").getpixel((2, 2)) == (255, 255, 255)
    for words in ("What did the client do", "Restatement", "Extending", "Sessions: 24"):
        assert words in drawing
