"""The few moments of a session that are worth a supervisor's time, each in its own words."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from analytics import safety
from analytics.caseload import Caseload
from analytics.moments import Moment, key_moments
from data.i18n import t, translatable
from data.moments import RISK_HANDLED, RISK_LEFT_OPEN, Suggestion
from data.places import turn_name
from data.scheme import CUES
from data.taxonomy import CHALLENGING, CLIENT, COUNSELOR, DEEPER, NEGATIVE, Role
from data.transcript import Session

_LONGEST_QUOTE, _MOST_ABOUT_RISK = 110, 2
# By kind: who speaks first, the labels that make a sentence worth quoting, and the reason.
_REASONS: dict[str, tuple[Role, Sequence[str], str]] = {
    "dropped_disclosure": (CLIENT, (), translatable("The client said {client} and the counselor {counselor}. Did it get room?")),
    "rupture": (COUNSELOR, NEGATIVE, translatable("The counselor said {counselor} and the client {client}. Is there strain between them?")),
    "pushing_on": (CLIENT, (*NEGATIVE, *CHALLENGING), translatable("The client said {client} and the counselor {counselor}. Was the client ready for that?")),
    "early_advice": (COUNSELOR, CHALLENGING, translatable("The counselor said {counselor}. Had the problem been heard by then?")),
    "questions": (COUNSELOR, (), translatable("The counselor asked {counselor}. Did the questions leave the client room?")),
    "parroting": (CLIENT, (), translatable("The client said {client} and the counselor {counselor}. Did that take the talk further?")),
    "open_request": (CLIENT, ("reasonable_request",), translatable("The client said {client} and the counselor {counselor}. Was that an answer?")),
    "missed_insight": (CLIENT, DEEPER, translatable("The client said {client} and the counselor {counselor}. Was it taken up?")),
    "opened": (COUNSELOR, DEEPER, translatable("The counselor said {counselor} and the client {client}. What made that possible?")),
    "attuned": (CLIENT, ("reflection_of_feelings",), translatable("The client said {client} and the counselor {counselor}. What did that do for the client?")),
    "repaired": (CLIENT, NEGATIVE, translatable("The client said {client} and the counselor {counselor}. What mended it?")),
}  # fmt: skip


def moments_of(session: Session, count: int = 5, *, with_doubtful: bool = False) -> list[Moment]:
    """The best first. None overlap, and no strength holds a cue that nobody has reviewed."""
    passages = _Passages(session)
    if session.moments is None:
        suggested = key_moments(Caseload.of([session]), count)
    else:
        likely = (x for x in session.moments if with_doubtful or x.is_likely)
        suggested = list(filter(None, map(passages.suggested, likely)))
    chosen: list[Moment] = []
    for moment in (*passages.about_risk(), *suggested):
        is_apart = all(moment.last < x.first or moment.first > x.last for x in chosen)
        if is_apart and not (moment.is_strength and passages.has_open_cue(moment)):
            chosen.append(moment)
    return chosen[:count]


def _is_raised(cue: safety.Cue) -> bool:
    """The model often takes harsh treatment for abuse, so that cue is listed but is no moment yet."""
    is_unread = cue.sentence.flag == "open" and cue.sentence.annotations[CUES].source.is_machine
    return cue.sentence.risk != "harmed_by_others" or len(cue.kinds) > 1 or not is_unread


class _Passages:
    def __init__(self, session: Session) -> None:
        self._session, self._lines = session, list(session.sentences())
        self._starts = [0, *accumulate(len(turn.sentences) for turn in session.turns)]

    def has_open_cue(self, moment: Moment) -> bool:
        return any(s.flag == "open" for _, s in self._lines[moment.first : moment.last + 1])

    def suggested(self, found: Suggestion) -> Moment | None:
        """None unless both speak in it."""
        places = range(self._starts[found.first_turn], self._starts[found.last_turn + 1])
        opener, telling, reason = _REASONS[found.kind]
        own, others = (
            [n for n in places if (self._lines[n][0].role == opener) == is_opener]
            for is_opener in (True, False)
        )
        if not (own and others):
            return None
        first = self._weightiest([n for n in own if n < others[-1]] or own, telling)
        second = self._weightiest([n for n in others if n > first] or others, telling)
        quotes = {self._lines[n][0].role: self._quote(n) for n in (first, second)}
        why = t(reason, client=quotes[CLIENT], counselor=quotes[COUNSELOR])
        return Moment(
            found.kind, places[0], places[-1], why, found.confidence, False, found.confidence
        )

    def about_risk(self) -> Iterator[Moment]:
        """From the cues and steps as they stand now, so that dismissing a cue takes its moment away."""
        sure = [x for x in safety.risk_cues(self._session) if x.is_sure]
        standing = [x for x in sure if x.sentence.flag != "dismissed" and _is_raised(x)]
        for danger in safety.dangers(standing)[:_MOST_ABOUT_RISK]:
            if self._session.moments is None:
                return
            cue = danger.lead
            taken = {x.name for x in safety.checklist(self._session, danger) if x.place is not None}
            is_asked = bool(taken & {"asks_directly", "asks_plan"})
            if is_asked and taken & {"safety_plan", "refers"}:
                kind, reason = RISK_HANDLED, translatable("The client said {client}. A question about it was found, and a plan for safety or a referral.")  # fmt: skip
            elif is_asked:
                kind, reason = RISK_LEFT_OPEN, translatable("The client said {client}. A question about it was found, but no plan for safety and no referral.")  # fmt: skip
            else:
                kind, reason = RISK_LEFT_OPEN, translatable("The client said {client}. No direct question about it was found.")  # fmt: skip
            words = self._quote(self._weightiest(cue.places, ()))
            first = self._starts[self._session.locate(cue.place)[0]]
            last = cue.reply[-1] if cue.reply else cue.places[-1]
            yield Moment(kind, first, last, t(reason, client=words), 1.0, False)

    def _weightiest(self, places: Sequence[int], telling: Sequence[str]) -> int:
        def weight(place: int) -> tuple[bool, int]:
            sentence = self._lines[place][1]
            return sentence.label in telling, sentence.end - sentence.start

        return max(places, key=weight)

    def _quote(self, place: int) -> str:
        turn, sentence = self._lines[place]
        words = " ".join(turn.words_of(sentence).split())
        return t(
            "“{words}” ({place})",
            words=words if len(words) <= _LONGEST_QUOTE else f"{words[:_LONGEST_QUOTE]}…",
            place=turn_name(self._session.locate(place)[0], turn.time),
        )
