"""Read the list of messages, segments or words that an `Export` describes."""

import datetime as dt
import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, islice
from typing import Any

from data import native
from data.errors import InputError
from data.readers import asides, times
from data.readers.draft import (
    MAX_SESSION_CHARACTERS,
    NO_WORDS,
    NOT_SPEECH,
    Draft,
    SetAside,
    Utterance,
    check_length,
)
from data.readers.exports import EXPORTS, Export
from data.readers.parts import join_pieces
from data.readers.speakers import role_named, tidy_names
from data.readers.timing import add_column_times

# Innermost first: a record, and those that it stands in.
Scope = tuple[Any, ...]
_MACHINERY = ("system", "developer", "tool", "function")
_SAMPLE = 30


def export_of(value: dict[str, Any]) -> Export | None:
    for export in EXPORTS:
        first = list(islice(_records(value, export.records), _SAMPLE))
        is_signed = all(
            any(_value(x, path) is not None for x in first) for path in export.sign.split()
        )
        if is_signed and any(_first(x[:1], export.text) is not None for x in first):
            return export
    return None


def read_messages(value: dict[str, Any], export: Export) -> Draft:
    records = list(islice(_records(value, export.records), MAX_SESSION_CHARACTERS // 2))
    draft = Draft(export.name, is_captions=export.is_heard, is_typed=export.is_heard)
    text_paths, start_paths, end_paths = (
        _in_use(records, x) for x in (export.text, export.start, export.end)
    )
    starts, ends, length = list[str](), list[str](), 0
    for number, (scope, speaker) in enumerate(
        zip(records, _speakers(records, export), strict=True), 1
    ):
        if not isinstance(scope[0], dict):
            raise InputError("Message {number} has no speaker and text.", number=number)
        text = _text_of(_first(scope[:1], text_paths), export)
        check_length(length := length + len(text))
        if not text or (speaker or "").lower() in _MACHINERY or _is_unsaid(scope[0], text, export):
            if text or not export.is_heard:
                draft.set_aside.append(SetAside(number, text, NOT_SPEECH if text else NO_WORDS))
            continue
        start, end = (_first(scope[:1], x) for x in (start_paths, end_paths))
        last = draft.utterances[-1] if draft.utterances else None
        if export.is_heard and last and last.speaker == speaker and _goes_on(last.text, text):
            last.text, ends[-1] = join_pieces([last.text, text]), _stamp(end) or ends[-1]
            continue
        label = scope[0].get("label")
        label = label if isinstance(label, str) else None
        draft.utterances.append(Utterance(speaker, text, label=label, line=number))
        starts.append(_stamp(start))
        ends.append(_stamp(end))
    add_column_times(draft, starts, ends, unit=export.unit or start_paths)
    if day := _day_of(min(filter(None, starts), default=""), start_paths):
        draft.details["date"] = day
    return draft


def _goes_on(before: str, text: str) -> bool:
    """Single words are gathered into sentences, so that two channels can be put in order."""
    is_word = " " not in text and len(text) < (30 if text.isascii() else 5)
    return is_word and (
        not text[0].isalnum() or (before[-1] not in ".?!。？！" and len(before) < 300)
    )


def _speakers(records: list[Scope], export: Export) -> list[str | None]:
    """From the first path that tells two apart. A record that names nobody is the last one's."""
    paths = _in_use(records, export.speaker).split()
    if export.speaker_id:
        ids = [_own_or_outer(x, export.speaker_id) for x in records]
        named: dict[str | None, str | None] = {}
        for path in reversed(paths):
            given = zip(ids, (_own_or_outer(x, path) for x in records), strict=True)
            named |= {key: name for key, name in given if name}
        found = [named.get(key) for key in ids]
    else:
        columns = ([_own_or_outer(x, path) for x in records] for path in paths)
        tried = [next(columns, None) or list[str | None]([None] * len(records))]
        while len(set(tried[-1]) - {None}) < 2 and (column := next(columns, None)):
            tried.append(column)
        found = tried[-1] if len(set(tried[-1]) - {None}) > 1 else tried[0]
    if (
        export.turn_mark
        and not any(found)
        and any(marks := [bool(_value(x[:1], export.turn_mark)) for x in records])
    ):
        found = [str(sum_ % 2 + 1) for sum_ in accumulate([0, *marks[:-1]])]
    clean = export.clean or str
    names = {x: native.clean_text(clean(str(x)).strip())[:200] for x in set(found) if x is not None}
    names = {x: name.lower() if role_named(name) else name for x, name in names.items()}
    spelling = tidy_names([names[x] for x in found if x is not None] * 2)
    speakers: list[str | None] = []
    for x in found:
        speakers.append(
            spelling[names[x]] if x is not None and names[x] else next(reversed(speakers), None)
        )
    return speakers


def _own_or_outer(scope: Scope, path: str) -> str | None:
    # The file's own name or channel is nobody's.
    value = _value(scope[:-1], path)
    return None if value is None or isinstance(value, dict | list) else str(value)


def _is_unsaid(record: dict[str, Any], text: str, export: Export) -> bool:
    for path, marks in export.unsaid.items():
        if (value := _value((record,), path)) is not None and (marks is None or value in marks):
            return True
    patterns = asides.STAGE_DIRECTION if export.is_heard else asides.NOTICE
    return len(text) < 200 and bool(patterns.fullmatch(text))


def _text_of(content: Any, export: Export) -> str:
    """A string, or the text among its pieces. Thinking and pictures are not said."""
    if not isinstance(content, str):
        parts = content if isinstance(content, list) else [content]
        texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
        content = export.joint.join(text for text in texts if isinstance(text, str))
    content = content.replace("[SPEAKER_TURN]", "") if export.turn_mark else content
    return native.clean_text((export.clean(content) if export.clean else content).strip())


def _stamp(value: Any) -> str:
    return "" if value is None else str(value)[:80]


def _day_of(stamp: str, unit: str) -> dt.date | None:
    found = re.search(rf"{times.DATE}|^1\d{{9}}", stamp) if "Tick" not in unit else None
    days = set(times.readings_of(found[0]).values()) if found else set()
    return days.pop() if len(days) == 1 else None


def _records(value: Any, path: str, above: Scope = ()) -> Iterator[Scope]:
    head, _, rest = path.partition("*")
    items = _value((value,), head.strip("."))
    for place, item in enumerate(items if isinstance(items, list) else ()):
        scope = above or ({"#": place}, value)
        if rest:
            yield from _records(item, rest, (item, *scope))
        else:
            yield item, *scope


def _in_use(records: list[Scope], paths: str) -> str:
    """Looking for each of many keys in each record would take most of the time."""
    keys = {key for scope in records for x in scope[:-1] if isinstance(x, dict) for key in x}
    return " ".join(path for path in paths.split() if _steps(path)[0] in keys)


def _first(scope: Scope, paths: str) -> Any:
    for path in paths.split():
        if (value := _value(scope, path)) not in (None, []):
            return value
    return None


def _value(scope: Scope, path: str) -> Any:
    for value in scope:
        try:
            for step in _steps(path):
                value = None if isinstance(value, str) else value[step]
        except (LookupError, TypeError):
            continue
        if value is not None:
            return value
    return None


@cache
def _steps(path: str) -> tuple[str | int, ...]:
    return tuple(int(x) if x.lstrip("-").isdigit() else x for x in path.split("."))
