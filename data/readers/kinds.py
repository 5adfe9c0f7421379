"""Tell what a file is from its content, or refuse it with a message that says what it is."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import PurePath
from typing import Literal

import puremagic

from data.errors import InputError
from data.i18n import translatable
from data.readers.documents import refusing_damage
from data.readers.draft import MAX_FILE_BYTES, MAX_UNPACKED_BYTES, MAX_ZIP_FILES, IsRecording

Kind = Literal["text", "pdf", "word", "odt", "rtf", "email", "excel", "zip"]

# Matched against the media type and the suffix that puremagic names.
_NOT_TRANSCRIPTS = {
    r"\.(png|jpe?g|jfif|gif|tiff?|webp|heic)$": translatable(
        "This is a picture. Run text recognition (OCR) on it, then open the text."
    ),
    r"\.(doc|xls)$": translatable(
        "This is an old or password-protected Word or Excel file. "
        "Save it as .docx or .xlsx with no password."
    ),
    r"\.xml$": translatable("This is XML. Export the transcript as text, Word, CSV or captions."),
    r"\.(rar|7z|gz)$": translatable(
        "Only zip archives can be opened. Unpack this one and open the files inside."
    ),
}
_RECORDING = re.compile(
    r"audio/|video/|\.(wav|mp[34]|m4a|flac|og[ag]|opus|webm|mov|aac|amr|mkv|asf|wma|aiff?)$", re.I
)
_BINARY = re.compile(rb"[\0-\x08\x0e-\x1f]")
# The library's confidence is a tenth for each byte of a signature. Two can begin any text.
_LEAST_CONFIDENCE = 0.3


class Unpacking:
    """Counts what the archives around and before a file have declared, against the limits."""

    def __init__(self, limit: int = MAX_UNPACKED_BYTES) -> None:
        self._limit, self._unpacked = limit, 0

    def kind_of(self, data: bytes) -> Kind:
        if len(data) > MAX_FILE_BYTES:
            raise InputError(
                "It is larger than {limit} MB. Split it into smaller files.",
                limit=MAX_FILE_BYTES >> 20,
            )
        if b"%PDF-" in data[:20]:
            return "pdf"
        if data.startswith((b"PK\3\4", b"PK\5\6")):
            return self._kind_of_zip(data)
        if data.startswith(b"{\\rtf"):
            return "rtf"
        if re.match(rb"(?i)(?:[\w-]+:.*\n|[ \t].*\n)*?MIME-Version:", data[:20_000]):
            return "email"
        if b"<html" not in data[:1000].lower():
            _refuse_other_kinds(data)
        return "text"

    def _kind_of_zip(self, data: bytes) -> Kind:
        with refusing_damage("zip"), zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            names = {member.filename for member in members}
            media_type = archive.open("mimetype").read(100) if "mimetype" in names else None
        if media_type and not media_type.endswith(b"opendocument.text"):
            raise InputError("This is an OpenDocument file, but no text. Save it as .xlsx or .odt.")
        kind: Kind = "odt" if media_type else "zip"
        if "[Content_Types].xml" in names or "xl/workbook.xml" in names:
            kind = "excel" if "xl/workbook.xml" in names else "word"
        size = sum(member.file_size for member in members)
        self._unpacked += size
        # A Word file is parsed whole, at many times its size in memory.
        limit = {"zip": self._limit, "excel": 4 * MAX_FILE_BYTES}.get(kind, MAX_FILE_BYTES)
        if size > limit or self._unpacked > self._limit or len(members) > MAX_ZIP_FILES:
            raise InputError(
                "Unpacked, it is larger than {limit} MB or holds over {files:,} files. Split it into smaller files.",
                limit=limit >> 20,
                files=MAX_ZIP_FILES,
            )
        return kind


def is_recording(name: str, data: bytes) -> bool:
    """An MP3 with no tags has too short a signature, so a name counts too, unless text follows it."""
    is_named = _RECORDING.search(PurePath(name).suffix) and _BINARY.search(data[:2048])
    return bool(is_named or _RECORDING.search(next(_media_types(data), "")))


def _refuse_other_kinds(data: bytes) -> None:
    for media_type in _media_types(data):
        for pattern, message in _NOT_TRANSCRIPTS.items():
            if re.search(pattern, media_type):
                raise InputError(message)
        if _RECORDING.search(media_type):
            raise recording_refused()


def recording_refused() -> IsRecording:
    return IsRecording("This is a recording. Add it as a file of its own, outside any zip.")


def _media_types(data: bytes) -> Iterator[str]:
    try:
        matches = puremagic.magic_string(data[:64])
    except (puremagic.PureError, ValueError):
        return
    is_binary = _BINARY.search(data[:2048])
    for match in matches:
        # A signature of plain letters, such as "FORM" or "free", can be something that was said.
        if match.confidence >= _LEAST_CONFIDENCE and (is_binary or match.byte_match[:1] in b"<{"):
            yield f"{match.mime_type} {match.extension}"
