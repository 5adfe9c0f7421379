"""Spellings that count as the same: for the model, for search, and for names and codes."""

import re
import unicodedata
from functools import cache
from typing import Any

from data.language import count_han

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")


def folded(text: str) -> str:
    """Whatever its case, spacing, line breaks, quotation marks and Unicode form."""
    text = unicodedata.normalize(
        "NFKC", _INVISIBLE.sub("", text).replace("´", "'").replace("ʼ", "'")
    )
    return " ".join(text.translate(_STRAIGHT_QUOTES).casefold().split())


def folded_code(code: str) -> str:
    """ "C 1" and "c1" are one client."""
    return folded(code).replace(" ", "")


def normalised(text: str) -> str:
    """As the encoders were trained on it."""
    text = re.sub(r"\s+", " ", unicodedata.normalize("NFKC", text)).strip()
    text = text.translate(_STRAIGHT_QUOTES)
    if count_han(text):
        text = simplified(text)
    # Without a mark of some kind the encoder could not tell where a chat line ends.
    return text + ";" if text[-1:].isalnum() else text


def simplified(text: str) -> str:
    return str(_to_simplified().convert(text))


@cache
def _to_simplified() -> Any:
    import opencc

    return opencc.OpenCC("t2s")
