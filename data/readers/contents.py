"""Hand one document to the reader for its layout."""

from collections.abc import Iterable, Iterator

from data.errors import InputError
from data.readers import documents, rich_text
from data.readers.captions import has_cues, read_captions
from data.readers.clan import is_clan, read_clan
from data.readers.columns import Rows, Table, delimited_rows, delimiters_by_likelihood, find_table
from data.readers.decoding import decode, decoded, split_lines
from data.readers.draft import (
    BESIDE_SPEECH,
    HIDDEN,
    NOT_SPEECH,
    Draft,
    Found,
    Options,
    SetAside,
    check_length,
    check_turn_count,
)
from data.readers.kinds import Kind, Unpacking
from data.readers.lines import read_sessions
from data.readers.mending import mend
from data.readers.records import looks_like_json, page_in_json, read_json
from data.readers.sections import is_session_heading
from data.readers.tables import find_speech, labelled_lines, read_table, unknown_columns
from data.readers.word import word_document

_TABLE_SUFFIXES = (".csv", ".tsv")
_DOCUMENTS = {"word": word_document, "odt": rich_text.odt_document, "rtf": rich_text.rtf_document}


def read_document(name: str, data: bytes, kind: Kind, options: Options) -> list[Found]:
    return [_checked(item) for item in _read(name, data, kind, options)] or [empty()]


def read_sheets(data: bytes, encoding: str | None = None) -> list[Rows]:
    """Every way to see a file as rows: its sheets, or its text cut at each likely delimiter."""
    if Unpacking().kind_of(data) == "excel":
        return list(documents.excel_sheets(data).values())
    lines = split_lines(decode(data, encoding))
    return [delimited_rows(lines, mark) for mark in delimiters_by_likelihood(lines)]


def _read(name: str, data: bytes, kind: Kind, options: Options) -> Iterable[Found]:
    if kind in _DOCUMENTS:
        return _read_blocks(_DOCUMENTS[kind](data), options)
    if kind == "excel":
        return _read_workbook(documents.excel_sheets(data), options)
    if kind == "pdf":
        lines, furniture = documents.pdf_lines(data)
        drafts = _read_running_text(lines, options, is_wrapped=True)
        drafts[0].set_aside += furniture
        return drafts
    if kind == "email":
        return _read_text(name, rich_text.email_text(data), options)
    text, encoding = decoded(data, options.encoding)
    found = list(_read_text(name, _unfenced(text), options))
    for item in found:
        if isinstance(item, Draft):
            item.encoding = encoding
    return found


def _read_text(name: str, text: str, options: Options) -> Iterable[Found]:
    if page := page_in_json(text):
        text = page
    if looks_like_json(text):
        return read_json(text)
    if rich_text.looks_like_html(text):
        return _read_blocks(rich_text.html_document(text), options)
    lines = split_lines(text)
    if is_clan(lines):
        return [read_clan(lines)]
    if has_cues(lines):
        return [read_captions(lines)]
    is_table_file = name.lower().endswith(_TABLE_SUFFIXES)
    if table := _delimited_speech(lines, options, is_table_file):
        return read_table(table, options)
    drafts = read_sessions(lines, options)
    marks = delimiters_by_likelihood(lines)
    if is_table_file and marks and (len(drafts[0].speakers) < 2 or lines[0].count(marks[0]) > 0):
        if cells := labelled_lines(rows := delimited_rows(lines, marks[0])):
            return _read_column(rows, cells, options)
        raise unknown_columns(rows)
    return drafts


def _unfenced(text: str) -> str:
    """Copied from a chat or a wiki, a file can stand between Markdown's code fences."""
    bare = text.strip()
    is_fenced = bare.startswith("```") and bare.endswith("```") and "\n" in bare
    return bare[bare.index("\n") : -3] if is_fenced else text


