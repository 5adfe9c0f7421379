"""Take steps from the queues and do them: inside the dashboard, or as `counselscope worker`."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from data.errors import (
    AccessDenied,
    DamagedSession,
    EditConflict,
    InputError,
    StoreError,
    UserError,
)
from data.i18n import speaking, t
from data.store.jobs import FAILED, Claim, ClaimLost, Report
from data.store.opening import Store
from workflows.access import OWNER, Viewer, viewer_of
from workflows.job_kinds import KINDS
from workflows.jobs import ANY_MACHINE, STEPS_AT_A_TIME, heartbeat, queues_here
from workflows.workspace import Workspace

# With no heartbeat for this long, a step is given to another worker. It is timed on the watcher's
# own clock, so machines need not agree on the time.
LEASE_SECONDS = 10.0
_SECONDS_BETWEEN_ROUNDS = 0.5


class Worker:
    def __init__(self, store: Store, queues: Sequence[str] = ()) -> None:
        self._store, self._queues = store, queues or (ANY_MACHINE, *queues_here())
        self._stop = threading.Event()
        self._first_seen: dict[tuple[str, int], float] = {}

    def start(self) -> None:
        """One thread for each queue, so that a download holds up nothing else."""
        for name in self._queues:
            threading.Thread(
                target=self._serve, args=(name,), name=f"worker {name}", daemon=True
            ).start()
        threading.Thread(target=self._tend, name="worker's watch", daemon=True).start()

    def stop(self) -> None:
        """A step under way goes on. If the process ends first, its lease runs out."""
        self._stop.set()

    def has_work(self) -> bool:
        return any(job.is_running and job.queue in self._queues for job in self._store.jobs.all())

    def _serve(self, name: str) -> None:
        while not self._stop.is_set():
            with suppress(StoreError):
                self._store.queue(name).serve(self._perform, self._stop)
            self._stop.wait(_SECONDS_BETWEEN_ROUNDS)

    def _tend(self) -> None:
        """Take back the steps of dead workers, and fill the queues again."""
        while not self._stop.wait(_SECONDS_BETWEEN_ROUNDS):
            with suppress(StoreError):
                now, jobs = time.monotonic(), self._store.jobs
                self._first_seen = {
                    beat: self._first_seen.get(beat, now) for beat in jobs.heartbeats()
                }
                for beat, since in self._first_seen.items():
                    if now - since > LEASE_SECONDS:
                        jobs.take_back(*beat)
                for name in self._queues:
                    waiting = jobs.waiting(name, STEPS_AT_A_TIME)
                    if waiting and self._store.queue(name).is_empty():
                        self._store.queue(name).put(waiting)

    def _perform(self, job: str, number: int) -> None:
        with suppress(ClaimLost, StoreError):
            if claim := self._store.jobs.claim(job, number):
                with speaking(claim.job.language):
                    self._attempt(claim)

    def _attempt(self, claim: Claim) -> None:
        jobs = self._store.jobs
        try:
            with heartbeat(self._store, claim) as progress:
                report = KINDS[claim.job.kind].perform(self._workspace(claim), claim, progress)
        except (InputError, AccessDenied, EditConflict, DamagedSession) as error:
            report = Report(FAILED, str(error))
        except UserError as error:
            # The model or the disk: it would be the same for every other step.
            jobs.put_back(claim, str(error))
            return
        except ClaimLost:
            return
        except Exception:
            logging.getLogger(__name__).exception("A step of a job failed")
            report = Report(FAILED, t("Something went wrong. The server's log says where."))
        if report:
            jobs.end(claim, report)

    def _workspace(self, claim: Claim) -> Workspace:
        """With the rights that the job's owner has now, not those they had when they started it."""
        name = claim.job.owner
        is_local = claim.job.role == OWNER
        return Workspace(
            self._store,
            Viewer(name) if is_local else viewer_of(self._store.clinic.people().get(name)),
        )
