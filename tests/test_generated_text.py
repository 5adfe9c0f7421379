import re
from string import Formatter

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
