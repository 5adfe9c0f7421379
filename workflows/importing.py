"""From a session that was read to a stored one: the one way in, for the page and the command."""

import json
import secrets
import shutil
import threading
from collections.abc import Collection, Sequence
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from data import native
from data.errors import InputError, StoreError, UserError
from data.i18n import t
from data.progress import Progress, quietly
from data.pseudonyms import is_deidentified
from data.released import formerly, forward_moved_names
from data.sentences import with_sentences
from data.store.jobs import FAILED, Claim, ClaimLost, Job, Report, Step, end_in
from data.store.opening import Store
from data.store.sessions import Alongside
from data.transcript import Session
from workflows import jobs
from workflows.deidentifying import Tagged, deidentified, identifiers_in, reviewed
from workflows.labelling import label, with_cues
from workflows.transcribing import explained_disk
from workflows.workspace import Workspace

IMPORT, ADDED, KNOWN = "import", "added", "known"


@dataclass(frozen=True)
class Choices:
    """What the user has said of a whole batch."""

    # For the sessions that name none.
    counselor: str | None = None
    client: str | None = None
    tags: tuple[str, ...] = ()
    shared_clients: bool = False
    deidentify: bool = False
    added_names: tuple[str, ...] = ()

    def applied_to(self, session: Session) -> Session:
        return replace(
            session,
            counselor=session.counselor or self.counselor,
            client=session.client or self.client,
            tags=tuple(dict.fromkeys(session.tags + self.tags)),
            client_is_shared=session.client_is_shared or self.shared_clients,
        )


@dataclass(frozen=True)
class Incoming:
    # What to call it in a message.
    name: str
    session: Session
    # For de-identifying: what the taggers have already found, and the words that the user keeps.
    tagged: Tagged | None = None
    kept: Collection[str] = ()
    # A playable copy of its recording, if that is to be kept.
    sound: Path | None = None


def prepared(
    workspace: Workspace, incoming: Incoming, choices: Choices, progress: Progress = quietly
) -> tuple[Session, str | None]:
    """The session as it may be written to disk, and anything that the user has to be told."""
    session = choices.applied_to(incoming.session)
    if not choices.deidentify:
        return session, None
    warning = None
    with suppress(InputError):
        if not session.deidentified and workspace.twin_of(session):
            warning = t(
                "A copy that still has its names was stored before. Delete that one, or the session counts twice."
            )
    findings = reviewed(
        identifiers_in(session, progress, incoming.tagged), choices.added_names, incoming.kept
    )
    return deidentified(workspace, session, findings, keep_access=True), warning


@formerly(in_background="patient")
def import_session(
    workspace: Workspace,
    session: Session,
    progress: Progress = quietly,
    *,
    in_background: bool = False,
    alongside: Alongside | None = None,
    sound: Path | None = None,
) -> tuple[str, bool]:
    """Its key, and whether it is new. One that has all its labels is only read for risk cues."""
    if not workspace.twin_of(session):
        session = with_sentences(session)
        read = with_cues if all(sentence.label for _, sentence in session.sentences()) else label
        session = read(session, progress, in_background=in_background)
    sounds, has_own_twins = workspace.store.sounds, workspace.viewer.sees_every_counselor

    def with_sound(connection: Any, key: str, is_new: bool) -> None:
        if alongside:
            alongside(connection, key, is_new)
        if (
            sound
            and not is_deidentified(session)
            and (is_new or (has_own_twins and not sounds.find(key)))
        ):
            sounds.keep(key, sound)

    return workspace.add(session, with_sound)


def start_import(workspace: Workspace, batch: Sequence[Incoming], choices: Choices) -> Job:
    """As a job. An original that is to be de-identified waits in memory, and not in the database."""
    steps = []
    for number, incoming in enumerate(batch, 1):
        session = choices.applied_to(incoming.session)
        is_hidden = choices.deidentify or session.deidentified
        people: dict[str, Any] = {
            role: name and workspace.stand_in(role, name)
            for role, name in (("client", session.client), ("counselor", session.counselor))
        }
        name = t("Session {number}", number=number) if is_hidden else incoming.name
        steps.append(Step(None if choices.deidentify else native.to_line(session), name, **people))
    workspace.viewer.require("read")
    job_id, queue = secrets.token_hex(6), jobs.ANY_MACHINE
    for number, incoming in enumerate(batch):
        if incoming.sound and not choices.deidentify:
            with explained_disk():
                folder = workspace.store.sounds.waiting(job_id, make=True)
                shutil.copyfile(incoming.sound, folder / f"{number}.mp3")
            queue = jobs.this_machine()
    job = jobs.submit(workspace, IMPORT, steps, queue, job_id)
    if choices.deidentify:
        work = (_prepare_steps, workspace, job, list(batch), choices)
        threading.Thread(
            target=copy_context().run, args=work, name="de-identifying", daemon=True
        ).start()
    return job


def import_step(workspace: Workspace, claim: Claim, progress: Progress) -> None:
    sound = workspace.store.sounds.waiting(claim.job.id) / f"{claim.number}.mp3"
    import_session(
        workspace,
        native.from_record(json.loads(claim.payload)),
        progress,
        in_background=True,
        alongside=lambda connection, key, is_new: end_in(
            connection, claim, Report(ADDED if is_new else KNOWN, session=key)
        ),
        sound=sound if sound.exists() else None,
    )
    sound.unlink(missing_ok=True)


def drop_spent_sounds(store: Store) -> None:
    """Those of steps that were dropped from a job which goes on."""
    for job in (job for job in store.jobs.all() if job.kind == IMPORT):
        for sound in store.sounds.waiting(job.id).glob("*.mp3"):
            if int(sound.stem) not in store.jobs.steps_left(job.id):
                sound.unlink(missing_ok=True)


def _prepare_steps(workspace: Workspace, job: Job, batch: list[Incoming], choices: Choices) -> None:
    store = workspace.store
    for number, incoming in enumerate(batch):
        claim = Claim(job, number, job.id)
        with suppress(ClaimLost, StoreError):
            store.jobs.beat(claim, t("Looking for names"), 0.0)
            try:
                with jobs.heartbeat(store, claim) as progress:
                    session, warning = prepared(workspace, incoming, choices, progress)
            except UserError as error:
                store.jobs.end(claim, Report(FAILED, str(error)))
                continue
            store.jobs.prepared(claim, native.to_line(session), warning)


forward_moved_names(__name__)
