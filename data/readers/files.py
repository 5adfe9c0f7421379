"""Go through files, folders and zips, and hand each document to its reader."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from data.errors import InputError
from data.native import clean_text
from data.readers.contents import empty, read_document
from data.readers.documents import refusing_damage
from data.readers.draft import (
    MAX_FILE_BYTES,
    MAX_UNPACKED_BYTES,
    MAX_ZIP_DEPTH,
    Draft,
    Options,
    Problem,
)
from data.readers.kinds import Unpacking, is_recording, recording_refused
from data.released import forward_moved_names

_UTF8_FLAG = 0x800
_BESIDE_THE_DATA = ("license", "licence", "readme", "thumbs", "desktop")


def read_paths(paths: Iterable[Path], options: Options) -> Iterator[Draft | Problem]:
    """Files, and every file in a folder or below it."""
    for path in paths:
        files = [path]
        if path.is_dir():
            found = (file for file in path.rglob("*") if file.is_file())
            files = sorted(f for f in found if not _is_clutter(f.relative_to(path).as_posix()))
            if not files:
                yield Problem(clean_text(str(path)), InputError("This folder holds no files."))
        for file in files:
            # A name need not be valid in any encoding.
            name, folders = clean_text(str(file)), file.relative_to(path).parts[:-1]
            if options.folder_is_client:
                folders = folders or (file.resolve().parent.name,)
            try:
                if is_recording(name, data := read_bytes(file)):
                    yield Problem(name, recording_refused(), file)
                else:
                    yield from _Reading(options).file(name, data, folders)
            except InputError as error:
                yield Problem(name, error)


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
    yield from _Reading(options).file(clean_text(name), data, ())


class _Reading:
    """Of one file, with whatever is packed in it."""

    def __init__(self, options: Options) -> None:
        self._options, self._unpacking = options, Unpacking(MAX_UNPACKED_BYTES)

    def file(
        self, name: str, data: bytes, folders: tuple[str, ...], depth: int = 0
    ) -> Iterator[Draft | Problem]:
        try:
            kind = self._unpacking.kind_of(data)
            if kind == "zip":
                yield from self._archive(name, data, folders, depth)
                return
            for item in read_document(name, data, kind, self._options):
                if isinstance(item, Draft):
                    yield self._filed(item, name, tuple(map(clean_text, folders)))
                else:
                    yield Problem(name, item)
        except InputError as error:
            yield Problem(name, error)

    def _filed(self, draft: Draft, name: str, folders: tuple[str, ...]) -> Draft:
        draft.source, draft.folders = name, folders
        if self._options.folder_is_client and folders:
            draft.details.setdefault("client", folders[-1])
            if draft.session and not draft.session.client:
                draft.session = replace(draft.session, client=folders[-1])
        return draft

    def _archive(
        self, name: str, data: bytes, folders: tuple[str, ...], depth: int
    ) -> Iterator[Draft | Problem]:
        if depth >= MAX_ZIP_DEPTH:
            raise InputError(
                "Zip files are nested more than {limit} deep. Unpack them first.",
                limit=MAX_ZIP_DEPTH,
            )
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [
                m for m in archive.infolist() if not m.is_dir() and not _is_clutter(m.filename)
            ]
            if not members:
                raise empty()
            for member in sorted(members, key=lambda member: member.filename):
                path = PurePosixPath(_name_of(member).replace("\\", "/"))
                try:
                    with refusing_damage("zip"), archive.open(member) as file:
                        content = file.read(MAX_FILE_BYTES + 1)
                except InputError as error:
                    yield Problem(f"{name}/{path}", error)
                    continue
                yield from self.file(
                    f"{name}/{path}", content, folders + path.parts[:-1], depth + 1
                )


def _name_of(member: zipfile.ZipInfo) -> str:
    """Windows and macOS write names in their own encoding, and do not say so."""
    for encoding in () if member.flag_bits & _UTF8_FLAG else ("utf-8", "gb18030"):
        try:
            return member.filename.encode("cp437").decode(encoding)
        except UnicodeError:
            continue
    return member.filename


def _is_clutter(name: str) -> bool:
    path = PurePosixPath(name)
    hidden = any(part.startswith((".", "~$", "__MACOSX")) and part != ".." for part in path.parts)
    return hidden or path.stem.lower() in _BESIDE_THE_DATA


forward_moved_names(__name__)
