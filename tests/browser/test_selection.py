"""The figures are about the people who were chosen, however the viewer moves."""

import datetime as dt

import pytest
from playwright.sync_api import expect

from benchmarks.dashboard import settle
from tests.browser.conftest import click, download, go, pick, press, visit
from tests.support.clinic import SCRIPT
from tests.support.sessions import scripted


@pytest.fixture(autouse=True)
def caseload(workspace, tiny_model):
    for number in range(9):
        who, day = "abc"[number % 3], dt.date(2026, 1 + number, 1)
        details = {"counselor": f"dr-{who}", "client": f"k{number}", "date": day, "score": number}
        workspace.add(scripted(SCRIPT, "It’s\nso", **details))


def back(page):
    page.go_back()
    settle(page)


def test_a_filter_is_never_widened(page, server, workspace):
    spelled_out = page.locator(".st-key-selection")
    go(page, f"{server.url}/heatmap")
    pick(page, "Client", "k0")
    page.reload()
    settle(page)
    visit(page, "Codebook")
    visit(page, "Corpus and export")
    expect(spelled_out).to_contain_text("Sessions: 1 of 9. Clients: 1. Client: k0")
    exported = download(page, "Every act (CSV)")
    assert (b"k0" in exported, b"k1" in exported) == (True, False)

    press(page, "More filters")
    page.get_by_test_id("stDateInput").first.get_by_role("spinbutton").first.click()
    page.keyboard.type("20260601")
    page.keyboard.press("Enter")
    expect(spelled_out).to_contain_text("Sessions: 0 of 9. Clients: 0. From: 2026-06-01 · Client")
    click(page.get_by_role("heading", name="Corpus and export"))
    press(page, "Clear the filters")
    press(page, "More filters")
    click(page.get_by_role("heading", name="Corpus and export"))
    expect(spelled_out).to_contain_text("Sessions: 9 of 9. Clients: 9. No filter is set.")

    go(page, f"{server.url}/heatmap?counselor=nobody")
    expect(spelled_out).to_contain_text("Sessions: 0 of 9.")
    expect(page.get_by_test_id("stMain")).to_contain_text("names something that is not here")


def test_choices_outlast_back_and_a_change_of_language(page, server):
    main = page.get_by_test_id("stMain")
    go(page, f"{server.url}/patterns")
    pick(page, "Which counselor", "dr-b")
    visit(page, "Codebook")
    back(page)
    expect(page.get_by_role("combobox", name="Which counselor")).to_have_value("dr-b")

    go(page, f"{server.url}/search")
    page.get_by_role("textbox", name="Words").fill("it's so 3")
    page.keyboard.press("Enter")
    click(page.get_by_role("link", name="Open in the transcript").first)
    back(page)
    expect(page.get_by_role("link", name="Open in the transcript")).to_have_count(9)

    visit(page, "Strategy → behavior")
    pick(page, "Direction", "Intention → reaction")
    # Far from the middle of the first cell, which is wide.
    box = page.locator(".st-key-transitions_grouped .nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 9, box["y"] + 9, steps=3)
    page.locator(".hovertext").wait_for()
    page.mouse.click(box["x"] + 9, box["y"] + 9)
    chosen = main.get_by_role("heading", name="Supporting → Positive")
    expect(chosen).to_be_visible()
    visit(page, "Codebook")
    back(page)
    expect(chosen).to_be_visible()

    visit(page, "Compare groups")
    pick(page, "Group B", "dr-c")
    click(page.get_by_test_id("stSidebar").get_by_text("中文"))
    expect(page.locator(".st-key-group_b_counselors")).to_contain_text("dr-c")


def test_one_point_is_drawn_and_a_phone_needs_no_sideways_scrolling(page, server, workspace):
    go(page, f"{server.url}/drift?session={workspace.listing().key[0]}")
    expect(page.locator(".scatterlayer .point").first).to_be_visible()
    page.set_viewport_size({"width": 390, "height": 800})
    for name in ("week", "session", "sessions", "heatmap", "compare", "patterns"):
        go(page, f"{server.url}/{name}")
        main = page.get_by_test_id("stMain")
        assert main.evaluate("x => x.scrollWidth - x.clientWidth") == 0, name
