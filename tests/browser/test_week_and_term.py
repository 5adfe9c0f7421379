"""From Monday's page to a signed term report."""

import datetime as dt
import io
from dataclasses import replace

import docx
from playwright.sync_api import expect

from data.moments import Suggestion
from tests.browser.conftest import click, download, errors_on, go, press, visit
from tests.support.sessions import scripted, with_layers

SCRIPT = "IS | GI | CF | DF | RF | EX | NA | DF | IO | GI | RS | CO"


def test_a_week_and_a_term(tiny_model, page, server, workspace):
    details = {"counselor": "mv", "client": "c1", "score_min": 4, "score_max": 20}
    first, second = (
        scripted(
            SCRIPT,
            f"Day {day}",
            id=f"day-{day}",
            date=dt.date(2026, 3, day),
            score=score,
            **details,
        )
        for day, score in ((1, 19), (8, 9))
    )
    workspace.add(with_layers(first, 1, 0.9, cues="self_harm"))
    key = workspace.add(replace(second, moments=(Suggestion("rupture", 2, 3, 0.9),)))[0]
    main, dialog = page.get_by_test_id("stMain"), page.get_by_role("dialog")

    def write(words, button):
        page.get_by_placeholder("Your words").last.fill(words)
        press(page, button)

    go(page, server.url)
    for words in ("Open risk cues: 1", "19 → 9", "Not yet reviewed: 2", "Suggested: A strain"):
        expect(main).to_contain_text(words)
    click(page.get_by_text("My own reading first"))
    click(main.get_by_role("link", name="day-8").first)
    expect(main).to_contain_text("Still open from this client's session of 2026-03-01")
    expect(main).not_to_contain_text("A strain")
    write("I was too sharp.", "Save, and show the suggestions")
    click(page.get_by_text("My own reading first"))

    click(page.get_by_role("button", name="Pin from here").nth(8))
    dialog.get_by_label("A comment, if you like").fill("Good <b>pace</b>")
    press(page, "Pin it")
    press(page, "↑")
    expect(page.locator("[class*=st-key-item_]").first).to_contain_text("Good <b>pace</b>")
    press(page, "Dismiss")
    press(page, "Mark as reviewed")
    meeting = workspace.session(key).meeting
    assert [x.state for x in meeting.decisions] == ["pinned", "dismissed"]

    click(main.get_by_role("link", name="Still open from"))
    press(page, "Agree")
    expect(main).to_contain_text("Not taken ✓")
    press(page, "Record what was done")
    click(dialog.get_by_text("Nothing more is to be done"))
    write("Rang the client.", "Record it")
    visit(page, "What needs me?")
    for words in ("Open risk cues: 0", "rating fell: 0", "Not yet reviewed: 1"):
        expect(main).to_contain_text(words)

    visit(page, "Counselor's term")
    press(page, "Goals", "tab")
    press(page, "Set a goal")
    click(dialog.get_by_role("combobox"))
    click(page.get_by_role("option", name="Naming feelings"))
    write("Stay with feelings", "Save the goal")
    expect(main).to_contain_text("Baseline, over 2 sessions: 17% (2/12)")
    press(page, "Rubric", "tab")
    press(page, "Fill in")
    click(dialog.get_by_text("Competent"))
    dialog.get_by_role("combobox").click()
    click(page.get_by_role("option").last)
    dialog.get_by_label("Comment", exact=True).click()
    press(page, "Save")
    expect(main).to_contain_text("Competent · Passages cited: 1")
    press(page, "Report", "tab")
    document = docx.Document(io.BytesIO(download(page, "Download for Word")))
    text = "\n".join(x.text for x in document.paragraphs)
    for words in ("☒ Competent", "Good <b>pace</b>", "Rang the client.", "Stay with feelings"):
        assert words in text
    assert errors_on(page) == []
