"""The interface's language. Text is written in English and looked up in a gettext catalogue."""

import gettext
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from data.released import forward_moved_names

LANGUAGES = {"en": "English", "zh": "中文"}
CATALOGUES = Path(__file__).with_name("locale")

_language: ContextVar[Callable[[], str]] = ContextVar("language", default=lambda: "en")


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """For this block and this thread only: one process serves viewers who chose differently."""
    token = _language.set(lambda: language)
    try:
        yield
    finally:
        _language.reset(token)


def interface_language() -> str:
    return _language.get()()


def t(english: str, /, **values: object) -> str:
    # To gettext, the empty message is the catalogue's own header.
    text = english and _catalogue(interface_language()).gettext(english)
    return text.format(**values) if values else text


def plural(one: str, many: str, /, count: int, **values: object) -> str:
    """The form that fits `count`, which the text can quote as {count}."""
    text = _catalogue(interface_language()).ngettext(one, many, int(count))
    return text.format(count=int(count), **values)


def translatable(english: str) -> str:
    """Mark a constant for the catalogue. It is passed through `t` where it is shown."""
    return english


@cache
def _catalogue(language: str) -> gettext.NullTranslations:
    if language == "en" or language not in LANGUAGES:
        return gettext.NullTranslations()
    from babel.messages import mofile, pofile

    compiled = io.BytesIO()
    with (CATALOGUES / f"{language}.po").open("rb") as source:
        mofile.write_mo(compiled, pofile.read_po(source))
    compiled.seek(0)
    return gettext.GNUTranslations(compiled)


forward_moved_names(__name__)
