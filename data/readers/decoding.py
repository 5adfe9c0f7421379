"""From bytes to text, or to a message that says what the file is."""

import codecs
import re

import charset_normalizer

from data.errors import InputError
from data.i18n import later
from data.language import count_han
from data.readers.draft import MAX_LINES

_MARKS = [
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
_NOT_TRANSCRIPTS = [
    (
        rb"ID3[\x02-\x04]|\xff[\xfb\xf3\xf2\xf1\xf9]|RIFF....(WAVE|AVI )|OggS\0|fLaC|....ftyp"
        rb"|\x1aE\xdf\xa3|#!AMR|.?#!SILK|FORM....AIF|0&\xb2u",
        later(
            "This is a sound or video recording. Transcribe it first, with speakers "
            "(WhisperX does so on your own machine), then open the transcript."
        ),
    ),
    (
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP",
        later("This is a picture. Run text recognition (OCR) on it, then open the text."),
    ),
    (
        rb"\xd0\xcf\x11\xe0",
        later(
            "This is an old or password-protected Word or Excel file. "
            "Save it as .docx or .xlsx with no password."
        ),
    ),
    (rb"\{\\rtf", later("This is a rich-text (RTF) file. Save it as .docx or as plain text.")),
    (
        rb"(?i:\s{0,20}<(!doctype html|html|\?xml))",
        later("This is a web page or XML. Copy the conversation from it and paste that."),
    ),
    (
        rb"Rar!\x1a|7z\xbc\xaf|\x1f\x8b",
        later("Only zip archives can be opened. Unpack this one and open the files inside."),
    ),
]
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
# Any Chinese conversation is full of these, in either script; a wrong decoding is not.
_COMMON_HAN = re.compile("[的我你是不了一有在好这這很么麼说說想就都也吗嗎嗯师師来來。，：？]")
_SAMPLE = 200_000


def decode(data: bytes) -> str:
    for signature, message in _NOT_TRANSCRIPTS:
        if re.match(signature, data, re.DOTALL):
            raise InputError(message)
    text = _as_text(data)
    if text is None or len(_CONTROL.findall(text[:_SAMPLE])) > len(text[:_SAMPLE]) / 100:
        raise InputError(
            "This is a binary file, or text in an encoding that could not be told. "
            "Save the transcript as UTF-8 text, Word, Excel or PDF."
        )
    return text.replace("\0", "").replace("\ufeff", "").rstrip("\x1a")


def split_lines(text: str) -> list[str]:
    """Only at real line ends: `str.splitlines` would also cut inside a Zoom message."""
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise InputError(
            "It has over {limit:,} lines. Split it into smaller files.", limit=MAX_LINES
        )
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _as_text(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return _strictly(data, encoding)
    sample = data[:_SAMPLE]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > max(len(sample) / 200, 1):
        guesses = [_strictly(data, encoding) for encoding in ("utf-16-le", "utf-16-be")]
        return max(filter(None, guesses), key=lambda text: text.count("\n"), default=None)
    if (text := _strictly(data, "utf-8")) is not None:
        return text
    lenient = sample.decode("utf-8", "replace")
    if sum(c > "\x7f" for c in lenient) > 5 * lenient.count("\ufffd"):
        raise InputError("It is UTF-8 text with damaged bytes in it. Export or save it again.")
    chinese = filter(None, (_strictly(data, code) for code in ("gb18030", "cp950", "big5hkscs")))
    if (text := max(chinese, key=_chinese_share, default=None)) and _chinese_share(text) > 0.1:
        return text
    if sum(byte > 127 for byte in sample) < len(sample) / 5:
        return _strictly(data, "cp1252")
    guess = charset_normalizer.from_bytes(sample, threshold=0.1).best()
    return _strictly(data, guess.encoding) if guess and guess.coherence > 0.3 else None


def _strictly(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except UnicodeError:
        return None


def _chinese_share(text: str) -> float:
    return len(_COMMON_HAN.findall(text[:_SAMPLE])) / (count_han(text[:_SAMPLE]) + 5)
