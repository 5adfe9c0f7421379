"""Which model is in use, and labelling with it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from data.errors import UserError
from data.progress import Progress, part_of, quietly
from data.released import formerly, forward_moved_names
from data.scheme import CHILDREN, CUES, STEPS
from data.sentences import with_sentences
from data.store.jobs import Claim, Job, Report, Step
from data.transcript import Session
from models.annotation import with_reading
from models.bases import find_base
from models.choice import active_folder, make_active
from models.labeler import Labeler, shared_labeler
from workflows import jobs
from workflows.merging import merged_turn
from workflows.workspace import Workspace

RELABEL = "relabel"


def active_labeler() -> Labeler:
    return shared_labeler(active_folder())


def activate(folder: Path, workspace: Workspace) -> None:
    workspace.viewer.require("manage")
    make_active(folder)
    workspace.record("changed a setting", ["active model"])


def warm_up() -> None:
    """Load the encoders that are on this machine. Errors surface on first use."""
    with suppress(UserError):
        labeler = active_labeler()
        for key, encoder in labeler.manifest.encoders.items():
            # A download waits until someone asks for a label and can watch its progress.
            if find_base(encoder.base, encoder.revision):
                labeler.load(key)


@formerly(in_background="patient")
def label(
    session: Session, progress: Progress = quietly, *, in_background: bool = False
) -> Session:
    return active_labeler().label(with_sentences(session), progress, in_background=in_background)


def with_cues(
    session: Session, progress: Progress = quietly, *, in_background: bool = False
) -> Session:
    """Only risk, the steps for safety and moments, for a session that came with all its labels."""
    labeler = active_labeler()
    found = labeler.read(session, progress, in_background=in_background)
    layers = [CUES, CHILDREN, STEPS]
    return with_reading(session, found, labeler.manifest.version, again=False, layers=layers)


def labelled_otherwise(workspace: Workspace, version: str) -> list[str]:
    listing = workspace.listing()
    return [
        key for key, models in zip(listing.key, listing.models, strict=True) if models != [version]
    ]


def relabel(workspace: Workspace, keys: Sequence[str], progress: Progress = quietly) -> None:
    """Replace the model's labels with the active model's. What people decided stays."""

    def keep_later_edits(before: Session, after: Session, current: Session) -> Session:
        turns = map(merged_turn, before.turns, after.turns, current.turns)
        return replace(current.with_turns(turns), moments=after.moments)

    for done, (key, before) in enumerate(workspace.read(keys, "read for relabelling")):
        after = active_labeler().label(
            before, part_of(progress, done, len(keys)), again=True, in_background=True
        )
        workspace.change(key, partial(keep_later_edits, before, after), "relabelled")


def start_relabelling(workspace: Workspace, keys: Sequence[str]) -> Job:
    workspace.viewer.require("read")
    return jobs.submit(workspace, RELABEL, [Step(key) for key in keys])


def relabel_step(workspace: Workspace, claim: Claim, progress: Progress) -> Report:
    relabel(workspace, [claim.payload], progress)
    return Report("relabelled")


forward_moved_names(__name__)
