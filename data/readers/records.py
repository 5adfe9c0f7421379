"""Read JSON: find the conversations in a file, and the `Export` that describes each."""

import json
import re
from collections.abc import Iterator
from typing import Any

from data import native
from data.errors import InputError
from data.readers.decoding import split_lines
from data.readers.draft import (
    NOT_SPEECH,
    Draft,
    Found,
    Options,
    SetAside,
    Utterance,
    check_turn_count,
)
from data.readers.exports import COLLECTIONS, Export
from data.readers.lines import read_lines
from data.readers.messages import export_of, read_messages
from data.taxonomy import ROLES

_SESSION_KEY = re.compile(
    r"(?:session|conversation|conv|dialog(?:ue)?|transcript)_?(?:id|no|number)?|chat_?id", re.I
)
_TEXT_KEYS = Export("", "").text.split()
_MAX_VALUES = 6_000_000


def looks_like_json(text: str) -> bool:
    return bool(re.match(r'\s*(?:\{\s*["}]|\[\s*(?:[{\]"]|\[\s*[{\["]))', text[:2000]))


def page_in_json(text: str) -> str | None:
    """oTranscribe keeps its transcript as HTML, in one field."""
    is_page = re.match(r'\s*\{\s*"text": ?"<p', text[:100])
    value = next(_values(text))[1] if is_page else None
    return native.clean_text(value["text"]) if isinstance(value, dict) else None


def read_json(text: str) -> Iterator[Found]:
    if text.count("{") + text.count("[") + text.count(",") > _MAX_VALUES:
        raise InputError(
            "It holds over {limit:,} values. Split it into smaller files.", limit=_MAX_VALUES
        )
    values = list(_values(text))
    if len(values) == 1:
        values = list(enumerate(_members(values[0][1]), 1))
    if values and all(isinstance(value, str) for _, value in values):
        # CPsyCoun's test set: a list of "Speaker: text".
        yield read_lines([native.clean_text(value) for _, value in values], Options())
        return
    if any(_is_message(value) for _, value in values[:5]):
        yield from (value for _, value in values if isinstance(value, InputError))
        messages = [value for _, value in values if not isinstance(value, InputError)]
        values = list(enumerate(_by_session(messages), 1))
    # An account's export lists the chats in which nothing was said, too.
    values = [x for x in values if not _is_unused_chat(x[1])] or values
    for number, value in values:
        try:
            yield value if isinstance(value, InputError) else _conversation(value)
        except InputError as error:
            yield (
                InputError("Session {number}: {cause}", number=number, cause=error)
                if len(values) > 1
                else error
            )


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """The file's one value, or one for each line."""
    try:
        yield 1, json.loads(text, strict=False)
        return
    except (ValueError, RecursionError) as error:
        place = getattr(error, "lineno", 1)
    # Inside a string it is part of what was said, and `split_lines` would drop it.
    text = re.sub("(?<=[^\r\n])\ufeff", r"\\ufeff", text)
    lines = [(number, line) for number, line in enumerate(split_lines(text), 1) if line.strip()]
    if (
        sum(line.startswith("{") and line.rstrip().endswith("}") for _, line in lines[:50]) < 1
        or len(lines) == 1
    ):
        raise InputError(
            "The JSON is damaged, cut short or nested too deeply at line {line}. Export it again.",
            line=place,
        )
    for number, line in lines:
        try:
            yield number, json.loads(line, strict=False)
        except (ValueError, RecursionError):
            yield number, InputError("Line {line} is not valid JSON. Export it again.", line=number)


def _members(value: Any) -> list[Any]:
    """A file's conversations, or its messages if it is only a list of them."""
    for path in COLLECTIONS if isinstance(value, dict) else ():
        inner = value
        for key in path.split("."):
            inner = inner.get(key) if isinstance(inner, dict) else None
        if isinstance(inner, list) and inner and not _is_message(inner[0]):
            return inner
    if isinstance(value, dict) and _is_by_column(value):
        rows = next(iter(value.values()))
        return [{name: column.get(row) for name, column in value.items()} for row in rows]
    if isinstance(value, dict) and isinstance(messages := value.get("messages"), list):
        several = _by_session(messages)
        return several if len(several) > 1 else [value]
    return value if isinstance(value, list) else [value]


def _is_by_column(value: dict[str, Any]) -> bool:
    """As pandas writes a table."""
    return 1 < len(value) < 100 and all(isinstance(x, dict) and "0" in x for x in value.values())


def _is_unused_chat(value: Any) -> bool:
    return isinstance(value, dict) and [] in (value.get("chat_messages"), value.get("messages"))


