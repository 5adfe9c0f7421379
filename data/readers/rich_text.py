"""Paragraphs and tables from RTF, OpenDocument text, web pages and emails."""

import email
import email.policy
import io
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from data.native import clean_text
from data.readers.columns import Rows
from data.readers.documents import Document, refusing_damage
from data.readers.word import with_name_marked

_RTF_UNSHOWN = re.compile(r"\\(v|deleted)(?![a-z0]) ?((?:[^{}\\]|\\(?!\1\d|plain)[^{}])*)")
_RTF_CELL = "\ue000"
_HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*|<!--.{0,400}?-->\s*)*<(?:!doctype html|html|head|body|meta|div|table|p|h[1-6])[\s>]",
    re.I | re.S,
)
_HTML_BLOCKS = {
    "p",
    "div",
    "li",
    "dt",
    "dd",
    "pre",
    "blockquote",
    "section",
    "article",
    "br",
    "hr",
    "tr",
}
_HTML_HEADINGS = {f"h{level}" for level in range(1, 7)}
# The classes are those of Telegram's export.
_HTML_UNSHOWN = (
    "//*[@hidden or contains(translate(@style, ' ', ''), 'display:none') or self::del or self::nav or self::footer"
    " or self::button or @class='initials' or contains(@class, 'reply_to') or contains(@class, 'message service')]"
)


def rtf_document(data: bytes) -> Document:
    from striprtf.striprtf import rtf_to_text

    def plain(source: str) -> str:
        # RTF writes a character beyond 16 bits as two.
        text = rtf_to_text(source, errors="replace").encode("utf-16", "surrogatepass")
        return clean_text(text.decode("utf-16", "replace"))

    with refusing_damage("RTF"):
        source = re.sub(r"\\cell\b ?", _RTF_CELL, data.decode("cp1252", "replace"))
        unshown = [plain(found[2]) for found in _RTF_UNSHOWN.finditer(source)]
        lines = plain(_RTF_UNSHOWN.sub("", source)).split("\n")
    blocks: list[str | Rows] = []
    for is_table, run in groupby(lines, lambda line: _RTF_CELL in line):
        texts = list(run)
        rows = [x.rstrip().removesuffix(_RTF_CELL).split(_RTF_CELL) for x in texts]
        blocks += [rows] if is_table else texts
    return Document(blocks, unshown)


def odt_document(data: bytes) -> Document:
    import odfdo

    def blocks(parent: Any) -> Iterator[str | Rows]:
        for element in parent.children:
            if element.tag in ("text:p", "text:h"):
                yield "# " * (element.tag == "text:h") + element.inner_text.strip("\n")
            elif element.tag == "table:table":
                rows = element.get_elements("descendant::table:table-row")
                yield [["\n".join(map(str, blocks(cell))) for cell in row.children] for row in rows]
            else:
                yield from blocks(element)

    with refusing_damage("OpenDocument"):
        body, unshown = odfdo.Document(io.BytesIO(data)).body, []
        for tag in ("text:tracked-changes", "office:annotation", "text:note", "text:hidden-text"):
            for element in body.get_elements(f"descendant::{tag}"):
                unshown += [x.inner_text for x in element.get_elements("descendant::text:p")]
                element.delete()
        hiding = body.get_elements("//style:style[style:text-properties/@text:display='none']")
        styles = {style.get_attribute("style:name") for style in hiding}
        for element in body.get_elements("descendant::*[@text:style-name]") if styles else ():
            if element.get_attribute("text:style-name") in styles:
                unshown.append(element.inner_text)
                element.delete()
        return Document(list(blocks(body)), unshown)


def email_text(data: bytes) -> str:
    with refusing_damage("email"):
        body = email.message_from_bytes(data, policy=email.policy.default).get_body(
            ("plain", "html")
        )
        return clean_text(body.get_content()) if body else ""


def looks_like_html(text: str) -> bool:
    return bool(_HTML_START.match(text[:2000]))


def html_document(text: str) -> Document:
    from lxml import html

    with refusing_damage("HTML"):
        page = html.document_fromstring(
            text.encode(), html.HTMLParser(encoding="utf-8", remove_comments=True)
        )
        for element in page.xpath("//head | //script | //style | //template"):
            element.drop_tree()
        unshown = []
        for element in page.body.xpath(f".{_HTML_UNSHOWN}"):
            unshown.append(" ".join(element.text_content().split()))
            element.drop_tree()
        return Document(_html_blocks(page), unshown)


def _html_blocks(root: Any) -> list[str | Rows]:
    blocks: list[str | Rows] = []
    runs: list[tuple[str, bool]] = []

    def end_line(mark: str = "") -> None:
        if line := re.sub(" +", " ", with_name_marked(runs)).strip():
            blocks.append(mark + line)
        runs.clear()

    def visit(element: Any, *, is_bold: bool, keeps_lines: bool) -> None:
        def add(text: str | None) -> None:
            runs.append(
                (text or "" if keeps_lines else re.sub(r"[ \t\r\n]+", " ", text or ""), is_bold)
            )

        if element.tag == "table" and element.find(".//table") is None:
            end_line()
            cells = (row.xpath("td | th") for row in element.iter("tr"))
            blocks.append([["\n".join(map(str, _html_blocks(x))) for x in row] for row in cells])
            return
        is_bold, keeps_lines = (
            is_bold or element.tag in ("b", "strong"),
            keeps_lines or element.tag == "pre",
        )
        is_block = element.tag in _HTML_BLOCKS or element.tag in _HTML_HEADINGS
        if is_block:
            end_line()
        add(element.text)
        for child in element:
            visit(child, is_bold=is_bold, keeps_lines=keeps_lines)
            add(child.tail)
        if is_block:
            end_line("# " * (element.tag in _HTML_HEADINGS))

    visit(root, is_bold=False, keeps_lines=False)
    end_line()
    return blocks
