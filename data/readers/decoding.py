"""From bytes to lines of text."""

import charset_normalizer

from data.errors import InputError
from data.readers.draft import MAX_LINES, UnknownEncoding

# Those of English and Chinese. Left to choose among all, the library often names a wrong one.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030", "big5", "cp950", "big5hkscs", "cp1252"]  # fmt: skip
OFFERED_ENCODINGS = [*ENCODINGS, "mac_roman", "cp1250", "cp1251", "shift_jis", "euc_kr"]


def decode(data: bytes, encoding: str | None = None) -> str:
    return decoded(data, encoding)[0]


def decoded(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the encoding that it was read in."""
    # An encoding that the user has named is taken however odd the result looks.
    told = {"cp_isolation": [encoding], "threshold": float("inf")} if encoding else {}
    found = charset_normalizer.from_bytes(data, **{"cp_isolation": ENCODINGS} | told).best()  # type: ignore[arg-type]
    if found is None:
        raise UnknownEncoding(
            "This is a binary file, or text that is damaged or in another encoding. "
            "Choose its encoding, or save it as UTF-8 text, Word, Excel or PDF."
        ).with_option("--encoding NAME")
    return str(found), found.encoding


def split_lines(text: str) -> list[str]:
    """Only at real line ends: `str.splitlines` would also cut inside a Zoom message."""
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise InputError(
            "It has over {limit:,} lines. Split it into smaller files.", limit=MAX_LINES
        )
    # Byte-order marks stand inside files that were joined, and DOS ends a file with Ctrl-Z.
    text = text.replace("\0", "").replace("\ufeff", "").rstrip("\x1a")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").split("\n")
