"""Which model is in use, and labelling with it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from data.errors import InputError, UserError
from data.i18n import t
from data.sentences import with_sentences
from data.taxonomy import NO_RISK
from data.transcript import Sentence, Session, Turn
from models.bases import Progress, find_base, quietly
from models.choice import active_folder, make_active
from models.labeler import Labeler, shared_labeler
from workflows.edits import merged_turn
from workflows.workspace import Workspace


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


def label(session: Session, progress: Progress = quietly, *, patient: bool = False) -> Session:
    return active_labeler().label(with_sentences(session), progress, patient=patient)


def labelled_otherwise(workspace: Workspace, version: str) -> list[str]:
    listing = workspace.listing()
    return [
        key for key, models in zip(listing.key, listing.models, strict=True) if models != [version]
    ]


def relabel(workspace: Workspace, keys: Sequence[str], progress: Progress = quietly) -> None:
    """Replace the model's labels with the active model's. What people decided stays."""

    def keep_later_edits(before: Session, after: Session, current: Session) -> Session:
        return current.with_turns(map(merged_turn, before.turns, after.turns, current.turns))

    for done, (key, before) in enumerate(workspace.read(keys, "read for relabelling")):
        progress(t("Labelling"), done / len(keys))
        after = active_labeler().label(before, again=True, patient=True)
        workspace.change(key, partial(keep_later_edits, before, after), "relabelled")


def reviewed_sessions(workspace: Workspace) -> list[Session]:
    """The real sessions with only what people decided, so that a model never learns from itself."""
    real = workspace.listing().query("not invented")
    keys = [
        key for key, track in zip(real.key, real.track, strict=True) if track["is_reviewed"].any()
    ]
    if not keys:
        raise InputError(
            "No stored label has been confirmed or corrected yet. Review some on the Session page, or give labelled files."
        )
    return [
        session.with_turns(map(_as_decided, session.turns))
        for _, session in workspace.read(keys, "read for training")
    ]


def _as_decided(turn: Turn) -> Turn:
    def decided(s: Sentence) -> Sentence:
        kinds = (
            {mark.kind for mark in s.marks}
            if s.prediction
            else {"topics", *([] if s.risk_source else ["risk"])}
        )
        topics, denied = (s.topics, s.denied) if "topics" in kinds else (None, None)
        risk = (
            NO_RISK
            if s.flag == "dismissed"
            else s.risk
            if "risk" in kinds or s.flag == "acknowledged"
            else None
        )
        return Sentence(s.start, s.end, review=s.review, topics=topics, denied=denied, risk=risk)

    is_staged = any(mark.kind == "stage" for mark in turn.marks) or not any(
        s.prediction for s in turn.sentences
    )
    return replace(
        turn, stage=turn.stage if is_staged else None, sentences=tuple(map(decided, turn.sentences))
    )
