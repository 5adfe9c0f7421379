"""Get lines and rows out of Excel and PDF files. Libraries for documents are imported on first use."""

import datetime as dt
import io
import logging
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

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
from data.readers.headers import best_layout, find_headers
from data.released import forward_moved_names

_MAX_COLUMNS = 200


@dataclass
class Document:
    # Paragraphs and tables, in order.
    blocks: list[str | Rows] = field(default_factory=list)
    # What a reader of the page would not take for its text: hidden words, comments, footnotes.
    unshown: list[str] = field(default_factory=list)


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
    if isinstance(value, dt.datetime) and value.year <= 1900:
        value -= dt.datetime(1899, 12, 31)  # A time of 24:00 or more.
    if isinstance(value, dt.timedelta):
        minutes, seconds = divmod(round(value.total_seconds(), 3), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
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


forward_moved_names(__name__)
