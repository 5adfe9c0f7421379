"""Tell what a file is from its content, and hand it to the reader for that kind."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from data.errors import InputError
from data.readers import documents
from data.readers.captions import has_cues, read_captions
from data.readers.columns import Rows, Table, delimited_rows, delimiters_by_likelihood, find_table
from data.readers.decoding import decode, split_lines
from data.readers.draft import (
    MAX_FILE_BYTES,
    MAX_UNPACKED_BYTES,
    MAX_ZIP_DEPTH,
    MAX_ZIP_FILES,
    NOT_SPEECH,
    Draft,
    Found,
    Options,
    Problem,
    SetAside,
)
from data.readers.lines import check_length, check_turn_count, read_lines
from data.readers.records import looks_like_json, read_json
from data.readers.tables import find_speech, read_table, unknown_columns

_TABLE_SUFFIXES = (".csv", ".tsv")
_BESIDE_THE_DATA = ("license", "licence", "readme", "thumbs", "desktop")


def read_paths(paths: Iterable[Path], options: Options) -> Iterator[Draft | Problem]:
    """Files, and every file in a folder or below it."""
    for path in paths:
        files = [path]
        if path.is_dir():
            found = (file for file in path.rglob("*") if file.is_file())
            files = sorted(f for f in found if not _is_clutter(f.relative_to(path).as_posix()))
            if not files:
                yield Problem(str(path), InputError("This folder holds no files."))
        for file in files:
            try:
                yield from read_file(str(file), read_bytes(file), options)
            except InputError as error:
                yield Problem(str(file), error)


def read_bytes(path: Path) -> bytes:
    """At most one byte more than the limit, which is enough to refuse the file."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(
            "It cannot be opened: {cause}. Check the path.", cause=error.strerror
        ) from error


def read_file(name: str, data: bytes, options: Options) -> Iterator[Draft | Problem]:
    yield from _read(name, data, options, depth=0, unpacked=[0])


def _read(
    name: str, data: bytes, options: Options, depth: int, unpacked: list[int]
) -> Iterator[Draft | Problem]:
    """`unpacked` holds the bytes that the archives around and before this file have declared."""
    try:
        kind = _kind_of(data, unpacked)
        if kind == "zip":
            yield from _read_archive(name, data, options, depth, unpacked)
            return
        found = [_checked(item) for item in _read_document(name, data, kind, options)]
        for item in found or [_empty()]:
            if isinstance(item, Draft):
                item.source = name
            yield item if isinstance(item, Draft) else Problem(name, item)
    except InputError as error:
        yield Problem(name, error)


def read_sheets(data: bytes) -> list[Rows]:
    """Every way to see a file as rows: its sheets, or its text cut at each likely delimiter."""
    if _kind_of(data, [0]) == "excel":
        return list(documents.excel_sheets(data).values())
    lines = split_lines(decode(data))
    return [delimited_rows(lines, mark) for mark in delimiters_by_likelihood(lines)]


def _kind_of(data: bytes, unpacked: list[int]) -> str:
    if len(data) > MAX_FILE_BYTES:
        raise InputError(
            "It is larger than {limit} MB. Split it into smaller files.", limit=MAX_FILE_BYTES >> 20
        )
    if b"%PDF-" in data[:20]:
        return "pdf"
    if not data.startswith((b"PK\3\4", b"PK\5\6")):
        return "text"
    with documents.refusing_damage("zip"), zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
    names = {member.filename for member in members}
    if "mimetype" in names:
        raise InputError("This is an OpenDocument file. Save it as .docx or .xlsx.")
    kind = (
        "excel"
        if "xl/workbook.xml" in names
        else "word"
        if "[Content_Types].xml" in names
        else "zip"
    )
    size = sum(member.file_size for member in members)
    unpacked[0] += size
    # A Word file is parsed whole, at many times its size in memory.
    limit = {"zip": MAX_UNPACKED_BYTES, "excel": 4 * MAX_FILE_BYTES, "word": MAX_FILE_BYTES}[kind]
    if size > limit or unpacked[0] > MAX_UNPACKED_BYTES or len(members) > MAX_ZIP_FILES:
        raise InputError(
            "Unpacked, it is larger than {limit} MB or holds over {files:,} files. Split it into smaller files.",
            limit=limit >> 20,
            files=MAX_ZIP_FILES,
        )
    return kind


