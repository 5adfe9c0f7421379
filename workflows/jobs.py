"""Long work: start it, watch it, cancel it. `workflows.worker` does it."""

import hashlib
import platform
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from data.errors import AccessDenied, StoreError
from data.home import home_folder
from data.i18n import interface_language
from data.progress import Progress
from data.store.jobs import Claim, ClaimLost, Job, Step
from data.store.opening import Store
from workflows.access import OWNER
from workflows.workspace import Workspace

ANY_MACHINE = "any"
DOWNLOAD = "download"
# The rest are put on the queue as it empties, so that a later job need not wait for all of them.
STEPS_AT_A_TIME = 50
_SECONDS_BETWEEN_BEATS = 0.5


def this_machine() -> str:
    """The queue for work that is of use only here, such as a download."""
    return hashlib.sha256(
        f"{platform.node()} {home_folder()}".encode(errors="replace")
    ).hexdigest()[:12]


def recordings_here() -> str:
    """A recording's file is on one machine, and it takes too long to share a queue."""
    return f"{this_machine()}-recordings"


def queues_here() -> list[str]:
    return [this_machine(), recordings_here()]


def submit(
    workspace: Workspace,
    kind: str,
    steps: Sequence[Step],
    queue: str = ANY_MACHINE,
    job_id: str | None = None,
) -> Job:
    viewer = workspace.viewer
    job = Job(kind, viewer.name, viewer.role, interface_language(), queue, left=len(steps))
    job.id = job_id or job.id
    workspace.store.jobs.add(job, steps)
    ready = [
        (job.id, number) for number, step in enumerate(steps[:STEPS_AT_A_TIME]) if step.payload
    ]
    # Someone is watching for a single step's result.
    workspace.store.queue(queue).put(ready, is_urgent=len(steps) == 1)
    return job


def jobs_of(workspace: Workspace) -> list[Job]:
    """One's own, and this machine's downloads, which everyone here may be waiting for."""
    viewer = workspace.viewer
    return [
        job
        for job in workspace.store.jobs.all()
        if viewer.role == OWNER
        or (job.owner, job.role) == (viewer.name, viewer.role)
        or (job.kind, job.queue) == (DOWNLOAD, this_machine())
    ]


def cancel(workspace: Workspace, job: str) -> None:
    """What is done stays. What is left is dropped, with its text."""
    workspace.store.jobs.cancel(own_job(workspace, job).id)
    workspace.store.sounds.drop_waiting(job)


def resume(workspace: Workspace, job: str) -> None:
    workspace.store.jobs.resume(own_job(workspace, job).id)


def close(workspace: Workspace, job: str) -> None:
    """Forget a job that has ended."""
    for found in jobs_of(workspace):
        if found.id == job and not found.left:
            workspace.store.jobs.remove(job)
            workspace.store.sounds.drop_waiting(job)


@contextmanager
def heartbeat(store: Store, claim: Claim) -> Iterator[Progress]:
    """Shows that a step's worker lives. Its `Progress` raises once the step is no longer theirs."""
    latest, is_lost, is_over = ("", 0.0), threading.Event(), threading.Event()

    def report(doing: str, share: float) -> None:
        nonlocal latest
        latest = (doing, share)
        if is_lost.is_set():
            raise ClaimLost

    def beat() -> None:
        while not is_over.wait(_SECONDS_BETWEEN_BEATS):
            try:
                with suppress(StoreError):
                    store.jobs.beat(claim, *latest)
            except ClaimLost:
                is_lost.set()

    threading.Thread(target=beat, name="heartbeat", daemon=True).start()
    try:
        yield report
    finally:
        is_over.set()


def own_job(workspace: Workspace, job: str) -> Job:
    for found in jobs_of(workspace):
        if found.id == job:
            return found
    raise AccessDenied("There is no such job of yours. It may have been closed.")
