"""The interface's language. Text is written in English and looked up in zh.json for Chinese."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path

LANGUAGES = {"en": "English", "zh": "中文"}

_current: Callable[[], str] = lambda: "en"  # noqa: E731


def follow(current: Callable[[], str]) -> None:
    """Ask `current` on every lookup: one process serves viewers who chose differently."""
    global _current
    _current = current


def interface_language() -> str:
    return _current()


def t(english: str, /, **values: object) -> str:
    text = _chinese().get(english, english) if _current() == "zh" else english
    return text.format(**values) if values else text


def later(english: str) -> str:
    """Mark a constant for the catalogue. It is passed through `t` where it is shown."""
    return english


@cache
def _chinese() -> dict[str, str]:
    return dict(json.loads(Path(__file__).with_name("zh.json").read_text(encoding="utf-8")))