def _by_session(messages: list[Any]) -> list[dict[str, Any]]:
    first = next((x for x in messages if isinstance(x, dict)), {})
    key = next((x for x in first if _SESSION_KEY.fullmatch(x)), None)
    groups: dict[str | None, list[Any]] = {}
    name = None
    for message in messages:
        if key and isinstance(message, dict) and message.get(key) is not None:
            name = str(message[key])
        groups.setdefault(name, []).append(message)
    return [{"id": name, "messages": group} for name, group in groups.items()]


def _conversation(value: Any) -> Draft:
    if not isinstance(value, dict):
        value = {"messages": value}
    if "format_version" in value or _has_native_turns(value):
        check_turn_count(len(turns) if isinstance(turns := value.get("turns"), list) else 0)
        session = native.from_record(value)
        said = [Utterance(turn.role, turn.text, turn.time) for turn in session.turns]
        return Draft("CounselScope", said, session=session)
    unused: list[str] = []
    try:
        if isinstance(value.get("mapping"), dict):
            value, unused = _chosen_branch(value)
        elif isinstance(value.get("history"), list) and "instruction" in value:
            value = _instruction_pairs(value)
        elif (
            isinstance(results := value.get("results"), dict)
            and not results.get("audio_segments")
            and ("items" in results or "channel_labels" in results)
        ):
            value = _aws_words(results)
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise InputError("Parts of this export are missing. Export it again.") from error
    if (export := export_of(value)) is None:
        raise InputError(
            'This JSON holds no conversation. It needs a list of "turns", "messages" or "segments".'
        )
    draft = read_messages(value, export)
    draft.set_aside += [SetAside(None, native.clean_text(text), NOT_SPEECH) for text in unused]
    if isinstance(value.get("id"), str | int) and export.name == "JSON messages":
        draft.details["id"] = native.clean_text(str(value["id"]))
    if isinstance(title := value.get("title") or value.get("name"), str):
        draft.details["title"] = native.clean_text((export.clean or str)(title))[:200]
    # KokoroChat's clients rate each session from 0 to 100.
    for name in ("review_by_client_en", "review_by_client_jp", "review_by_client"):
        review = value.get(name)
        score = review.get("score", review.get("点数")) if isinstance(review, dict) else None
        if isinstance(score, int | float) and 0 <= score <= 100:
            draft.details |= {"score": score, "score_min": 0, "score_max": 100}
    return draft


def _has_native_turns(value: dict[str, Any]) -> bool:
    turns = value.get("turns")
    return isinstance(turns, list) and any(
        isinstance(turn, dict) and str(turn.get("role")).lower() in ROLES for turn in turns
    )


def _is_message(value: Any) -> bool:
    if not isinstance(value, dict) or not any(key in value for key in _TEXT_KEYS):
        return False
    # A segment lists its words, too.
    return (
        export_of({k: x for k, x in value.items() if k != "words" or "start" not in value}) is None
    )


def _chosen_branch(tree: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """ChatGPT keeps every answer that was asked for again. The others are given as text."""
    nodes, path = dict(tree["mapping"]), []
    name = tree.get("current_node") or next(reversed(nodes))
    while name in nodes:
        path.append(node := nodes.pop(name))
        name = node.get("parent")
    others = (x["message"]["content"].get("parts", ()) for x in nodes.values() if x.get("message"))
    messages = [node["message"] for node in reversed(path) if node.get("message")]
    return tree | {"messages": messages}, [
        x for parts in others for x in parts if isinstance(x, str)
    ]


def _instruction_pairs(value: dict[str, Any]) -> dict[str, Any]:
    """CPsyCoun as a tuning set: earlier exchanges in `history`, the last beside it."""
    pairs = [*value["history"], [value["instruction"], value.get("output")]]
    return {
        "messages": [
            {"role": role, "text": text}
            for pair in pairs
            if isinstance(pair, list)
            for role, text in zip(("client", "counselor"), pair, strict=False)
        ]
    }


def _aws_words(results: dict[str, Any]) -> dict[str, Any]:
    """Older output lists words and speakers apart. Punctuation has no time and no speaker."""
    speaker_at = {
        item["start_time"]: segment["speaker_label"]
        for segment in (results.get("speaker_labels") or {}).get("segments", [])
        for item in segment["items"]
    }
    words = [
        {
            "speaker_label": channel.get("channel_label") or speaker_at.get(item.get("start_time")),
            "text": item["alternatives"][0]["content"],
        }
        | item
        for channel in (results.get("channel_labels") or {}).get("channels") or [results]
        for item in channel["items"]
    ]
    return {"results": {"audio_segments": words}}
