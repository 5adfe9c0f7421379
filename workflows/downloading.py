"""The models that are fetched once: which are here, and getting the rest."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from data.errors import DamagedDownload
from data.language import language_of
from data.progress import Progress, quietly
from data.store.jobs import Claim, Job, Report, Step
from data.transcript import Session
from models import bases, identifiers
from models.converted import converted
from models.manifest import Manifest
from workflows import jobs
from workflows.labelling import active_labeler
from workflows.workspace import Workspace

DOWNLOAD = jobs.DOWNLOAD


@dataclass(frozen=True)
class Download:
    name: str
    revision: str | None
    files: tuple[str, ...]
    checksums: dict[str, str] = field(default_factory=dict)

    @property
    def is_here(self) -> bool:
        return bases.find_base(self.name, self.revision, self.files) is not None

    @property
    def is_damaged(self) -> bool:
        """In a way that downloading it again would mend."""
        try:
            return self.is_here and not self.fetch(mend=False)
        except DamagedDownload:
            return True

    def fetch(self, progress: Progress = quietly, *, mend: bool = True) -> Path:
        return bases.fetch_base(
            self.name, self.revision, progress, self.files, checksums=self.checksums, mend=mend
        )


NAME_TAGGER = Download(*identifiers.TAGGER, identifiers.TAGGER_FILES)


def encoders() -> list[Download]:
    manifest = active_labeler().manifest
    return [_base_of(manifest, key) for key in manifest.encoders]


def encoder_for(session: Session) -> Download:
    manifest = active_labeler().manifest
    return _base_of(manifest, manifest.key_for(language_of(session)))


def _base_of(manifest: Manifest, key: str) -> Download:
    spec = manifest.encoders[key]
    return Download(
        spec.base, spec.revision, bases.FILES, manifest.base_checksums.get(spec.base, {})
    )


def fetch_everything(progress: Progress, copy_to: Path | None = None) -> Iterator[str]:
    """Gives each one's name once it is here and sound."""
    for download in (*encoders(), NAME_TAGGER):
        folder = download.fetch(progress)
        if copy_to:
            (copy := copy_to / Path(download.name).name).mkdir(parents=True, exist_ok=True)
            for file in download.files:
                shutil.copyfile(folder / file, copy / file)
        yield download.name


def downloads_in_hand(workspace: Workspace) -> list[Job]:
    here = jobs.this_machine()
    return [
        job
        for job in jobs.jobs_of(workspace)
        if job.kind == DOWNLOAD and job.queue == here and job.left
    ]


def start_download(workspace: Workspace, wanted: Sequence[Download]) -> Job:
    steps = [Step(msgspec.json.encode(download).decode()) for download in wanted]
    return jobs.submit(workspace, DOWNLOAD, steps, jobs.this_machine())


def start_preparing(workspace: Workspace, name: str) -> Job:
    """A speech or language model, which is converted as well."""
    steps = [Step(msgspec.json.encode(name).decode())]
    return jobs.submit(workspace, DOWNLOAD, steps, jobs.this_machine())


def download_step(workspace: Workspace, claim: Claim, progress: Progress) -> Report:
    wanted: Download | str = msgspec.json.decode(claim.payload, type=Download | str)
    if isinstance(wanted, str):
        converted(wanted, progress)
    else:
        wanted.fetch(progress)
    # They may have stopped for want of this.
    for job in jobs.jobs_of(workspace):
        if job.stopped_by:
            jobs.resume(workspace, job.id)
    return Report("ready")
