"""Get lines and rows out of Word, Excel and PDF files. Their libraries are imported on first use."""

import datetime as dt
import io
import logging
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from data.errors import InputError
from data.readers.columns import Rows
from data.readers.draft import (
    MAX_LINES,
    MAX_PDF_PAGES,
    MAX_SESSION_CHARACTERS,
    NO_WORDS,
    NOT_SPEECH,
    SetAside,
)
from data.readers.lines import best_layout, find_headers

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WORD_CHARACTERS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
_UNREAD = (
    f"{_W}del",
    f"{_W}moveFrom",
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
)
_MAX_COLUMNS = 200


@contextmanager
def refusing_damage(kind: str) -> Iterator[None]:
    """These libraries raise nearly anything on a broken file, and may quote it in a warning."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            "This {kind} file is damaged or has a password. Save a plain copy and open that.",
            kind=kind,
        ) from error


def word_blocks(data: bytes) -> list[str | Rows]:
    """Paragraphs and tables in order, as they read with every tracked change accepted."""
    import docx

    with refusing_damage("Word"):
        return list(_blocks(docx.Document(io.BytesIO(data)).element.body))


def _blocks(parent: Any) -> Iterator[str | Rows]:
    for element in parent:
        if element.tag == f"{_W}p":
            yield _paragraph(element)
        elif element.tag == f"{_W}tbl":
            yield [
                ["\n".join(map(_paragraph, cell.iter(f"{_W}p"))) for cell in row.iter(f"{_W}tc")]
                for row in element.iter(f"{_W}tr")
            ]
        elif element.tag not in _UNREAD:
            yield from _blocks(element)


def _paragraph(paragraph: Any) -> str:
    runs = [
        (
            "".join(
                (x.text or "") if x.tag == f"{_W}t" else _WORD_CHARACTERS.get(x.tag, "")
                for x in run
            ),
            run.find(f"{_W}rPr/{_W}b") is not None,
        )
        for run in paragraph.iter(f"{_W}r")
        if next(run.iterancestors(*_UNREAD), None) is None
    ]
    text = "".join(words for words, _ in runs)
    plain_from = next((i for i, (words, bold) in enumerate(runs) if words.strip() and not bold), 0)
    lead = "".join(words for words, _ in runs[:plain_from])
    rest = text[len(lead) :]
    # A bold name may be all that marks the speaker. A tab says the same in plain text.
    if (
        lead.strip()
        and (lead[-1] + rest[0]).strip() != lead[-1] + rest[0]
        and rest.strip()[0].isalpha()
        and lead.strip()[-1].isalnum()
    ):
        return f"{lead.rstrip(' ')}\t{rest.lstrip(' ')}"
    return text


def excel_sheets(data: bytes) -> dict[str, Rows]:
    import openpyxl

    sheets: dict[str, Rows] = {}
    with refusing_damage("Excel"):
        for sheet in openpyxl.load_workbook(
            io.BytesIO(data), read_only=True, data_only=True
        ).worksheets:
            sheet.reset_dimensions()
            rows = sheets[sheet.title] = []
            for row in sheet.iter_rows(values_only=True):
                rows.append([_cell(value) for value in row[:_MAX_COLUMNS]])
                if len(rows) > MAX_LINES:
                    raise InputError(
                        "It has over {limit:,} lines. Split it into smaller files.", limit=MAX_LINES
                    )
    return {name: rows for name, rows in sheets.items() if any("".join(row) for row in rows)}


def _cell(value: object) -> str:
    if isinstance(value, dt.datetime) and value.time() == dt.time():
        value = value.date()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).replace("_x000D_", "")


def pdf_lines(data: bytes) -> tuple[list[str], list[SetAside]]:
    """The text layer, and the running heads and page numbers that were taken out of it."""
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    pages: list[list[str]] = []
    with refusing_damage("PDF"):
        reader, size = pypdf.PdfReader(io.BytesIO(data)), 0
        if len(reader.pages) > MAX_PDF_PAGES:
            raise InputError(
                "It has over {limit} pages. Split it into sessions.", limit=MAX_PDF_PAGES
            )
        for page in reader.pages:
            text = page.extract_text().translate(_pdf_characters())
            pages.append([line.strip() for line in text.split("\n") if line.strip()])
            if (size := size + len(text)) > MAX_SESSION_CHARACTERS:
                break  # Refused as too long once it is a session.
    blank = [str(number) for number, page in enumerate(pages, 1) if not page]
    if len(blank) == len(pages):
        raise InputError(
            "This PDF is a scan: it has pictures of text and no text. "
            "Run text recognition (OCR) on it first, with OCRmyPDF or Acrobat."
        )
    lines, set_aside = _without_page_furniture(pages)
    return lines, set_aside + [SetAside(None, f"PDF page {n}", NO_WORDS) for n in blank]


def _without_page_furniture(pages: list[list[str]]) -> tuple[list[str], list[SetAside]]:
    def shape(line: str) -> str:
        return "".join(c for c in line if not c.isdigit())

    def at_edge(page: list[str], place: int) -> bool:
        return place < 2 or place >= len(page) - 2

    lines = [line for page in pages for line in page]
    edges = [at_edge(page, place) for page in pages for place in range(len(page))]
    layout = best_layout(lines)
    turn_starts = find_headers(lines, layout) if layout else {}
    on_pages = Counter(
        s for page in pages for s in {shape(x) for i, x in enumerate(page) if at_edge(page, i)}
    )
    in_body = {shape(line) for line, edge in zip(lines, edges, strict=True) if not edge}
    kept, set_aside = [], []
    for index, line in enumerate(lines):
        repeats = on_pages[shape(line)] >= max(2, len(pages) - 1) and shape(line) not in in_body
        is_number = not shape(line).strip(" -–/") and len(line) < 9
        if edges[index] and index not in turn_starts and (repeats or is_number):
            set_aside.append(SetAside(None, line, NOT_SPEECH))
        else:
            kept.append(line)
    return kept, set_aside


def _pdf_characters() -> dict[int, str]:
    """Fonts map ligatures and some Chinese characters to look-alikes. Map them back."""
    look_alikes = [*range(0xFB00, 0xFB07), *range(0x2F00, 0x2FD6)]
    radicals = dict(
        zip(
            map(ord, "⻓⻔⻅⻋⻚⻛⻜⻢⻉⻄⻘⻝⻣⻤⻩⻬⻮⻰⻥⻦⺠⻆⻨"),
            "长门见车页风飞马贝西青食骨鬼黄齐齿龙鱼鸟民角麦",
            strict=True,
        )
    )
    return {code: unicodedata.normalize("NFKC", chr(code)) for code in look_alikes} | radicals
