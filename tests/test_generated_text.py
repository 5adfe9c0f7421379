import re
from concurrent.futures import ThreadPoolExecutor
from string import Formatter

from data.i18n import plural, speaking
from tests.support.catalogue import chinese, english
from tests.support.command_reference import reference
from tests.support.sessions import ROOT


def test_every_sentence_of_the_interface_has_its_chinese():
    assert english() == {message for message, text in chinese().items() if text}, (
        "run python -m tests.support.catalogue"
    )


def test_translations_keep_their_placeholders():
    def fields(text):
        text = text[1] if isinstance(text, tuple) else text
        return {(name, spec) for _, name, spec, _ in Formatter().parse(text) if name is not None}

    assert [
        text for text, translated in chinese().items() if fields(text) != fields(translated)
    ] == []


def test_the_command_reference_is_current():
    assert (ROOT / "docs" / "commands.md").read_text(encoding="utf-8") == reference(), (
        "run python -m tests.support.command_reference"
    )


def test_links_in_the_docs_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "corpus" / "README.md"]
    links = [
        (page, link)
        for page in pages
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_no_page_quotes_a_command_line_option():
    only_for_commands = ("--out", "--counselor", "--replace", "--mlm")
    quoting = [text for text in map(str, english()) if re.search(r"--[a-z]", text)]
    assert [
        text for text in quoting if not any(option in text for option in only_for_commands)
    ] == []


def test_each_viewer_has_their_own_language_and_its_plurals():
    def turns(count):
        return plural("{count:,} turn", "{count:,} turns", count)

    with speaking("zh"), ThreadPoolExecutor(1) as other_viewer:
        assert (turns(1), other_viewer.submit(turns, 1).result()) == ("1 个话轮", "1 turn")
    assert turns(2000) == "2,000 turns"
