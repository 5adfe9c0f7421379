"""A document as plain blocks, written as HTML or as Word. Its text is only ever text."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from data.i18n import interface_language
from workflows.presenting.passages import STYLE

PAGE_STYLE = Path(__file__).with_name("report.css").read_text(encoding="utf-8") + STYLE
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Text:
    text: str
    # In bold, before it.
    lead: str = ""
    is_aside: bool = False
    is_quoted: bool = False


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


Block = Heading | Text | Table


def html_body(blocks: Sequence[Block]) -> str:
    return f'<div class="document">{"".join(map(_html, blocks))}</div>'


def as_html(title: str, blocks: Sequence[Block]) -> bytes:
    """One file, with no script and no request."""
    return (
        f'<!doctype html>\n<html lang="{interface_language()}"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<link rel="icon" href="data:,"><title>{escape(title)}</title><style>{PAGE_STYLE}</style></head>'
        f"<body>{html_body(blocks)}</body></html>\n"
    ).encode()


def _html(block: Block) -> str:
    if isinstance(block, Heading):
        return f"<h{block.level}>{escape(block.text)}</h{block.level}>\n"
    if isinstance(block, Text):
        kind = "said client" if block.is_quoted else "aside" if block.is_aside else ""
        lead = block.lead and f"<b>{escape(block.lead)}</b> "
        return f'<p class="{kind}">{lead}{escape(block.text)}</p>\n'
    rows = [("th", block.headings), *(("td", row) for row in block.rows)]
    cells = ("".join(f"<{tag}>{escape(x)}</{tag}>" for x in row) for tag, row in rows)
    return f'<table class="plain">{"".join(f"<tr>{row}</tr>" for row in cells)}</table>\n'


def as_word(title: str, blocks: Sequence[Block]) -> bytes:
    import docx
    from docx.oxml.ns import qn
    from docx.shared import Cm, Pt

    document = docx.Document()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = title, "", ""
    for section in document.sections:
        section.left_margin = section.right_margin = Cm(2.2)
    document.styles["Normal"].font.size = Pt(10)
    document.styles["Normal"].paragraph_format.space_after = Pt(5)
    # The template takes Chinese characters for American English, and so picks odd fonts for them.
    for language in document.styles.element.iter(qn("w:lang")):
        language.set(qn("w:eastAsia"), "zh-CN")
    for block in blocks:
        _add(document, block)
    document.save(file := io.BytesIO())
    return file.getvalue()


def _add(document: Any, block: Block) -> None:
    from docx.shared import Cm, Pt

    def run(paragraph: Any, text: str, *, is_bold: bool = False, is_small: bool = False) -> None:
        added = paragraph.add_run(_NOT_IN_XML.sub(" ", text))
        added.bold, added.font.size = is_bold or None, Pt(8.5) if is_small else None

    if isinstance(block, Heading):
        run(document.add_heading(level=block.level - 1), block.text)
    elif isinstance(block, Text):
        paragraph = document.add_paragraph()
        paragraph.paragraph_format.left_indent = Cm(0.7 * block.is_quoted)
        run(paragraph, block.lead and f"{block.lead} ", is_bold=True, is_small=block.is_quoted)
        run(paragraph, block.text, is_small=block.is_aside)
    else:
        table = document.add_table(0, len(block.headings), "Table Grid")
        for number, row in enumerate((block.headings, *block.rows)):
            for cell, text in zip(table.add_row().cells, row, strict=True):
                run(cell.paragraphs[0], text, is_bold=not number, is_small=True)
        document.add_paragraph()
