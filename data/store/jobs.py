"""Long work, as jobs of steps. A step is claimed by one worker, who shows that they are alive."""

import datetime as dt
import secrets
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import sqlalchemy as sa

from data.store import schema
from data.store.clinic import now
from data.store.database import Database

# A step is "preparing" while what it needs is still only in one process's memory.
PREPARING, WAITING, RUNNING, ENDED = "preparing", "waiting", "running", "ended"
# How a step can end, besides as its kind of job says.
FAILED, CANCELLED, LOST, CRASHED = "failed", "cancelled", "lost", "crashed"
_MOST_ATTEMPTS = 3
_jobs, _steps = schema.jobs, schema.job_steps
_RELEASED = {"claim": None, "doing": None, "share": None}
_OVER = _RELEASED | {"state": ENDED, "payload": None}


class ClaimLost(Exception):
    """The step was cancelled, its client was deleted, or another worker has taken it over."""


@dataclass(frozen=True)
class Step:
    # None while it is being prepared.
    payload: str | None
    name: str | None = None
    client: str | None = None
    counselor: str | None = None


@dataclass(frozen=True)
class Report:
    """How a step ended."""

    outcome: str
    message: str | None = None
    session: str | None = None
    name: str | None = None


@dataclass
class Job:
    kind: str
    owner: str
    role: str
    language: str
    queue: str
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    created_at: dt.datetime = field(default_factory=now)
    stopped_by: str | None = None
    # What follows is read from its steps.
    left: int = 0
    reports: list[Report] = field(default_factory=list)
    under_way: list[tuple[str, float]] = field(default_factory=list)

    @property
    def is_running(self) -> bool:
        return bool(self.left) and not self.stopped_by

    @property
    def outcomes(self) -> Counter[str]:
        return Counter(report.outcome for report in self.reports)


