"""What a person can change in a turn. No edit loses or lowers a finding or a decision."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from msgspec import structs

from data.annotations import Annotation, Source, gravity
from data.errors import InputError
from data.heard import Timing
from data.native import clean_text
from data.released import forward_moved_names
from data.scheme import (
    CHILDREN,
    CUES,
    DENIALS,
    LAYERS,
    SENTENCE_LAYERS,
    STAGING,
    SYMPTOMS,
    TURN_LAYERS,
    Layer,
    Value,
)
from data.taxonomy import CLIENT, COUNSELOR, labels_of
from data.transcript import Mark, Review, Sentence, Turn

Unit = TypeVar("Unit", Sentence, Turn)
LONGEST_REWORDING = 2000


@dataclass(frozen=True)
class Signature:
    by: str
    at: str

    @classmethod
    def now(cls, by: str) -> "Signature":
        return cls(by, dt.datetime.now(dt.UTC).isoformat(timespec="milliseconds"))

    def mark(self, kind: str, value: str | None) -> Mark:
        return Mark(kind, value, self.by, self.at)


def reviewed(turn: Turn, index: int, signed: Signature, label: str) -> Turn:
    """Confirm or correct a label. The model's, and any earlier person's, are kept."""
    sentence = turn.sentences[index]
    earlier = (*sentence.earlier_reviews, *filter(None, [sentence.review]))
    return _with(
        turn, index, replace(sentence, review=_review(turn, label, signed), earlier_reviews=earlier)
    )


def coded(turn: Turn, index: int, label: str, signed: Signature) -> Turn:
    """A blind second coding, which leaves the sentence's label as it is."""
    sentence = turn.sentences[index]
    others = (coding for coding in sentence.codings if coding.by != signed.by)
    return _with(turn, index, replace(sentence, codings=(*others, _review(turn, label, signed))))


def without_coding(turn: Turn, coder: str | None) -> Turn:
    sentences = (
        replace(s, codings=tuple(x for x in s.codings if x.by != coder)) for s in turn.sentences
    )
    return replace(turn, sentences=tuple(sentences))


def with_flag(turn: Turn, index: int, signed: Signature, state: str) -> Turn:
    """`state` is "acknowledged", "dismissed" or "open"."""
    sentence = turn.sentences[index]
    if cue := sentence.annotations.get(CUES):
        sentence = sentence.with_annotation(CUES, replace(cue, source=cue.source | Source.PERSON))
    return _with(
        turn, index, replace(sentence, marks=(*sentence.marks, signed.mark("flag", state)))
    )


def with_findings(
    turn: Turn,
    index: int,
    signed: Signature,
    topics: tuple[str, ...],
    denied: bool,
    risk: str,
    stage: str | None,
) -> Turn:
    """Set the sentence's topics and risk cue and the turn's stage. Only what changes is marked."""
    return annotated(
        turn, index, signed, {SYMPTOMS: topics, DENIALS: denied, CUES: risk, STAGING: stage}
    )


def annotated(
    turn: Turn, index: int, signed: Signature, values: Mapping[str, Value | None]
) -> Turn:
    """A person's codes for the sentence and its turn, by layer. Only what changes is marked."""
    values = {name: value for name, value in values.items() if turn.role in LAYERS[name].roles}
    sentence = _decided(turn.sentences[index], SENTENCE_LAYERS, values, signed)
    return _with(_decided(turn, TURN_LAYERS, values, signed), index, sentence)


def _decided(
    unit: Unit, layers: dict[str, Layer], values: Mapping[str, Value | None], signed: Signature
) -> Unit:
    """A layer and those that qualify it, such as a topic and its denial, are one decision."""
    for name, layer in layers.items():
        group = [x for x in values if name in (x, LAYERS[x].qualifies)]
        if layer.qualifies or all(_codes(x, values[x]) == _codes(x, unit.value(x)) for x in group):
            continue
        before = [code for x in group for code in sorted(_codes(x, unit.value(x)))]
        unit = replace(
            unit, marks=(*unit.marks, signed.mark(layer.key, " ".join(before) or layer.empty))
        )
        for member in group:
            value = values[member] if member == name or values.get(name, True) else None
            unit = unit.with_annotation(
                member, None if value is None else Annotation(value, Source.PERSON)
            )
    return unit


def _codes(layer: str, value: Value | None) -> set[str]:
    if isinstance(value, tuple):
        return set(value)
    if not value or value == LAYERS[layer].empty:
        return set()
    return {value if isinstance(value, str) else LAYERS[layer].key}


def with_other_speaker(turn: Turn, signed: Signature) -> Turn:
    """Its labels were the other role's, so it needs labelling again. People's stay as marks.

    What was found in its words stays, since the change of speaker may itself be the mistake.
    """

    def unlabelled(s: Sentence) -> Sentence:
        reviews = (*s.earlier_reviews, *filter(None, [s.review]), *s.codings)
        return Sentence(
            s.start,
            s.end,
            marks=(*s.marks, *map(_former, reviews)),
            annotations=s.annotations,
            own_codes=s.own_codes,
        )

    return replace(
        turn,
        role=CLIENT if turn.role == COUNSELOR else COUNSELOR,
        speaker=None,
        is_speaker_unsure=False,
        sentences=tuple(map(unlabelled, turn.sentences)),
        marks=(*turn.marks, signed.mark("speaker", turn.speaker or turn.role)),
    )


def with_speaker_confirmed(turn: Turn, signed: Signature) -> Turn:
    return replace(turn, is_speaker_unsure=False, marks=(*turn.marks, signed.mark("heard", None)))