def _delimited_speech(lines: list[str], options: Options, is_table_file: bool) -> Table | None:
    for mark in delimiters_by_likelihood(lines):
        top = [[cell.strip('" *') for cell in line[:4000].split(mark)] for line in lines[:200]]
        # Prose has commas too: without a heading row, only a table's own suffix will do.
        headed = find_table(top, options, {"speaker", "text"}, {"text", "time"})
        is_ruled = mark == "|" or (mark == "\t" and all(len(row) > 3 for row in top if any(row)))
        if headed or ((is_table_file or is_ruled) and find_speech(top, options)):
            return find_speech(delimited_rows(lines, mark), options)
    return None


def _read_running_text(
    lines: list[str], options: Options, *, is_wrapped: bool = False
) -> list[Draft]:
    if has_cues(lines):
        return [read_captions(lines)]
    return read_sessions(lines, options, is_wrapped=is_wrapped)


def _read_blocks(document: documents.Document, options: Options) -> list[Found]:
    lines: list[str] = []
    beside: list[str] = []
    tables: list[Table] = []
    is_apart = True
    for block in document.blocks:
        if isinstance(block, str):
            lines += block.split("\n")
            is_apart = is_apart or is_session_heading(block)
        elif not is_apart and block and len(block[0]) == len(tables[-1].headings):
            tables[-1].rows.extend(block)  # The same table, going on after a page break or a note.
        elif table := find_speech(block, options):
            tables.append(table)
            is_apart = False
        elif cells := labelled_lines(block):
            lines += [line for cell in cells for line in cell.split("\n")]
            beside += [
                x for row, cell in zip(block, cells, strict=True) for x in row if x.strip() != cell
            ]
        else:
            lines += [line for row in block for line in "\t".join(row).split("\n")]
    found: list[Found] = [item for table in tables for item in read_table(table, options)]
    aside = [SetAside(None, line, NOT_SPEECH) for line in lines if tables and line.strip()]
    aside += [SetAside(None, cell, BESIDE_SPEECH) for cell in beside if cell.strip()]
    aside += [SetAside(None, text, HIDDEN) for text in document.unshown if text.strip()]
    found = found if tables else [*_read_running_text(lines, options)]
    for draft in [item for item in found if isinstance(item, Draft)][:1]:
        draft.set_aside += aside
    return found


def _read_workbook(sheets: dict[str, Rows], options: Options) -> Iterator[Found]:
    tables = {name: find_speech(rows, options) for name, rows in sheets.items()}
    for name, rows in sheets.items():
        found: list[Found] = []
        if table := tables[name]:
            found += read_table(table, options)
        elif all(sum(map(bool, row)) <= 1 for row in rows) and len(sheets) == 1:
            found += read_sessions([x for row in rows for x in "".join(row).split("\n")], options)
        elif lines := labelled_lines(rows):
            found += _read_column(rows, lines, options)
        elif not any(tables.values()):
            raise unknown_columns(rows)
        for draft in found:
            if isinstance(draft, Draft) and len(sheets) > 1:
                if sum(map(bool, tables.values())) > 1:
                    draft.details.setdefault("title", name)
                draft.set_aside += [
                    SetAside(None, other, NOT_SPEECH) for other in sheets if not tables[other]
                ]
        yield from found


def _read_column(rows: Rows, lines: list[str], options: Options) -> list[Draft]:
    drafts = read_sessions(lines, options)
    for number, (row, line) in enumerate(zip(rows, lines, strict=True), 1):
        if others := " ".join(cell for cell in row if cell.strip() != line).strip():
            drafts[0].set_aside.append(SetAside(number, others, BESIDE_SPEECH))
    return drafts


def _checked(item: Found) -> Found:
    if isinstance(item, InputError):
        return item
    try:
        check_length(sum(len(utterance.text) for utterance in item.utterances))
        check_turn_count(len(item.utterances) // (5 if item.is_captions else 1))
        mend(item)
        check_turn_count(len(item.utterances) // (5 if item.is_captions else 1))
    except InputError as error:
        return error
    return item if any(utterance.text.strip() for utterance in item.utterances) else empty()


def empty() -> InputError:
    return InputError("It is empty: there is no speech in it. Check that the export finished.")
