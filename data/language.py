"""Tell English and Chinese from each other, and from languages with no measured accuracy."""

import re
from functools import cache

from lingua import Language, LanguageDetector, LanguageDetectorBuilder

from data.transcript import Session

HAN = "\u3400-\u9fff\U00020000-\U0003134f"
MEASURED = {"en": "English", "zh": "Chinese"}
OTHER = "other"

_HAN = re.compile(f"[{HAN}]")
_KANA = re.compile("[\u3041-\u30fa]")
_WORD = re.compile(rf"[^\W\d_{HAN}]+")
# Enough of English's neighbours to draw off any text in Latin letters that is not English.
_CANDIDATES = "English Spanish Dutch German French Italian Portuguese Swedish Danish Polish Czech Romanian Hungarian Turkish Vietnamese"
# "Hello." and "umm idk" could be anything, so English has the benefit of the doubt.
_LEAST_CHANCE_OF_ENGLISH, _FEWEST_LETTERS = 0.01, 12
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
    said = " ".join(words[:400])
    if said.isascii() and sum(map(len, words)) < _FEWEST_LETTERS:
        return "en"
    chance = _detector().compute_language_confidence(said, Language.ENGLISH)
    return "en" if chance >= _LEAST_CHANCE_OF_ENGLISH else OTHER


@cache
def _detector() -> LanguageDetector:
    """The larger models take 400 MB, and do little better at this one question."""
    languages = map(Language.from_str, _CANDIDATES.split())
    return LanguageDetectorBuilder.from_languages(*languages).with_low_accuracy_mode().build()


def language_of(session: Session) -> str:
    """The language of the words, which a file's own claim does not override."""
    return detect_language(" ".join(turn.text for turn in session.turns))
