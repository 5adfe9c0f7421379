"""A careless operator: double clicks, reloads, second thoughts and a server that goes away."""

import datetime as dt

import pytest
from playwright.sync_api import expect

from benchmarks.dashboard import free_port, settle
from data.store.clinic import Person
from tests.browser.conftest import (
    choose,
    click,
    dashboard,
    go,
    pick,
    press,
    store_upload,
    upload,
    visit,
)
from tests.support.sessions import scripted, sentence_at, with_sentence
from workflows.administration import Administration

pytestmark = pytest.mark.usefixtures("tiny_model")


def flags(session):
    return [sentence.flag for _, sentence in session.sentences() if sentence.flag]


def test_cues_notes_and_details(page, server, workspace):
    session = scripted("IO | GI GI | RS | GI", client="c")
    for place, risk in ((1, "plan"), (2, "plan"), (4, "self_harm")):
        session = with_sentence(session, place, risk=risk)
    key, _ = workspace.add(session)
    go(page, f"{server.url}/session?s={key}")

    page.get_by_role("button", name="Dismiss").first.hover()
    for _ in range(2):
        page.mouse.down()
        page.mouse.up()
        page.wait_for_timeout(400)
    settle(page)
    assert flags(workspace.session(key)) == ["dismissed", "dismissed", "open"]
    press(page, "Undo")
    assert flags(workspace.session(key)) == ["open"] * 3

    press(page, "Notes and goals", "tab")
    page.get_by_placeholder("Your words").fill("Half a thou")
    press(page, "Stages", "tab")
    visit(page, "Codebook")
    visit(page, "Current session")
    press(page, "Notes and goals", "tab")
    expect(page.get_by_placeholder("Your words")).to_have_value("Half a thou")

    press(page, "Details")
    page.get_by_role("textbox", name="Client", exact=True).fill("mistake")
    click(page.get_by_role("dialog").get_by_text("Details"))
    page.keyboard.press("Escape")
    press(page, "Details")
    press(page, "Save")
    assert workspace.session(key).client == "c"


def test_a_label_chosen_while_the_server_is_away_is_saved_later(page, home, workspace):
    (key, _), port = workspace.add(scripted("IO | GI")), free_port()
    with dashboard(home, port) as server:
        go(page, f"{server.url}/session?s={key}")
    page.locator(".sentence > .chip").first.dispatch_event("click")
    page.locator(".menu").get_by_role("button", name="Self-disclosure").dispatch_event("click")
    expect(page.locator(".sentence > .chip").first).to_contain_text("not saved")
    with dashboard(home, port):
        page.locator(".reader[data-saving='0']").wait_for()
        assert sentence_at(workspace.session(key), 0).label == "self_disclosure"


def test_a_coder_keeps_their_name_and_place_and_can_remove_their_coding(page, server, workspace):
    key, _ = workspace.add(scripted("IO | GI | " * 30 + "RS"))
    go(page, f"{server.url}/coding?s={key}")
    page.get_by_role("textbox", name="Your name").fill("Zoë 李")
    click(page.get_by_role("heading", name="Coding"))
    choose(page, 40, "Confrontation")
    page.reload()
    settle(page)
    expect(page.locator(".sentence").nth(41)).to_be_in_viewport()
    choose(page, 42, "Confrontation")
    codings = [x.by for _, s in workspace.session(key).sentences() for x in s.codings]
    assert codings == ["Zoë 李"] * 2
    press(page, "Agreement (shows everyone's labels)", "tab")
    press(page, "Remove the coding by Zoë 李")
    expect(page.get_by_role("dialog")).to_contain_text("2 blind labels")
    press(page, "Delete for good")
    assert not any(s.codings for _, s in workspace.session(key).sentences())


