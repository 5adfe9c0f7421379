"""A counselor's goals, each against their own sessions from before it was set."""

import datetime as dt
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.caseload import Caseload
from analytics.skills import MEASURED_SKILLS, Change, Rate, change_between, rate_of
from data.transcript import Note
from workflows.week import in_order
from workflows.workspace import Workspace

_BASELINE_SESSIONS = 10


@dataclass(frozen=True)
class Goal:
    key: str
    note: Note


@dataclass(frozen=True)
class Outcome:
    change: Change
    # The later sessions, and the occasions in them.
    later: Caseload
    occasions: pd.DataFrame
    # Of the session with which the goal is kept.
    day: dt.date


def goals_in(workspace: Workspace, sessions: pd.DataFrame) -> list[Goal]:
    keys = list(in_order(sessions[sessions.goals > 0]).key)
    return [
        Goal(key, note)
        for key, session in workspace.readable(keys)
        for note in session.notes
        if note.kind == "goal"
    ]


def outcome_of(goal: Goal, sessions: pd.DataFrame, only: str | None = None) -> Outcome | None:
    """`sessions` are the counselor's, and `only` picks one later key. None if it names no skill."""
    if (skill := MEASURED_SKILLS.get(goal.note.measure or "")) is None:
        return None
    ordered = in_order(sessions)
    reached = list(ordered.key).index(goal.key) + 1
    before, after = ordered.iloc[:reached].tail(_BASELINE_SESSIONS), ordered.iloc[reached:]
    later = Caseload(after[after.key == only] if only else after)
    occasions = skill.occasions(later)
    change = change_between(rate_of(skill.occasions(Caseload(before))), rate_of(occasions))
    return Outcome(change, later, occasions, before.when.iloc[-1].date())


def practice_record(workspace: Workspace, goal: Goal) -> tuple[int, Rate | None]:
    """How often its counselor has practised since it was set, and its skill in those replies."""
    listing = workspace.listing()
    counselor = listing.counselor[listing.key == goal.key].fillna("")
    since = pd.to_datetime(goal.note.at or "1970", utc=True, errors="coerce")
    is_own = [
        bool(x.practice and x.practice.kind == "own" and turns > x.practice.first_turn)
        for x, turns in zip(listing.standing, listing.turns, strict=True)
    ]
    own = listing.loc[is_own]
    own = Caseload(
        own[
            own.counselor.fillna("").isin(counselor) & ~(own.added_at.dt.tz_localize("UTC") < since)
        ]
    )
    if not len(own) or (skill := MEASURED_SKILLS.get(goal.note.measure or "")) is None:
        return len(own), None
    rows = zip(own.sessions.track, own.sessions.standing, strict=True)
    begins = np.array([(track["turn"] < x.practice.first_turn).sum() for track, x in rows])
    occasions = skill.occasions(own)
    return len(own), rate_of(occasions[occasions["last"] >= begins[occasions.session]])
