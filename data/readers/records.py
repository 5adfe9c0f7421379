"""Read JSON: the native format, speech recognisers, chat-model messages and research sets."""

import json
import re
from collections.abc import Iterator
from typing import Any

from data import native
from data.errors import InputError
from data.readers import times
from data.readers.decoding import split_lines
from data.readers.draft import NO_WORDS, NOT_SPEECH, Draft, Found, Options, SetAside, Utterance
from data.readers.lines import check_turn_count, join_pieces, read_lines
from data.readers.speakers import role_named
from data.taxonomy import ROLES

_LISTS = ("messages", "dialog", "dialogue", "conversation", "conversations", "contents", "utterances", "segments", "turns", "transcript")  # fmt: skip
_SPEAKER = ("role", "speaker", "speaker_label", "from", "author", "sender", "speaker_name", "name")
_TEXT = ("content", "text", "utterance", "transcript", "value", "message", "parts")
_TIME = ("start", "start_time", "time", "timestamp")
_END = ("end", "end_time")
_MACHINERY = ("system", "developer", "tool", "function")
_MAX_VALUES = 6_000_000


def looks_like_json(text: str) -> bool:
    return bool(re.match(r'\s*(?:\{\s*["}]|\[\s*(?:[{\]"]|\[\s*[{\["]))', text[:2000]))


def read_json(text: str) -> Iterator[Found]:
    if text.count("{") + text.count("[") + text.count(",") > _MAX_VALUES:
        raise InputError(
            "It holds over {limit:,} values. Split it into smaller files.", limit=_MAX_VALUES
        )
    values = list(_values(text))
    if len(values) == 1 and isinstance(values[0][1], list):
        values = list(enumerate(values[0][1], 1))
    if values and all(isinstance(value, str) for _, value in values):
        # CPsyCoun's test set: a list of "Speaker: text".
        yield read_lines([native.clean_text(value) for _, value in values], Options())
        return
    if any(_is_message(value) for _, value in values[:5]):
        yield from (value for _, value in values if isinstance(value, InputError))
        values = [(1, [value for _, value in values if not isinstance(value, InputError)])]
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


def _conversation(value: Any) -> Draft:
    if isinstance(value, list):
        return _messages(value)
    if not isinstance(value, dict):
        value = {}
    if "format_version" in value or _has_native_turns(value):
        check_turn_count(len(turns) if isinstance(turns := value.get("turns"), list) else 0)
        session = native.from_record(value)
        said = [Utterance(turn.role, turn.text, turn.time) for turn in session.turns]
        return Draft("CounselScope", said, session=session)
    if isinstance(value.get("results"), dict):
        return _aws(value["results"])
    if isinstance(value.get("history"), list) and "instruction" in value:
        return _instruction_pairs(value)
    key = next((key for key in _LISTS if isinstance(value.get(key), list)), None)
    if key is None:
        raise InputError(
            'This JSON holds no conversation. It needs a list of "turns", "messages" or "segments".'
        )
    draft = _messages(value[key])
    draft.is_captions = key == "segments"
    if isinstance(value.get("id"), str | int):
        draft.details["id"] = native.clean_text(str(value["id"]))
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
    if not isinstance(value, dict) or any(isinstance(value.get(key), list) for key in _LISTS):
        return False
    return any(key in value for key in _TEXT)


def _field(record: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next((record[key] for key in keys if record.get(key) is not None), None)


def _text_of(content: Any) -> str:
    """A string, or the text parts of a chat model's message. Thinking and pictures are not said."""
    parts = content if isinstance(content, list) else [content]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return native.clean_text("\n".join(text for text in texts if isinstance(text, str)).strip())


def _messages(records: list[Any]) -> Draft:
    check_turn_count(len(records) // 5)
    draft, speaker, is_dated = Draft("JSON messages"), None, False
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise InputError("Message {number} has no speaker and text.", number=number)
        text, who = _text_of(_field(record, _TEXT)), _field(record, _SPEAKER)
        who = _field(who, _SPEAKER) if isinstance(who, dict) else who
        who = None if who is None else native.clean_text(str(who).strip())
        if not text or (who or "").lower() in _MACHINERY:
            draft.set_aside.append(SetAside(number, text, NOT_SPEECH if text else NO_WORDS))
            continue
        speaker = (who.lower() if role_named(who) else who) if who else speaker
        stamp = str(_field(record, _TIME))[:60]
        time = times.parse_number(stamp)
        if re.match(times.DATE, stamp) or (time or 0) > 1e9:
            is_dated = True
            if len(days := set(times.readings_of(stamp).values())) == 1:
                draft.details.setdefault("date", days.pop())
        time = times.seconds_in(stamp) if time is None else time / (1000 if time > 1e12 else 1)
        label = record.get("label")
        end = None if is_dated else times.parse_number(str(_field(record, _END)))
        draft.utterances.append(
            Utterance(speaker, text, time, label if isinstance(label, str) else None, end)
        )
    if is_dated:
        for utterance, time in zip(
            draft.utterances, times.since_first([u.time for u in draft.utterances]), strict=True
        ):
            utterance.time = time
    return draft


def _instruction_pairs(value: dict[str, Any]) -> Draft:
    """CPsyCoun as a tuning set: earlier exchanges in `history`, the last beside it."""
    pairs = [*value["history"], [value["instruction"], value.get("output")]]
    return _messages(
        [
            {"role": role, "text": text}
            for pair in pairs
            if isinstance(pair, list)
            for role, text in zip(("client", "counselor"), pair, strict=False)
        ]
    )


def _aws(results: dict[str, Any]) -> Draft:
    try:
        segments = results.get("audio_segments") or _aws_words(results)
        draft = _messages(
            [s | {"speaker": s.get("speaker_label") or s.get("channel_label")} for s in segments]
        )
    except (KeyError, TypeError, AttributeError, IndexError, ValueError) as error:
        raise InputError(
            "This looks like AWS Transcribe's output, but parts are missing. Export it again."
        ) from error
    draft.layout, draft.is_captions = "AWS Transcribe", True
    return draft


def _aws_words(results: dict[str, Any]) -> list[dict[str, Any]]:
    """Older output lists words and speakers apart. Punctuation has no time and no speaker."""
    speaker_at = {
        item["start_time"]: segment["speaker_label"]
        for segment in (results.get("speaker_labels") or {}).get("segments", [])
        for item in segment["items"]
    }
    channels = (results.get("channel_labels") or {}).get("channels", [])
    words: list[tuple[float, str | None, str]] = []
    end_at = {}
    for channel in channels or [results]:
        for item in channel["items"]:
            content = item["alternatives"][0]["content"]
            if "start_time" in item:
                speaker = channel.get("channel_label") or item.get("speaker_label")
                end_at[float(item["start_time"])] = item.get("end_time")
                words.append(
                    (
                        float(item["start_time"]),
                        speaker or speaker_at.get(item["start_time"]),
                        content,
                    )
                )
            elif words:
                words[-1] = (*words[-1][:2], words[-1][2] + content)
    runs: list[dict[str, Any]] = []
    for start, speaker, word in sorted(words, key=lambda entry: entry[0]):
        if (
            not runs
            or speaker != runs[-1]["speaker_label"]
            or runs[-1]["words"][-1][-1:] in ".?!。？！"
        ):
            runs.append({"start": start, "speaker_label": speaker, "words": []})
        runs[-1]["words"].append(word)
        runs[-1]["end"] = end_at[start]
    return [run | {"text": join_pieces(run["words"])} for run in runs]
