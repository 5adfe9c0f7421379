"""The native format: JSON Lines, one session a line. See docs/format.md."""

import datetime as dt
import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec

from data.annotations import Annotation, Annotations, Source
from data.errors import InputError
from data.heard import Timing
from data.implied_sources import implied_source
from data.instruments import Range
from data.meeting import Meeting
from data.moments import LEARNED_KINDS, Suggestion
from data.native_study import measures_in, variables_in
from data.native_writing import FORMAT_VERSION as FORMAT_VERSION
from data.native_writing import Record as Record
from data.native_writing import to_line as to_line
from data.native_writing import to_record as to_record
from data.ratings import checked_rating
from data.rubric import Assessment
from data.scheme import CUES, LAYERS, SENTENCE_LAYERS, STAGING, SYMPTOMS, TURN_LAYERS, Layer, Value
from data.taxonomy import ROLES, Role, find_label, labels_of
from data.transcript import (
    NOTE_NAMES,
    Mark,
    Note,
    OwnCode,
    Practice,
    Prediction,
    Review,
    Sentence,
    Session,
    Turn,
)


def read_files(paths: Iterable[Path]) -> list[Session]:
    """Strictly read native files, as for training: the first bad line refuses them all."""
    sessions = []
    for path in paths:
        try:
            lines = path.read_text(encoding="utf-8-sig").split("\n")
        except (OSError, UnicodeError) as error:
            raise InputError(f"Cannot read {path}. Give a native file in UTF-8.") from error
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    sessions.append(from_record(json.loads(line)))
            except (ValueError, RecursionError) as error:
                raise InputError(
                    f"{path}, line {number} is not JSON. Run `counselscope convert` on it first."
                ) from error
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error}") from error
    return sessions


def from_record(record: Any) -> Session:
    if not isinstance(record, dict) or not isinstance(record.get("turns"), list):
        raise InputError('A session must be an object with a list of "turns".')
    if (_number(record, "format_version") or FORMAT_VERSION) > FORMAT_VERSION:
        raise InputError("This file was written by a newer CounselScope. Upgrade to read it.")
    model = _text(record, "model")
    turns = []
    for number, turn in enumerate(record["turns"], 1):
        try:
            turns.append(_turn(turn, model))
        except InputError as error:
            raise InputError(f"Turn {number}: {error}") from error
    score, low, high = checked_rating(
        *(_number(record, key) for key in ("score", "score_min", "score_max"))
    )
    scales = _typed(record, "measure_scales", dict[str, Range]) or {}
    practice = _typed(record, "practice", Practice)
    if practice and not 0 < practice.first_turn <= len(turns):
        practice = None
    return Session(
        turns=tuple(turns),
        id=_text(record, "id"),
        title=_text(record, "title"),
        language=_text(record, "language"),
        counselor=_text(record, "counselor"),
        client=_text(record, "client"),
        date=_date(record),
        score=score,
        score_min=low,
        score_max=high,
        lower_is_better=record.get("lower_is_better") is True,
        tags=tuple(clean_text(str(tag)) for tag in _items(record, "tags")),
        group=_text(record, "group"),
        invented=record.get("invented") is True or practice is not None,
        practice=practice,
        measures=measures_in(_mapping(record, "measures"), scales),
        scales=scales,
        variables=variables_in(_mapping(record, "variables")),
        notes=tuple(_note(note, turns) for note in _objects(record, "notes")),
        local_id=_text(record, "local_id"),
        client_is_shared=record.get("client_is_shared") is True,
        deidentified=record.get("deidentified") is True,
        moments=_moments(record, len(turns)),
        meeting=(_typed(record, "meeting", Meeting) or Meeting()).within(len(turns)),
        minutes=_typed(record, "minutes", Annotated[float, msgspec.Meta(gt=0, le=24 * 60)]),
        assessment=_typed(record, "assessment", Assessment),
        heard_with=_typed(record, "heard_with", str),
    )