def reworded(turn: Turn, index: int, signed: Signature, words: str) -> Turn:
    """The turn needs labelling again. What people decided stays, and so does any risk cue."""
    old, words = turn.sentences[index], " ".join(clean_text(words).split())
    if not words or len(words) > LONGEST_REWORDING:
        raise InputError(
            "Write what was said, in up to {limit:,} characters, or [inaudible].",
            limit=LONGEST_REWORDING,
        )
    end = old.start + len(words)
    growth = end - old.end
    sentences = [
        *turn.sentences[:index],
        replace(old, end=end, marks=(*old.marks, signed.mark("words", None))),
        *(
            replace(s, start=s.start + growth, end=s.end + growth)
            for s in turn.sentences[index + 1 :]
        ),
    ]
    inside = [x for x in turn.timings if x.start < old.end and x.end > old.start]
    timings = (
        *(x for x in turn.timings if x.end <= old.start),
        *([Timing(old.start, end, inside[0].time, inside[-1].end_time)] if inside else ()),
        *(
            structs.replace(x, start=x.start + growth, end=x.end + growth)
            for x in turn.timings
            if x.start >= old.end
        ),
    )
    return replace(
        turn,
        text=turn.text[: old.start] + words + turn.text[old.end :],
        sentences=tuple(map(_unread, sentences)),
        timings=timings,
    )


def _unread(sentence: Sentence) -> Sentence:
    kept = {
        name: x
        for name, x in sentence.annotations.items()
        if not x.source.is_machine or (name in (CUES, CHILDREN) and sentence.flag)
    }
    return replace(sentence, prediction=None, annotations=kept)


def split(turn: Turn, index: int, at: int) -> Turn:
    """`at` counts from the start of the turn's text.

    Both halves keep what was found and decided. A blind coding counts once, for the longer half.
    """
    sentence = turn.sentences[index]
    left, right = (
        turn.text[sentence.start : max(at, 0)].rstrip(),
        turn.text[at : sentence.end].lstrip(),
    )
    if not left or not right:
        raise InputError("Choose a place inside the sentence.")
    halves = [
        replace(sentence, end=sentence.start + len(left), prediction=None),
        replace(sentence, start=sentence.end - len(right), prediction=None),
    ]
    shorter = len(left) >= len(right)
    halves[shorter] = replace(halves[shorter], codings=(), own_codes=())
    return _with(turn, index, *halves)


def joined_with_next(turn: Turn, index: int) -> Turn:
    """The whole has every topic of its parts, and the gravest cue that nobody has dismissed."""
    if index + 1 >= len(turn.sentences):
        raise InputError(
            "This is the last sentence of its turn, so there is nothing to join it to."
        )
    first, second = parts = turn.sentences[index : index + 2]
    displaced = [second.review] if first.review and second.review else []
    codings = {coding.by: coding for coding in second.codings + first.codings}
    lead = max(
        parts, key=lambda s: (s.flag not in (None, "dismissed"), gravity(LAYERS[CUES], s.risk))
    )
    # A decision about one part does not settle a cue that nobody has read in the other.
    is_open = "open" in (first.flag, second.flag)
    marks = [
        replace(mark, kind=f"former_{mark.kind}")
        if mark.kind in ("flag", "risk")
        and lead.flag
        and (part is not lead or (is_open and mark.kind == "flag"))
        else mark
        for part in parts
        for mark in part.marks
    ]
    whole = Sentence(
        first.start,
        second.end,
        review=first.review or second.review,
        earlier_reviews=(*first.earlier_reviews, *second.earlier_reviews, *displaced),
        codings=tuple(codings.values()),
        own_codes=tuple({(x.scheme, x.by): x for x in second.own_codes + first.own_codes}.values()),
        marks=(*marks, *(_former(x) for x in second.codings if codings[x.by] != x)),
        annotations={name: x for name in SENTENCE_LAYERS if (x := _of_both(name, parts))},
    )
    whole = whole.with_annotation(CUES, lead.annotations[CUES]) if lead.flag else whole
    return replace(turn, sentences=(*turn.sentences[:index], whole, *turn.sentences[index + 2 :]))


def _of_both(name: str, parts: Sequence[Sentence]) -> Annotation | None:
    layer = LAYERS[name]
    if layer.qualifies:
        parts = [part for part in parts if part.value(layer.qualifies)]
    found = [part.annotations[name] for part in parts if name in part.annotations]
    if not found:
        return None
    # A code outweighs its absence, and then the rule of sources decides.
    lead = max(found, key=lambda x: (bool(_codes(name, x.value)), x.source.rank))
    if layer.choice == "many":
        codes = dict.fromkeys(code for part in parts for code in part.value(name) or ())
        return Annotation(
            tuple(codes), max((x.source for x in found), key=lambda source: source.rank)
        )
    if layer.qualifies and lead.value and not all(part.value(name) for part in parts):
        if not lead.source.is_machine:
            raise InputError(
                "One of these sentences denies a symptom and the other reports one. A single sentence cannot hold both, so they were left apart."
            )
        return next((x for x in found if not x.value), None)
    return lead


def _former(review: Review) -> Mark:
    return Mark("former_label", review.label, review.by, review.at)


def _review(turn: Turn, label: str, signed: Signature) -> Review:
    if label not in labels_of(turn.role):
        raise InputError("This label belongs to the other speaker.")
    return Review(label, signed.by, signed.at)


def _with(turn: Turn, index: int, *sentences: Sentence) -> Turn:
    return replace(
        turn, sentences=(*turn.sentences[:index], *sentences, *turn.sentences[index + 1 :])
    )


forward_moved_names(__name__)
