"""Word lists as a check on a language model: does a sentence bring in what the client never said?"""

import re
from functools import cache

from data.folding import folded
from data.language import HAN
from data.practice.phrases import phrases

_NEGATION = re.compile(
    r"\b(?:not|no|never|nobody|nothing|cannot|unable|without)\b|n't|[不没沒无無别未]"
)
_CLAUSE = re.compile(r"[,.;!?，。；！？]|\b(?:but|because|and|so|when|that|if|about)\b")
_SOMEONE_ELSE = re.compile(r"\b(?:he|she|they|him|her|them|his|their|you)\b|[他她你您]", re.I)
_ONESELF = re.compile(r"\bI\b|我")
_ENDING = re.compile(r"(?<=\w{3})(?:ingly|ing|edly|ed|ness|ment|ly|ies|es|s|e|y)$")
_IRREGULAR = {
    "mom": "mother",
    "mum": "mother",
    "dad": "father",
    "kids": "child",
    "children": "child",
}
_CHINESE_GLUE = set(
    "的了是在我你您他她它们这那有和也就都很还又而但因为所以对于会能要到得着过个一吗呢吧啊什么怎样如果让被把说不没些种点里哪可先"
)


def names_a_feeling(text: str, language: str | None) -> bool:
    feelings = f"{phrases(language).feelings} {phrases(language).signs}"
    if language == "zh":
        return any(word in text for word in feelings.split())
    return bool(content_of(text) & content_of(feelings))


def content_of(text: str) -> set[str]:
    """English stems, Chinese characters and numbers, without the words that any sentence has."""
    words = re.findall(rf"[{HAN}]|\d+|[a-z]+", re.sub(r"\w+n't|'\w+", " ", folded(text)))
    return set(map(_stem, words)) - _glue()


def invents(reply: str, said: str, language: str | None, *, may_name_feelings: bool) -> bool:
    own = phrases(language)
    new = content_of(reply) - content_of(said) - _free(language, may_name_feelings)
    # A small model also copies from its examples.
    examples = " ".join(x for way in own.ways.values() for x in way.examples[1::2]) * (
        language != "zh"
    )
    names = " ".join(re.findall(r"\d+|[A-Z]\w+", reply))
    is_weighty = new & content_of(f"{own.facts} {own.feelings} {examples} {names}")
    return bool(is_weighty) or len(new) > 1 + (language == "zh")


def taken_up(reply: str, said: str, language: str | None) -> set[str]:
    return (content_of(reply) & content_of(said)) - _free(language, False)


def reverses(reply: str, said: str, language: str | None) -> bool:
    """Whether a clause denies what the client's nearest clause affirms, or the other way round."""
    theirs = _CLAUSE.split(folded(said))
    for clause in _CLAUSE.split(folded(reply)):
        shared = [len(taken_up(clause, x, language)) for x in theirs]
        nearest = (x for x, count in zip(theirs, shared, strict=True) if count == max(shared))
        is_denied = bool(_NEGATION.search(clause))
        if max(shared) >= 2 - is_denied and all(
            bool(_NEGATION.search(x)) != is_denied for x in nearest
        ):
            return True
    return False


@cache
def _free(language: str | None, with_feelings: bool) -> set[str]:
    own = phrases(language)
    starts = " ".join(start for way in own.ways.values() for start in way.starts)
    return content_of(f"{own.general} {starts} {own.feelings * with_feelings}")


def _stem(word: str) -> str:
    word = _IRREGULAR.get(word, word)
    return _ENDING.sub("", word)[:6]


@cache
def _glue() -> set[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return set(map(_stem, ENGLISH_STOP_WORDS - {"alone", "empty", "fire"})) | _CHINESE_GLUE


def is_plain(text: str, language: str | None) -> bool:
    """Short, with something in it, and about the speaker alone: a small model mixes people up."""
    substance = len(taken_up(text, text, language)) / (2 if language == "zh" else 1)
    return 3 <= substance <= 12 and not _SOMEONE_ELSE.search(text) and bool(_ONESELF.search(text))