def _read_archive(
    name: str, data: bytes, options: Options, depth: int, unpacked: list[int]
) -> Iterator[Draft | Problem]:
    if depth >= MAX_ZIP_DEPTH:
        raise InputError(
            "Zip files are nested more than {limit} deep. Unpack them first.", limit=MAX_ZIP_DEPTH
        )
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = [m for m in archive.infolist() if not m.is_dir() and not _is_clutter(m.filename)]
        if not members:
            raise _empty()
        for member in sorted(members, key=lambda member: member.filename):
            inner = f"{name}/{_name_of(member)}"
            try:
                with documents.refusing_damage("zip"), archive.open(member) as file:
                    content = file.read(MAX_FILE_BYTES + 1)
            except InputError as error:
                yield Problem(inner, error)
                continue
            yield from _read(inner, content, options, depth + 1, unpacked)


def _name_of(member: zipfile.ZipInfo) -> str:
    """Windows and macOS write names in their own encoding, and do not say so."""
    for encoding in ("utf-8", "gb18030"):
        try:
            return member.filename.encode("cp437").decode(encoding)
        except UnicodeError:
            continue
    return member.filename


def _is_clutter(name: str) -> bool:
    path = PurePosixPath(name)
    hidden = any(part.startswith((".", "~$", "__MACOSX")) and part != ".." for part in path.parts)
    return hidden or path.stem.lower() in _BESIDE_THE_DATA


def _read_document(name: str, data: bytes, kind: str, options: Options) -> Iterable[Found]:
    if kind == "word":
        return _read_word(documents.word_blocks(data), options)
    if kind == "excel":
        return _read_workbook(documents.excel_sheets(data), options)
    if kind == "pdf":
        lines, furniture = documents.pdf_lines(data)
        draft = _read_running_text(lines, options, is_wrapped=True)
        draft.set_aside += furniture
        return [draft]
    text = _unfenced(decode(data))
    if looks_like_json(text):
        return read_json(text)
    lines = split_lines(text)
    if has_cues(lines):
        return [read_captions(lines)]
    is_table_file = name.lower().endswith(_TABLE_SUFFIXES)
    if table := _delimited_speech(lines, options, is_table_file):
        return read_table(table, options)
    draft = read_lines(lines, options)
    marks = delimiters_by_likelihood(lines)
    if is_table_file and marks and (len(draft.speakers) < 2 or lines[0].count(marks[0]) > 0):
        raise unknown_columns(delimited_rows(lines[:30], marks[0]))
    return [draft]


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
        if headed or ((is_table_file or mark == "|") and find_speech(top, options)):
            return find_speech(delimited_rows(lines, mark), options)
    return None


def _read_running_text(lines: list[str], options: Options, *, is_wrapped: bool = False) -> Draft:
    return (
        read_captions(lines)
        if has_cues(lines)
        else read_lines(lines, options, is_wrapped=is_wrapped)
    )


def _read_word(blocks: list[str | Rows], options: Options) -> list[Found]:
    found: list[Found] = []
    lines: list[str] = []
    table = None
    for block in blocks:
        if isinstance(block, str):
            lines += block.split("\n")
        elif table and block and len(block[0]) == len(table.headings):
            table.rows.extend(block)  # The same table, going on after a page break or a note.
        elif table is None and (table := find_speech(block, options)):
            continue
        else:
            lines += [line for row in block for line in "\t".join(row).split("\n")]
    if table is None:
        return [_read_running_text(lines, options)]
    found += read_table(table, options)
    for draft in found[:1]:
        if isinstance(draft, Draft):
            draft.set_aside += [SetAside(None, line, NOT_SPEECH) for line in lines if line.strip()]
    return found


def _read_workbook(sheets: dict[str, Rows], options: Options) -> Iterator[Found]:
    tables = {name: find_speech(rows, options) for name, rows in sheets.items()}
    for name, rows in sheets.items():
        found: list[Found] = []
        if table := tables[name]:
            found += read_table(table, options)
        elif all(sum(map(bool, row)) <= 1 for row in rows) and len(sheets) == 1:
            found.append(
                read_lines([line for row in rows for line in "".join(row).split("\n")], options)
            )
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


def _checked(item: Found) -> Found:
    if isinstance(item, InputError):
        return item
    if not any(utterance.text.strip() for utterance in item.utterances):
        return _empty()
    try:
        check_length(sum(len(utterance.text) for utterance in item.utterances))
        check_turn_count(len(item.utterances) // (5 if item.is_captions else 1))
    except InputError as error:
        return error
    return item


def _empty() -> InputError:
    return InputError("It is empty: there is no speech in it. Check that the export finished.")
