"""A meeting's agenda: what people pinned, and the suggestions that nobody has decided on."""

from collections.abc import Sequence
from dataclasses import dataclass

from analytics.moments import TITLES, Moment
from analytics.review import moments_of
from data.meeting import Decision, Span
from data.moments import CONCERN, STRENGTH
from data.transcript import Session

_MOST_SUGGESTIONS, _MOST_CONSIDERED = 5, 12


@dataclass(frozen=True)
class Item:
    moment: Moment
    span: Span
    decision: Decision | None = None

    @property
    def side(self) -> str:
        return STRENGTH if self.moment.is_strength else CONCERN


def agenda_of(session: Session) -> list[Item]:
    meeting, suggested = session.meeting, suggestions(session)
    items = [decided(session, x, suggested) for x in meeting.pins]
    items += _undecided(session, suggested)[:_MOST_SUGGESTIONS]
    places = {span: number for number, span in enumerate(meeting.order)}
    return sorted(items, key=lambda item: places.get(item.span, len(places)))


def doubtful_items(session: Session, agenda: Sequence[Item]) -> list[Item]:
    shown = {item.span for item in agenda}
    found = _undecided(session, suggestions(session, with_doubtful=True))
    return [item for item in found if item.span not in shown]


def suggestions(session: Session, *, with_doubtful: bool = False) -> list[Item]:
    count = _MOST_SUGGESTIONS if session.moments is None else _MOST_CONSIDERED
    return [
        Item(x, (session.locate(x.first)[0], session.locate(x.last)[0]))
        for x in moments_of(session, count, with_doubtful=with_doubtful)
    ]


def decided(session: Session, decision: Decision, suggested: Sequence[Item] = ()) -> Item:
    """With the reason for which it was suggested, if it was."""
    for item in suggested:
        if (item.span, item.moment.kind) == (decision.span, decision.kind):
            return Item(item.moment, item.span, decision)
    places = session.places_of(*decision.span)
    kind = decision.kind if decision.kind in TITLES else decision.side
    return Item(Moment(kind, places.start, places.stop - 1, "", 1, False), decision.span, decision)


def _undecided(session: Session, suggested: Sequence[Item]) -> list[Item]:
    decisions = session.meeting.standing.values()
    return [x for x in suggested if not any(y.covers(x.span, x.side) for y in decisions)]