@dataclass(frozen=True)
class Claim:
    job: Job
    number: int
    token: str
    payload: str = ""


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, job: Job, steps: Sequence[Step]) -> None:
        """The steps with no payload are claimed at once, under the job's own id."""
        rows = [
            asdict(step)
            | {"job": job.id, "number": number, "beats": 0, "attempts": 0}
            | (
                {"state": WAITING, "claim": None}
                if step.payload
                else {"state": PREPARING, "claim": job.id}
            )
            for number, step in enumerate(steps)
        ]
        with self._database.writing() as connection:
            connection.execute(_jobs.insert(), {x.name: getattr(job, x.name) for x in _jobs.c})
            connection.execute(_steps.insert(), rows)

    def all(self) -> list[Job]:
        """Oldest first, and without their payloads."""
        is_waiting = _steps.c.state == WAITING
        waiting = sa.select(_steps.c.job, sa.func.count()).where(is_waiting).group_by(_steps.c.job)
        columns = (x for x in _steps.c if x.name != "payload")
        shown = sa.select(*columns).where(~is_waiting).order_by(_steps.c.number)
        with self._database.snapshot() as connection:
            rows = connection.execute(_jobs.select().order_by(_jobs.c.created_at))
            found = {row.id: Job(**row._asdict()) for row in rows}
            for name, count in connection.execute(waiting):
                found[name].left = count
            for step in connection.execute(shown):
                job = found[step.job]
                job.left += step.state != ENDED
                if step.state == ENDED:
                    job.reports.append(Report(step.outcome, step.message, step.session, step.name))
                elif step.doing:
                    job.under_way.append((step.doing, step.share))
        return list(found.values())

    def waiting(self, queue: str, limit: int) -> list[tuple[str, int]]:
        query = (
            sa.select(_steps.c.job, _steps.c.number)
            .join(_jobs)
            .where(
                (_steps.c.state == WAITING)
                & (_jobs.c.queue == queue)
                & _jobs.c.stopped_by.is_(None)
            )
        )
        with self._database.reading() as connection:
            rows = connection.execute(
                query.order_by(_steps.c.number, _jobs.c.created_at).limit(limit)
            )
            return [(job, number) for job, number in rows]

    def steps_left(self, job: str) -> set[int]:
        query = sa.select(_steps.c.number).where((_steps.c.job == job) & (_steps.c.state != ENDED))
        with self._database.reading() as connection:
            return set(connection.scalars(query))

    def claim(self, job: str, number: int) -> Claim | None:
        """None if it is not waiting, or its job has stopped."""
        token, step = secrets.token_hex(8), _step(job, number)
        with self._database.writing() as connection:
            row = connection.execute(_jobs.select().where(_jobs.c.id == job)).first()
            taken = {"state": RUNNING, "claim": token, "attempts": _steps.c.attempts + 1}
            if (
                not row
                or row.stopped_by
                or not _set(connection, step & (_steps.c.state == WAITING), taken)
            ):
                return None
            payload = connection.execute(sa.select(_steps.c.payload).where(step)).scalar_one()
        return Claim(Job(**row._asdict()), number, token, payload)

    def beat(self, claim: Claim, doing: str, share: float) -> None:
        with self._database.writing() as connection:
            _beat(connection, claim)
            _held(connection, claim, {"doing": doing, "share": share})

    def prepared(self, claim: Claim, payload: str, message: str | None) -> None:
        with self._database.writing() as connection:
            _beat(connection, claim)
            _held(
                connection,
                claim,
                _RELEASED | {"state": WAITING, "payload": payload, "message": message},
            )

    def end(self, claim: Claim, report: Report) -> None:
        with self._database.writing() as connection:
            end_in(connection, claim, report)

    def put_back(self, claim: Claim, reason: str | None) -> None:
        """With a reason, the whole job waits until `resume`."""
        with self._database.writing() as connection:
            _held(connection, claim, _RELEASED | {"state": WAITING, "attempts": 0})
            if reason:
                connection.execute(
                    _jobs.update().where(_jobs.c.id == claim.job.id), {"stopped_by": reason}
                )

    def resume(self, job: str) -> None:
        with self._database.writing() as connection:
            connection.execute(_jobs.update().where(_jobs.c.id == job), {"stopped_by": None})

    def cancel(self, job: str) -> None:
        left = (_steps.c.job == job) & (_steps.c.state != ENDED)
        with self._database.writing() as connection:
            _set(connection, left, _OVER | {"outcome": CANCELLED, "name": None, "message": None})
            connection.execute(_jobs.update().where(_jobs.c.id == job), {"stopped_by": None})

    def remove(self, job: str) -> None:
        with self._database.writing() as connection:
            connection.execute(_jobs.delete().where(_jobs.c.id == job))

    def of_client(self, client: str, counselors: Collection[str | None] | None) -> int:
        """How many steps are still to do for them. With no `counselors`, under any."""
        query = sa.select(sa.func.count()).where(
            _theirs(client, counselors) & (_steps.c.state != ENDED)
        )
        with self._database.reading() as connection:
            return int(connection.scalar(query) or 0)

    def forget_client(self, client: str, counselors: Collection[str | None] | None) -> None:
        theirs, nameless = _theirs(client, counselors), dict.fromkeys(("name", "message", "client"))
        with self._database.writing() as connection:
            _set(connection, theirs & (_steps.c.state != ENDED), _OVER | {"outcome": CANCELLED})
            _set(connection, theirs, nameless)

    def heartbeats(self) -> set[tuple[str, int]]:
        """Of every claim. One that stays the same for long has lost its worker."""
        query = sa.select(_steps.c.claim, _steps.c.beats).where(
            _steps.c.state.in_([PREPARING, RUNNING])
        )
        with self._database.reading() as connection:
            return {(token, beats) for token, beats in connection.execute(query.distinct())}

    def take_back(self, token: str, beats: int) -> None:
        dead = (_steps.c.claim == token) & (_steps.c.beats == beats)
        with self._database.writing() as connection:
            _set(connection, dead & (_steps.c.state == PREPARING), _OVER | {"outcome": LOST})
            # It may be this very step that kills its workers.
            _set(
                connection,
                dead & (_steps.c.attempts >= _MOST_ATTEMPTS),
                _OVER | {"outcome": CRASHED},
            )
            _set(connection, dead, _RELEASED | {"state": WAITING})


def end_in(connection: sa.Connection, claim: Claim, report: Report) -> None:
    """`Jobs.end`, in the transaction that stores the step's result, so that it is stored once."""
    values = {name: value for name, value in asdict(report).items() if value}
    _held(connection, claim, _OVER | values | ({} if report.outcome == FAILED else {"name": None}))


def _step(job: str, number: int) -> sa.ColumnElement[bool]:
    return (_steps.c.job == job) & (_steps.c.number == number)


def _theirs(client: str, counselors: Collection[str | None] | None) -> sa.ColumnElement[bool]:
    named = _steps.c.client == client
    if counselors is None:
        return named
    return named & sa.or_(sa.false(), *(_steps.c.counselor == name for name in counselors))


def _set(connection: sa.Connection, which: sa.ColumnElement[bool], values: dict[str, Any]) -> int:
    return connection.execute(_steps.update().where(which).values(values)).rowcount


def _beat(connection: sa.Connection, claim: Claim) -> None:
    _set(connection, _steps.c.claim == claim.token, {"beats": _steps.c.beats + 1})


def _held(connection: sa.Connection, claim: Claim, values: dict[str, Any]) -> None:
    if not _set(
        connection, _step(claim.job.id, claim.number) & (_steps.c.claim == claim.token), values
    ):
        raise ClaimLost