def _turn(record: Any, model: str | None) -> Turn:
    if not isinstance(record, dict) or not isinstance(record.get("text"), str):
        raise InputError('it needs a "role" and a "text".')
    role = next((r for r in ROLES if r == str(record.get("role")).strip().lower()), None)
    if role is None:
        raise InputError('"role" must be "counselor" or "client".')
    text = clean_text(record["text"])
    sentences = tuple(_sentence(s, role, model) for s in _items(record, "sentences"))
    reached = 0
    for sentence in sentences:
        if not reached <= sentence.start < sentence.end <= len(text):
            raise InputError("its sentences must lie inside its text, in order, without overlap.")
        reached = sentence.end
    marks, is_predicted = _marks(record), any(s.prediction for s in sentences)
    end_time = record.get("end_time")
    return Turn(
        role,
        text,
        _text(record, "speaker"),
        _number(record, "time"),
        sentences=sentences,
        marks=marks,
        # Another tool may write a clock time under this key.
        end_time=_number(record, "end_time") if type(end_time) in (int, float) else None,
        annotations=_annotations(record, TURN_LAYERS, is_predicted, marks),
        timings=tuple(
            x
            for x in _typed(record, "timings", tuple[Timing, ...]) or ()
            if 0 <= x.start < x.end <= len(text) and x.time <= x.end_time
        ),
        is_speaker_unsure=record.get("speaker_unsure") is True,
    )


def _sentence(record: Any, role: Role, model: str | None) -> Sentence:
    if not isinstance(record, dict) or any(
        type(record.get(k)) is not int for k in ("start", "end")
    ):
        raise InputError('each sentence needs whole numbers for "start" and "end".')
    label, model_label = _label(record, "label", role), _label(record, "model_label", role)
    confidence = _number(record, "confidence")
    if confidence is not None and not 0 <= confidence <= 1:
        raise InputError('"confidence" must be between 0 and 1.')
    prediction = review = None
    if label and confidence is not None:
        version = _text(record, "model") if "model" in record else model
        runner_up = _label(record, "runner_up", role)
        prediction = Prediction(model_label or label, confidence, version, runner_up)
    if label and (model_label or confidence is None):
        review = Review(label, _text(record, "reviewer"), _text(record, "reviewed_at"))
    marks = _marks(record)
    return Sentence(
        record["start"],
        record["end"],
        prediction,
        review,
        earlier_reviews=_reviews(record, "earlier_reviews", role),
        codings=_reviews(record, "codings", role),
        marks=marks,
        annotations=_annotations(record, SENTENCE_LAYERS, bool(prediction), marks),
        own_codes=_typed(record, "own_codes", tuple[OwnCode, ...]) or (),
    )


def _annotations(
    record: Record, layers: dict[str, Layer], is_predicted: bool, marks: tuple[Mark, ...]
) -> Annotations:
    found = {}
    for name, layer in layers.items():
        if layer.key in record and (value := _usable(record, name)) is not None:
            source = _stated_source(record, layer) or implied_source(
                name, value, is_predicted, marks, _text(record, "risk_source")
            )
            chance = record.get(f"{layer.key}_confidence")
            found[name] = Annotation(value, source, chance if type(chance) is float else None)
    return found


def _usable(record: Record, name: str) -> Value | None:
    """A later layer's key was once unknown, so a file may use it for something else."""
    try:
        return _value(record, LAYERS[name])
    except InputError:
        if name in (STAGING, SYMPTOMS, CUES):
            raise
        return None


def _typed(record: Record, key: str, kind: Any) -> Any:
    """None where a key that was once unknown is used for something else."""
    if key not in record:
        return None
    try:
        return msgspec.json.decode(
            clean_text(json.dumps(record[key], ensure_ascii=False)), type=kind
        )
    except msgspec.DecodeError:
        return None


