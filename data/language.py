"""Tell English and Chinese from each other, and from languages with no measured accuracy."""

import re

from data.transcript import Session

HAN = "\u3400-\u9fff\U00020000-\U0003134f"
MEASURED = {"en": "English", "zh": "Chinese"}
OTHER = "other"

_HAN = re.compile(f"[{HAN}]")
_KANA = re.compile("[\u3041-\u30fa]")
_WORD = re.compile(rf"[^\W\d_{HAN}]+")
# Frequent in any English conversation, and not words of its neighbours.
_ENGLISH = frozenset(
    "the and you that it what how my your with this have not but about like just know feel "  # noqa: SIM905
    "think are they she when would can don yes yeah hello thanks to of i be been very really".split()
)
_SAMPLE = 50_000


def count_han(text: str) -> int:
    return len(_HAN.findall(text))


def detect_language(text: str) -> str:
    """ "en", "zh" or "other". A mixture with a fair part of Chinese counts as Chinese."""
    text = text[:_SAMPLE]
    han, words = count_han(text), _WORD.findall(text.lower())
    if len(_KANA.findall(text)) > max(han, len(words)) / 4:
        return OTHER
    if han > len(words) / 4:
        return "zh"
    if len(words) < 12 and all(word.isascii() for word in words):
        return "en"
    return "en" if sum(word in _ENGLISH for word in words) > 0.14 * len(words) else OTHER


def language_of(session: Session) -> str:
    """The language of the words, which a file's own claim does not override."""
    return detect_language(" ".join(turn.text for turn in session.turns))
