"""One counselor over a period: what the term's page and its report say."""

import datetime as dt
from functools import cached_property

import numpy as np
import pandas as pd

from analytics.caseload import Caseload
from analytics.skills import MEASURED_SKILLS, Change, Rate, change_between, rate_of
from data.errors import InputError, TooLittleData
from data.transcript import Session
from workflows.deleting import is_named
from workflows.goals import Goal, Outcome, goals_in, outcome_of
from workflows.week import in_order
from workflows.workspace import Workspace

_MOST_STRETCHES = 4


def counselor_named(workspace: Workspace, name: str, *, invented: bool = False) -> str:
    """As the sessions spell it."""
    listing = workspace.listing()
    listing = listing[listing.invented == invented]
    spellings = sorted(set(listing.counselor[is_named(workspace, listing, "counselor", name)]))
    if name in spellings or len(spellings) == 1:
        return name if name in spellings else spellings[0]
    raise InputError(
        'No single counselor is named "{name}". The sessions name: {names}.',
        name=name,
        names=", ".join(spellings or sorted(set(listing.counselor.dropna()))[:30]) or "–",
    )


class Term:
    """With no `counselor`, of the sessions that name none. An open end is the sessions' own."""

    def __init__(
        self,
        workspace: Workspace,
        counselor: str | None,
        since: dt.date | None = None,
        until: dt.date | None = None,
        *,
        invented: bool = False,
    ) -> None:
        if since and until and since > until:
            raise InputError("The period ends before it begins. Swap the two days.")
        self.workspace, self.counselor, self.invented = workspace, counselor, invented
        listing = workspace.listing()
        is_theirs = listing.counselor == counselor if counselor else listing.counselor.isna()
        own = in_order(listing[is_theirs & (listing.invented == invented)])
        self._so_far = own[own.when <= pd.Timestamp(until or dt.date.max)]
        self.caseload = Caseload(
            self._so_far[self._so_far.when >= pd.Timestamp(since or dt.date.min)]
        )
        self.sessions = self.caseload.sessions
        if self.sessions.empty:
            raise TooLittleData("This counselor has no session in this period. Widen it.")
        self.since: dt.date = since or self.sessions.when.min().date()
        self.until: dt.date = until or self.sessions.when.max().date()
        self._occasions: dict[str, pd.DataFrame] = {}

    @cached_property
    def counts(self) -> pd.DataFrame:
        """For each session, `is_reviewed` and its `hours`, which may be unknown."""
        return pd.DataFrame(
            [(x.is_reviewed, (x.minutes or np.nan) / 60) for x in self.sessions.standing],
            columns=["is_reviewed", "hours"],
        )

    @cached_property
    def stretches(self) -> dict[str, range]:
        """The sessions in a few runs of about one size, by their first day. No day is split."""
        days = self.sessions.when
        even = np.arange(_MOST_STRETCHES) * len(days) // _MOST_STRETCHES
        starts = np.unique(days.searchsorted(days.iloc[even])).tolist()
        return {
            f"{days[start]:%Y-%m-%d}": range(start, end)
            for start, end in zip(starts, [*starts[1:], len(days)], strict=True)
        }

    def occasions(self, skill: str, among: range | None = None) -> pd.DataFrame:
        if skill not in self._occasions:
            self._occasions[skill] = MEASURED_SKILLS[skill].occasions(self.caseload)
        found = self._occasions[skill]
        return found if among is None else found[found.session.between(among.start, among.stop - 1)]

    def course(self, skill: str) -> dict[str, Rate]:
        return {name: rate_of(self.occasions(skill, x)) for name, x in self.stretches.items()}

    def change(self, skill: str) -> Change:
        """From the earlier half of the stretches to the later."""
        cut = list(self.stretches.values())[len(self.stretches) // 2].start
        halves = range(cut), range(cut, len(self.sessions))
        return change_between(*(rate_of(self.occasions(skill, x)) for x in halves))

    @cached_property
    def goals(self) -> list[tuple[Goal, Outcome | None]]:
        """Those set in this period, and earlier ones that are still open."""
        own = set(self.sessions.key)
        return [
            (goal, outcome_of(goal, self._so_far))
            for goal in goals_in(self.workspace, self._so_far)
            if goal.key in own or not goal.note.done
        ]

    @cached_property
    def pinned(self) -> dict[str, Session]:
        """By key, the sessions with a pinned or a cited passage."""
        return self._read([bool(x.pins or x.has_evidence) for x in self.sessions.standing])

    @cached_property
    def with_risks(self) -> dict[str, Session]:
        return self._read([bool(x.risks) for x in self.sessions.standing])

    def _read(self, wanted: list[bool]) -> dict[str, Session]:
        return dict(self.workspace.read(list(self.sessions.key[wanted])))