def _moments(record: Record, turn_count: int) -> tuple[Suggestion, ...] | None:
    if (found := _typed(record, "moments", tuple[Suggestion, ...])) is None:
        return None
    return tuple(
        x
        for x in found
        if x.kind in LEARNED_KINDS
        and 0 <= x.first_turn <= x.last_turn < turn_count
        and 0 <= x.confidence <= 1
    )


def _value(record: Record, layer: Layer) -> Value | None:
    given = record[layer.key]
    if layer.choice == "yes_no":
        return given if isinstance(given, bool) else None
    if layer.choice == "one" or given is None:
        return _one_of(given, layer.key, layer.ids) or layer.empty
    return tuple(str(_one_of(str(x), layer.key, layer.ids)) for x in _items(record, layer.key))


def _stated_source(record: Record, layer: Layer) -> Source | None:
    stated = record.get("sources")
    names = stated.get(layer.key) if isinstance(stated, dict) else None
    if not isinstance(names, list):
        return None
    return Source(sum(x.value for x in Source if str(x.name).lower() in names))


def _reviews(record: Record, key: str, role: Role) -> tuple[Review, ...]:
    return tuple(
        Review(label, _text(entry, "by"), _text(entry, "at"))
        for entry in _objects(record, key)
        if (label := _label(entry, "label", role))
    )


def _marks(record: Record) -> tuple[Mark, ...]:
    return tuple(
        Mark(kind, _text(entry, "value"), _text(entry, "by"), _text(entry, "at"))
        for entry in _objects(record, "marks")
        if (kind := _text(entry, "kind"))
    )


def _note(record: Record, turns: list[Turn]) -> Note:
    turn, start = _number(record, "turn"), _number(record, "start")
    if turn is not None and not 0 <= turn < len(turns):
        raise InputError('A note\'s "turn" must be the index of a turn, from 0.')
    return Note(
        _one_of(record.get("kind"), "kind", list(NOTE_NAMES)) or "note",
        _text(record, "text") or "",
        None if turn is None else int(turn),
        None if start is None else int(start),
        _text(record, "by"),
        _text(record, "at"),
        record.get("done") is True,
        *(
            _typed(record, key, str)
            for key in ("about", "who", "measure", "direction", "edited_at")
        ),
    )


def _objects(record: Record, key: str) -> list[Record]:
    """Another tool may use the same key for something else, which is ignored like any unknown."""
    entries = record.get(key)
    return [e for e in entries if isinstance(e, dict)] if isinstance(entries, list) else []


def _mapping(record: Record, key: str) -> Record:
    given = record.get(key)
    return (
        json.loads(clean_text(json.dumps(given, ensure_ascii=False)))
        if isinstance(given, dict)
        else {}
    )


def _label(record: Record, key: str, role: Role) -> str | None:
    spelling = _text(record, key)
    label = find_label(spelling, role) if spelling else None
    if spelling and not label:
        raise InputError(f'a {role}\'s "{key}" must be one of {", ".join(labels_of(role))}.')
    return label


def _one_of(value: Any, key: str, choices: Sequence[str]) -> str | None:
    if value is not None and value not in choices:
        raise InputError(f'"{key}" must be one of {", ".join(choices)}.')
    return value


def _items(record: Record, key: str) -> list[Any]:
    items = record.get(key) or []
    if not isinstance(items, list):
        raise InputError(f'"{key}" must be a list.')
    return items


def _text(record: Record, key: str) -> str | None:
    value = record.get(key)
    if isinstance(value, dict | list):
        raise InputError(f'"{key}" must be text.')
    return None if value in (None, "") else clean_text(str(value))


def clean_text(text: str) -> str:
    """JSON can spell half an emoji, which no file or database can hold. Lengths are kept."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _number(record: Record, key: str) -> float | None:
    value = record.get(key)
    if value is None or value == "":
        return None
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f'"{key}" must be a number.')
    return number


def _date(record: Record) -> dt.date | None:
    value = _text(record, "date")
    try:
        return dt.datetime.fromisoformat(value).date() if value else None
    except ValueError as error:
        raise InputError('"date" must be written as year-month-day, like 2026-03-02.') from error
