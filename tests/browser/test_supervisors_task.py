"""Preparing a supervision meeting, from the transcript to the report."""

import io
import re

import pypdf
from playwright.sync_api import expect

from benchmarks.dashboard import settle
from tests.browser.conftest import choose, click, download, errors_on, press, visit
from tests.support.sessions import sentence_at
from workflows import meeting


def test_prepare_a_meeting(page, server, workspace):
    page.goto(server.url)
    press(page, "Open the English sample")
    page.locator(".sentence").first.wait_for()
    [key] = workspace.listing().key
    meeting.decide(workspace, key, workspace.session(key), "pinned", (40, 43), "concern", "rupture")
    press(page, "Acknowledge")
    assert "acknowledged" in [s.flag for _, s in workspace.session(key).sentences()]

    press(page, "Show")
    expect(page.locator(".sentence.focus").first).to_be_in_viewport()
    press(page, "How else it can go")
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("examples, not rules|No passage"))
    page.keyboard.press("Escape")

    page.get_by_placeholder("Find words").click()
    page.keyboard.type("sleep")
    expect(page.locator(".reader .sentence:visible").first).to_contain_text("sleep")
    page.get_by_placeholder("Find words").clear()

    place = next(
        n
        for n, (turn, _) in enumerate(workspace.session(key).sentences())
        if n > 90 and turn.role == "counselor"
    )
    page.locator(".sentence > .chip").nth(place).scroll_into_view_if_needed()
    scrolled = page.locator(".turns").evaluate("list => list.scrollTop")
    choose(page, place, "Self-disclosure")
    assert sentence_at(workspace.session(key), place).review.label == "self_disclosure"
    assert page.locator(".turns").evaluate("list => list.scrollTop") == scrolled > 0
    press(page, "Undo")
    assert sentence_at(workspace.session(key), place).review is None

    page.get_by_role("button", name="Next least sure").click()
    page.locator(".menu .more").click()
    expect(page.get_by_role("dialog")).to_contain_text("This sentence")
    page.get_by_role("dialog").get_by_text("What I would say instead").click()
    page.get_by_role("dialog").get_by_role("textbox").fill("Slow down <here>.")
    press(page, "Save the note")
    expect(page.locator(".reader .note")).to_contain_text("Slow down <here>.")

    press(page, "Notes and goals", "tab")
    press(page, "Remove")
    assert not workspace.session(key).notes
    press(page, "Bring back the removed note")

    press(page, "Report")
    click(page.get_by_text("Include the labelled transcript"))
    report = download(page, "Download the report").decode()
    assert all(
        part in report for part in ("Agenda", "Slow down &lt;here&gt;.", "acknowledged", "Invented")
    )
    page.keyboard.press("Escape")

    visit(page, "Coding")
    assert set(page.locator(".sentence > .chip").all_inner_texts()) == {"Choose a label"}
    choose(page, 0, "Confrontation")
    press(page, "Agreement (shows everyone's labels)", "tab")
    click(page.get_by_role("button", name="Confrontation ("))
    assert sentence_at(workspace.session(key), 0).label == "confrontation"
    assert errors_on(page) == []


def test_in_chinese_down_to_the_printed_report(page, server):
    page.goto(server.url)
    click(page.get_by_test_id("stSidebar").get_by_text("中文"))
    press(page, "打开中文示例")
    expect(page.get_by_role("tab", name="议程")).to_be_visible()
    settle(page)
    page.reload()
    expect(page.locator(".reader .chip", has_text="提供信息").first).to_be_visible()
    press(page, "报告")
    page.set_content(download(page, "下载报告").decode())
    assert "督导报告" in pypdf.PdfReader(io.BytesIO(page.pdf())).pages[0].extract_text()
