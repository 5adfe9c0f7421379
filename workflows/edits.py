"""What a person can change in a turn, and how two people's changes are put together."""

import datetime as dt
from dataclasses import dataclass, fields, replace
from typing import Any

from data.errors import EditConflict, InputError
from data.taxonomy import CLIENT, COUNSELOR, NO_RISK, labels_of
from data.transcript import Mark, Review, Sentence, Turn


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


def with_flag(turn: Turn, index: int, signed: Signature, state: str) -> Turn:
    """`state` is "acknowledged", "dismissed" or "open"."""
    sentence = turn.sentences[index]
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
    sentence = turn.sentences[index]
    if (set(topics), denied) != (set(sentence.topics or ()), bool(sentence.denied)):
        mark = signed.mark(
            "topics", " ".join([*(sentence.topics or ()), *(["denied"] if sentence.denied else [])])
        )
        sentence = replace(
            sentence,
            topics=topics,
            denied=denied if topics and turn.role == CLIENT else None,
            marks=(*sentence.marks, mark),
        )
    if risk != (sentence.risk or NO_RISK):
        sentence = replace(
            sentence,
            risk=risk,
            risk_source=None,
            marks=(*sentence.marks, signed.mark("risk", sentence.risk)),
        )
    if stage != turn.stage:
        turn = replace(turn, stage=stage, marks=(*turn.marks, signed.mark("stage", turn.stage)))
    return _with(turn, index, sentence)


def with_other_speaker(turn: Turn, signed: Signature) -> Turn:
    """Its labels were the other role's, so it needs labelling again. People's stay as marks."""

    def unlabelled(s: Sentence) -> Sentence:
        reviews = (*s.earlier_reviews, *filter(None, [s.review]), *s.codings)
        former = (Mark("former_label", review.label, review.by, review.at) for review in reviews)
        # Renamed, so that a dismissal made for one speaker does not hide a cue of the other's.
        marks = (
            replace(mark, kind="former_" + mark.kind.removeprefix("former_")) for mark in s.marks
        )
        return Sentence(s.start, s.end, marks=(*marks, *former))

    return replace(
        turn,
        role=CLIENT if turn.role == COUNSELOR else COUNSELOR,
        speaker=None,
        sentences=tuple(map(unlabelled, turn.sentences)),
        marks=(*turn.marks, signed.mark("speaker", turn.speaker or turn.role)),
    )


def split(turn: Turn, index: int, at: int) -> Turn:
    """`at` counts from the start of the turn's text. Both halves keep what people decided."""
    sentence = turn.sentences[index]
    left, right = (
        turn.text[sentence.start : max(at, 0)].rstrip(),
        turn.text[at : sentence.end].lstrip(),
    )
    if not left or not right:
        raise InputError("Choose a place inside the sentence.")
    spans = (
        (sentence.start, sentence.start + len(left)),
        (sentence.end - len(right), sentence.end),
    )
    halves = (replace(sentence, start=start, end=end, prediction=None) for start, end in spans)
    return _with(turn, index, *map(_without_the_models_findings, halves))


def joined_with_next(turn: Turn, index: int) -> Turn:
    if index + 1 >= len(turn.sentences):
        raise InputError(
            "This is the last sentence of its turn, so there is nothing to join it to."
        )
    first, second = map(_without_the_models_findings, turn.sentences[index : index + 2])
    displaced = [second.review] if first.review and second.review else []
    risks = [s.risk for s in (first, second) if s.risk]
    whole = Sentence(
        first.start,
        second.end,
        review=first.review or second.review,
        topics=None
        if first.topics is second.topics is None
        else tuple(dict.fromkeys((first.topics or ()) + (second.topics or ()))),
        risk=next((risk for risk in risks if risk != NO_RISK), None),
        earlier_reviews=(*first.earlier_reviews, *second.earlier_reviews, *displaced),
        codings=tuple({coding.by: coding for coding in second.codings + first.codings}.values()),
        # A flag that was settled for one part is open again for the whole.
        marks=tuple(
            replace(m, kind=f"former_{m.kind}") if m.kind in ("flag", "risk") else m
            for m in first.marks + second.marks
        ),
    )
    return replace(turn, sentences=(*turn.sentences[:index], whole, *turn.sentences[index + 2 :]))


def merged_turn(seen: Turn, mine: Turn, theirs: Turn) -> Turn:
    """Both people's changes to the turn that was `seen`, unless they changed the same thing."""
    if (
        seen not in (mine, theirs)
        and mine != theirs
        and len(set(map(_shape, (seen, mine, theirs)))) > 1
    ):
        raise _conflict()
    merged: Turn = _merged(seen, mine, theirs)
    return merged


def _shape(turn: Turn) -> tuple[object, ...]:
    return turn.role, *((s.start, s.end) for s in turn.sentences)


def _merged(seen: Any, mine: Any, theirs: Any) -> Any:
    if mine in (seen, theirs):
        return theirs
    if theirs == seen:
        return mine
    if isinstance(seen, Turn | Sentence):
        names = [field.name for field in fields(seen)]
        return replace(
            seen,
            **{name: _merged(*(getattr(x, name) for x in (seen, mine, theirs))) for name in names},
        )
    if isinstance(seen, tuple) and seen and isinstance(seen[0], Sentence):
        return tuple(map(_merged, seen, mine, theirs))
    raise _conflict()


def _conflict() -> EditConflict:
    return EditConflict(
        "Someone else changed this first, so your change was not saved. Their version is shown; make yours again if it still applies."
    )


def _review(turn: Turn, label: str, signed: Signature) -> Review:
    if label not in labels_of(turn.role):
        raise InputError("This label belongs to the other speaker.")
    return Review(label, signed.by, signed.at)


def _with(turn: Turn, index: int, *sentences: Sentence) -> Turn:
    return replace(
        turn, sentences=(*turn.sentences[:index], *sentences, *turn.sentences[index + 1 :])
    )


def _without_the_models_findings(sentence: Sentence) -> Sentence:
    decided = {mark.kind for mark in sentence.marks}
    if "topics" not in decided:
        sentence = replace(sentence, topics=None, denied=None)
    return (
        sentence if decided & {"risk", "flag"} else replace(sentence, risk=None, risk_source=None)
    )
