"""A session as a record of the native format."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import msgspec

from data.implied_sources import implied_source
from data.scheme import SENTENCE_LAYERS, TURN_LAYERS, Layer
from data.transcript import Annotated, Mark, Note, OwnCode, Review, Sentence, Session, Turn

FORMAT_VERSION = 1

Record = dict[str, Any]


def to_line(session: Session) -> str:
    line = json.dumps(to_record(session), ensure_ascii=False)
    # Valid inside JSON, but many readers of JSON Lines would cut the line there, or drop them.
    for separator in "\u2028\u2029\x85\ufeff":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line


def to_record(session: Session) -> Record:
    model = session.models[-1] if session.models else None
    return _present(
        format_version=FORMAT_VERSION,
        id=session.id,
        local_id=session.local_id,
        title=session.title,
        language=session.language,
        counselor=session.counselor,
        client=session.client,
        client_is_shared=session.client_is_shared or None,
        date=session.date and session.date.isoformat(),
        score=_whole(session.score),
        score_min=_whole(session.score_min),
        score_max=_whole(session.score_max),
        lower_is_better=session.lower_is_better or None,
        measures={name: _whole(x) for name, x in session.measures.items()} or None,
        measure_scales=_builtins(session.scales) or None,
        variables={
            name: x if isinstance(x, str) else _whole(x) for name, x in session.variables.items()
        }
        or None,
        tags=list(session.tags) or None,
        group=session.group,
        invented=session.invented or None,
        practice=session.practice and _present(**asdict(session.practice)),
        deidentified=session.deidentified or None,
        model=model,
        heard_with=session.heard_with,
        notes=_plain(session.notes),
        moments=None if session.moments is None else list(map(asdict, session.moments)),
        minutes=_whole(session.minutes),
        meeting={key: x for key, x in _builtins(session.meeting).items() if x} or None,
        assessment=session.assessment and _builtins(session.assessment),
        turns=[_turn_record(turn, model) for turn in session.turns],
    )


def _turn_record(turn: Turn, model: str | None) -> Record:
    return (
        _present(
            role=turn.role,
            speaker=turn.speaker,
            speaker_unsure=turn.is_speaker_unsure or None,
            time=turn.time,
            end_time=turn.end_time,
            text=turn.text,
        )
        | _annotation_record(turn, TURN_LAYERS, turn.is_predicted, None)
        | _present(
            marks=_plain(turn.marks),
            timings=_builtins(turn.timings) if turn.timings else None,
            sentences=[_sentence_record(s, model) for s in turn.sentences] or None,
        )
    )


def _sentence_record(sentence: Sentence, session_model: str | None) -> Record:
    record = _present(start=sentence.start, end=sentence.end, label=sentence.label)
    if guess := sentence.prediction:
        record |= _present(
            confidence=guess.confidence,
            runner_up=guess.runner_up,
            model_label=guess.label if sentence.review else None,
        )
        if guess.model != session_model:
            record["model"] = guess.model
    if sentence.review:
        record |= _present(reviewer=sentence.review.by, reviewed_at=sentence.review.at)
    risk_source = sentence.risk_source
    record |= _annotation_record(sentence, SENTENCE_LAYERS, bool(guess), risk_source)
    return record | _present(
        risk_source=risk_source,
        earlier_reviews=_plain(sentence.earlier_reviews),
        codings=_plain(sentence.codings),
        own_codes=_plain(sentence.own_codes),
        marks=_plain(sentence.marks),
    )


def _annotation_record(
    unit: Annotated, layers: dict[str, Layer], is_predicted: bool, risk_source: str | None
) -> Record:
    """A source is written out only where the rest of the record does not imply it."""
    record: Record = {}
    sources = {}
    for name, layer in layers.items():
        if found := unit.annotations.get(name):
            value = list(found.value) if isinstance(found.value, tuple) else found.value
            record[layer.key] = None if value == layer.empty else value
            record |= _present(**{f"{layer.key}_confidence": found.confidence})
            implied = implied_source(name, found.value, is_predicted, unit.marks, risk_source)
            if found.source != implied:
                sources[layer.key] = [str(source.name).lower() for source in found.source]
    return record | {"sources": sources} if sources else record


def _plain(entries: Sequence[Note | Mark | Review | OwnCode]) -> list[Record] | None:
    return [_present(**asdict(entry)) for entry in entries] or None


def _builtins(value: object) -> Any:
    return json.loads(msgspec.json.encode(value))


def _present(**fields: Any) -> Record:
    return {key: value for key, value in fields.items() if value is not None}


def _whole(number: float | None) -> float | None:
    return (
        int(number)
        if number is not None and abs(number) < 1e15 and number == int(number)
        else number
    )
