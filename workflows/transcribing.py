"""Recordings on their way in: transcribed by a job, then waiting for someone to check them."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import msgspec

from data.errors import InputError, StoreError
from data.heard import Heard, Hints
from data.home import write_privately
from data.i18n import t
from data.progress import Progress, quietly
from data.readers.draft import Draft
from data.readers.recordings import draft_of
from data.sound import check_limits, checked_sound, write_playable
from data.store.jobs import Claim, Job, Report, Step
from data.store.opening import Store
from workflows import jobs
from workflows.workspace import Workspace

TRANSCRIBE, HEARD = "transcribe", "heard"
_ORIGINAL, _PLAYABLE, _CHECKPOINT, _RESULT = "original", "sound.mp3", "so-far.json", "heard.json"


class _Order(msgspec.Struct):
    name: str
    hints: Hints
    heard: Heard | None = None


@dataclass(frozen=True)
class Transcribed:
    job: str
    draft: Draft
    sound: Path


def heard_draft(
    path: Path, name: str, hints: Hints, progress: Progress, checkpoint: Path | None = None
) -> Draft:
    from models.speech.listener import hear

    return draft_of(hear(checked_sound(path), hints, progress, checkpoint), name)


def make_playable(source: Path, target: Path, progress: Progress = quietly) -> Path:
    with target.open("wb") as file:
        blocks = checked_sound(source).blocks(lambda share: progress(t("Saving the sound"), share))
        write_playable(blocks, file)
    return target


@contextmanager
def scratch_folder(store: Store, name: str = "") -> Iterator[Path]:
    """One of the same `name` finds what a killed process left in it."""
    folder = hashlib.sha256(name.encode(errors="replace") or secrets.token_bytes()).hexdigest()[:16]
    try:
        with explained_disk():
            yield store.sounds.waiting(folder, make=True)
    finally:
        store.sounds.drop_waiting(folder)


@contextmanager
def explained_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(
            "The recording cannot be written to the data folder: {cause}. Free some space and try again.",
            cause=error.strerror,
        ) from error


def start_transcribing(workspace: Workspace, name: str, content: IO[bytes], hints: Hints) -> Job:
    """A file that is damaged, too long or without sound is refused here and now."""
    workspace.viewer.require("read")
    check_limits(size=content.seek(0, 2))
    sounds, job = workspace.store.sounds, secrets.token_hex(6)
    try:
        with explained_disk():
            write_privately(original := sounds.waiting(job, make=True) / _ORIGINAL, content)
        checked_sound(original)
        step = Step(msgspec.json.encode(_Order(name, hints)).decode(), name)
        return jobs.submit(workspace, TRANSCRIBE, [step], jobs.recordings_here(), job)
    except BaseException:
        sounds.drop_waiting(job)
        raise


def transcribe_step(workspace: Workspace, claim: Claim, progress: Progress) -> Report:
    from models.speech.listener import hear

    sounds = workspace.store.sounds
    folder, order = sounds.waiting(claim.job.id), msgspec.json.decode(claim.payload, type=_Order)
    try:
        with explained_disk():
            if not (folder / _RESULT).exists():
                sound = checked_sound(folder / _ORIGINAL)
                order.heard = hear(sound, order.hints, progress, folder / _CHECKPOINT)
                make_playable(sound.path, folder / _PLAYABLE, lambda doing, _: progress(doing, 1))
                write_privately(folder / _RESULT, msgspec.json.encode(order))
            for spent in (_ORIGINAL, _CHECKPOINT):
                (folder / spent).unlink(missing_ok=True)
    except InputError:
        sounds.drop_waiting(claim.job.id)
        raise
    return Report(HEARD)


def waiting_jobs(workspace: Workspace) -> list[str]:
    """The viewer's own that are ready to be checked."""
    return [
        job.id
        for job in jobs.jobs_of(workspace)
        if job.outcomes[HEARD] and (workspace.store.sounds.waiting(job.id) / _RESULT).exists()
    ]


def transcribed(workspace: Workspace, job: str) -> Transcribed:
    workspace.viewer.require("read")
    folder = workspace.store.sounds.waiting(jobs.own_job(workspace, job).id)
    order = msgspec.json.decode((folder / _RESULT).read_bytes(), type=_Order)
    assert order.heard
    return Transcribed(job, draft_of(order.heard, order.name), folder / _PLAYABLE)