def test_what_was_said_of_an_upload_stands_while_other_controls_change(
    tiny_model, page, server, workspace
):
    named = b"Ana: Why is that?\nBo: I do not know.\nAna: How so?\nBo: I am tired of my job."
    upload(page, server, ("a.txt", named), ("b.txt", b"Why?\nNo.\nTry?\nYes."))
    press(page, "Swap the roles")
    click(page.get_by_text("Counselor, client, date and rating"))
    page.get_by_role("textbox", name="Client", exact=True).fill("c-7")
    press(page, "Swap the roles")
    press(page, "Swap the roles")
    pick(page, "sessions were read", "b.txt")
    click(page.get_by_text("Take turns, client first"))
    pick(page, "sessions were read", "a.txt")
    click(page.get_by_test_id("stSidebar").get_by_text("中文"))
    click(page.get_by_test_id("stSidebar").get_by_text("English"))
    page.get_by_role("button", name="Label and store 2 sessions").click()
    page.get_by_text("Added: 2.").wait_for()
    stored = [workspace.session(key) for key in workspace.listing().key]
    assert {(x.client, x.turns[0].role) for x in stored} == {("c-7", "client"), (None, "client")}


def test_names_are_replaced_whenever_they_were_typed(page, server, workspace):
    upload(page, server, ("a.txt", "咨询师：小豆说了什么？\n来访者：阿九和小豆都走了。".encode()))
    click(page.get_by_text("De-identify: replace names"))
    click(page.get_by_text("Counselor, client, date and rating"))
    page.get_by_role("textbox", name="Client", exact=True).fill("阿九")
    click(page.get_by_role("heading", name="Add transcripts"))
    page.get_by_role("combobox", name="Replace these").press_sequentially("都走")
    click(page.get_by_role("option", name="都走"))
    page.keyboard.press("Escape")
    store_upload(page)
    said = workspace.session(workspace.listing().key[0]).turns[1].text
    assert (said.startswith("[CLIENT]"), "都走" in said) == (True, False)


def test_a_sheet_is_shown_first_needs_a_choice_and_can_be_undone(page, server, workspace):
    key, _ = workspace.add(scripted("IO | GI", id="a", score=10))
    go(page, f"{server.url}/sessions")
    press(page, "Add a sheet of ratings")
    page.locator("input[type=file]").set_input_files(
        {"name": "r.csv", "mimeType": "text/csv", "buffer": b"Session ID,Score,Mood\na,17,low"}
    )
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("not used: Mood")
    expect(dialog).to_contain_text("10 (no stated range) → 17")
    assert dialog.get_by_role("button", name="Update").count() == 0
    click(dialog.get_by_text("Replace it with the sheet's"))
    press(page, "Update 1 session")
    assert workspace.session(key).score == 17
    press(page, "Add a sheet of ratings")
    click(page.get_by_role("button", name="Undo the sheet"))
    assert workspace.session(key).score == 10


def test_retention_and_people(page, server, workspace):
    for age in (10, 2000, 2001):
        workspace.add(scripted("IO | GI", date=dt.date.today() - dt.timedelta(age)))
    clinic = workspace.store.clinic
    go(page, f"{server.url}/administration")

    def add_person(email, counselors=None):
        page.get_by_role("textbox", name="E-mail address").fill(email)
        if counselors:
            page.get_by_role("textbox", name="Sees the sessions of").fill(counselors)
        press(page, "Save")

    add_person("a@example.org", "mv")
    expect(page.get_by_role("textbox", name="Sees the sessions of")).to_have_value("")
    add_person("A@example.org", "other")
    expect(page.get_by_test_id("stMain")).to_contain_text("already on the list")
    assert list(clinic.people().values()) == [Person("a@example.org", "counselor", ("mv",))]

    press(page, "Retention", "tab")
    click(page.get_by_text("Delete sessions after"))
    days = page.get_by_role("spinbutton", name="Days after")
    days.fill("3650")
    days.press("Enter")
    settle(page)
    days.fill("1500")
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_contain_text("1,500 days, 2 sessions are deleted")
    assert len(workspace.listing()) == 3
    press(page, "Delete for good")
    assert len(workspace.listing()) == 1
    click(page.get_by_text("Delete sessions after"))
    press(page, "Save")
    assert Administration(workspace.store, workspace.viewer).retention_days() is None
