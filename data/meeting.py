"""What people decided about a session as a whole. Entries are added and never changed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

Span = tuple[int, int]
PINNED: Literal["pinned"] = "pinned"
DISMISSED: Literal["dismissed"] = "dismissed"
State = Literal["pinned", "dismissed", "withdrawn"]
Signing = Literal["reviewed", "unreviewed", "closed", "reopened", "revealed"]


@dataclass(frozen=True, slots=True)
class Decision:
    """On a passage. "withdrawn" takes back the one before it."""

    state: State
    first_turn: int
    last_turn: int
    side: Literal["concern", "strength"]
    kind: str | None = None
    by: str | None = None
    at: str | None = None

    @property
    def span(self) -> Span:
        return self.first_turn, self.last_turn

    def covers(self, span: Span, side: str) -> bool:
        is_touching = self.first_turn <= span[1] and span[0] <= self.last_turn
        return span == self.span or (is_touching and side == self.side)


@dataclass(frozen=True, slots=True)
class Check:
    """The sentence in which a step for safety was taken. With no `turn`, it was not taken."""

    danger: str
    step: str
    turn: int | None = None
    start: int = 0
    by: str | None = None
    at: str | None = None


@dataclass(frozen=True, slots=True)
class SignOff:
    """`about` is the danger that was closed or reopened, or the rating that a reviewer saw."""

    kind: Signing
    about: str | None = None
    by: str | None = None
    at: str | None = None


@dataclass(frozen=True, slots=True)
class Evidence:
    """A passage that a supervisor cites for a competency."""

    competency: str
    first_turn: int
    last_turn: int
    by: str | None = None
    at: str | None = None


@dataclass(frozen=True, slots=True)
class ItemRating:
    """A clinician's, of one item of a questionnaire. None takes back the one before it."""

    item: str
    value: Literal[0, 1, 2, 3] | None = None
    by: str | None = None
    at: str | None = None


@dataclass(frozen=True, slots=True)
class Meeting:
    decisions: tuple[Decision, ...] = ()
    # The agenda's passages as people have ordered them. Any others follow.
    order: tuple[Span, ...] = ()
    checks: tuple[Check, ...] = ()
    sign_offs: tuple[SignOff, ...] = ()
    # Unlike the others, these are taken out again.
    evidence: tuple[Evidence, ...] = ()
    ratings: tuple[ItemRating, ...] = ()

    @property
    def standing(self) -> dict[Span, Decision]:
        """The last word on each passage."""
        last = {x.span: x for x in self.decisions}
        return {span: x for span, x in last.items() if x.state != "withdrawn"}

    @property
    def pins(self) -> list[Decision]:
        return [x for x in self.standing.values() if x.state == PINNED]

    @property
    def review(self) -> SignOff | None:
        return self._in_force("reviewed", "unreviewed", lambda _: True)

    def closing(self, danger: str) -> SignOff | None:
        return self._in_force("closed", "reopened", lambda x: x.about == danger)

    def check(self, danger: str, step: str) -> Check | None:
        return next(
            (x for x in reversed(self.checks) if (x.danger, x.step) == (danger, step)), None
        )

    def within(self, turns: int) -> "Meeting":
        """Without what points outside a session of this length."""
        return replace(
            self,
            decisions=tuple(x for x in self.decisions if 0 <= x.first_turn <= x.last_turn < turns),
            checks=tuple(x for x in self.checks if 0 <= (x.turn or 0) < turns),
            evidence=tuple(x for x in self.evidence if 0 <= x.first_turn <= x.last_turn < turns),
        )

    def with_authors(self, signed: Callable[[Any], tuple[Any, ...]]) -> "Meeting":
        lists = ("decisions", "checks", "sign_offs", "evidence", "ratings")
        return replace(self, **{name: signed(getattr(self, name)) for name in lists})

    def _in_force(self, on: str, off: str, fits: Callable[[SignOff], bool]) -> SignOff | None:
        last = next((x for x in reversed(self.sign_offs) if x.kind in (on, off) and fits(x)), None)
        return last if last and last.kind == on else None


def about(span: Span) -> str:
    """How a comment names its passage."""
    return "{}-{}".format(*span)
