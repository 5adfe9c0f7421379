"""Every kind of long work, and how it is put in words."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from data.i18n import t, translatable
from data.progress import Progress
from data.store.jobs import CANCELLED, CRASHED, FAILED, LOST, Claim, Job, Report
from workflows import downloading, importing, labelling, own_heads, transcribing
from workflows.workspace import Workspace


@dataclass(frozen=True)
class Kind:
    title: str
    # Does one step. It may be run again after a crash. None means that it has ended the step itself.
    perform: Callable[[Workspace, Claim, Progress], Report | None]
    # The name of each outcome that its steps report.
    outcomes: dict[str, str]


KINDS = {
    importing.IMPORT: Kind(
        translatable("Adding transcripts"),
        importing.import_step,
        {importing.ADDED: translatable("Added"), importing.KNOWN: translatable("Already stored")},
    ),
    transcribing.TRANSCRIBE: Kind(
        translatable("Transcribing"),
        transcribing.transcribe_step,
        {transcribing.HEARD: translatable("Ready to check")},
    ),
    labelling.RELABEL: Kind(
        translatable("Relabelling"),
        labelling.relabel_step,
        {"relabelled": translatable("Relabelled")},
    ),
    own_heads.APPLY: Kind(
        translatable("Applying your own codes"),
        own_heads.apply_step,
        {"coded": translatable("Coded")},
    ),
    downloading.DOWNLOAD: Kind(
        translatable("Download"), downloading.download_step, {"ready": translatable("Ready")}
    ),
}
_NOT_DONE = {
    LOST: translatable(
        "The server stopped before it was de-identified. The original is never written to disk, so add it again."
    ),
    CRASHED: translatable(
        "The worker stopped three times on this one. It may be too large for this machine."
    ),
}


def tally(job: Job) -> str:
    """ "Added: 3. Already stored: 0. Waiting: 2." """
    done = job.outcomes
    counts = [(t(name), done[outcome]) for outcome, name in KINDS[job.kind].outcomes.items()]
    others = [
        (t("Failed"), sum(done[x] for x in (FAILED, *_NOT_DONE))),
        (t("Cancelled"), done[CANCELLED]),
        (t("Waiting"), job.left),
    ]
    return " ".join(
        t("{name}: {count:,}.", name=name, count=n)
        for name, n in counts + [x for x in others if x[1]]
    )


def remarks(job: Job) -> Iterator[str]:
    """What there is to say about single steps."""
    for report in job.reports:
        if (
            message := t(_NOT_DONE[report.outcome])
            if report.outcome in _NOT_DONE
            else report.message
        ):
            yield f"{report.name}: {message}" if report.name else message
