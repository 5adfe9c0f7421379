"""What a session still needs of people. It is kept beside the transcript, and holds no words."""

from collections.abc import Sequence

import msgspec

from data.meeting import DISMISSED, PINNED
from data.moments import SIDE_OF
from data.scheme import CUES
from data.taxonomy import RISKS
from data.transcript import UNSURE_BELOW, Practice, Sentence, Session

_SUICIDE = ("attempt", "plan", "active_ideation", "passive_ideation")
_LONGEST_SESSION_MINUTES = 8 * 60


class Risk(msgspec.Struct, frozen=True, array_like=True):
    """One danger, by its leading cue. `place` is that sentence's number."""

    kind: str
    place: int
    is_sure: bool
    is_open: bool


class Standing(msgspec.Struct, frozen=True, omit_defaults=True):
    is_reviewed: bool = False
    # False again when a rating comes in after the review.
    is_rating_seen: bool = False
    is_revealed: bool = False
    risks: tuple[Risk, ...] = ()
    has_dismissed_cue: bool = False
    # The kind and the first turn of each suggestion that is shown. None if no model has looked.
    moments: tuple[tuple[str, int], ...] | None = None
    pins: int = 0
    dismissals: int = 0
    has_evidence: bool = False
    minutes: float | None = None
    practice: Practice | None = None


def danger_of(kind: str) -> str:
    """Cues of one danger are handled together."""
    return "suicide" if kind in _SUICIDE else kind


def is_sure(sentence: Sentence) -> bool:
    """False where the model doubts its cue, or only the phrase list raised it."""
    cue = sentence.annotations[CUES]
    if cue.confidence is None:
        return sentence.risk_source != "phrases"
    return cue.confidence >= UNSURE_BELOW or sentence.risk_source == "both"


def rating_of(session: Session) -> str | None:
    return None if session.score is None else f"{session.score:g}"


def minutes_of(session: Session) -> float | None:
    """As typed in or, failing that, from the transcript's times. A chat over days has none."""
    times = [x for turn in session.turns for x in (turn.time, turn.end_time) if x is not None]
    timed = (max(times) - min(times)) / 60 if times else 0
    return session.minutes or (timed if 0 < timed <= _LONGEST_SESSION_MINUTES else None)


def standing_of(session: Session) -> Standing:
    meeting, sentences = session.meeting, [s for _, s in session.sentences()]
    decided = meeting.standing.values()
    moments = tuple(
        (x.kind, x.first_turn)
        for x in session.moments or ()
        if x.is_likely
        and not any(y.covers((x.first_turn, x.last_turn), SIDE_OF[x.kind]) for y in decided)
    )
    return Standing(
        is_reviewed=bool(meeting.review),
        is_rating_seen=bool(meeting.review and meeting.review.about == rating_of(session)),
        is_revealed=any(x.kind == "revealed" for x in meeting.sign_offs),
        risks=_risks(session, sentences),
        has_dismissed_cue=any(s.flag == "dismissed" for s in sentences),
        moments=None if session.moments is None else moments,
        pins=sum(x.state == PINNED for x in decided),
        dismissals=sum(x.state == DISMISSED for x in decided),
        has_evidence=bool(meeting.evidence),
        minutes=minutes_of(session),
        practice=session.practice,
    )


def _risks(session: Session, sentences: Sequence[Sentence]) -> tuple[Risk, ...]:
    cues: dict[str, list[tuple[bool, int, int]]] = {}
    for place, s in enumerate(sentences):
        if s.risk and s.flag in ("open", "acknowledged"):
            urgency = not is_sure(s), RISKS.index(s.risk), place
            cues.setdefault(danger_of(s.risk), []).append(urgency)
    risks = []
    for danger, found in cues.items():
        is_unsure, gravity, place = min(found)
        is_unread = any(sentences[at].flag == "open" for *_, at in found)
        is_open = is_unread or not session.meeting.closing(danger)
        risks.append(Risk(RISKS[gravity], place, not is_unsure, is_open))
    return tuple(risks)
