"""Fit a labeler to labelled sessions, score it beside the one in use, and keep the figures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from data import native
from data.annotations import Annotation
from data.errors import InputError
from data.home import home_folder
from data.meeting import PINNED
from data.moments import SIDE_OF
from data.progress import Progress
from data.scheme import CUES
from data.sentences import with_sentences
from data.taxonomy import NO_RISK
from data.transcript import Sentence, Session, Turn
from models.card import EVALUATION, Evaluation, own_evaluation_path
from models.labeler import Labeler
from models.manifest import MANIFEST, Manifest
from workflows import evaluation
from workflows.importance import REFERENCE_FIT, reference_fit_json
from workflows.workspace import Workspace

Unit = TypeVar("Unit", Sentence, Turn)


@dataclass(frozen=True)
class Trained:
    manifest: Manifest
    # On the held-out sessions: its scores, and those of the model that was in use.
    new: Evaluation
    old: Evaluation
    # Pins and dismissals: how many taught it, and whether each model agrees with the held-out ones.
    decisions: int = 0
    new_agrees: Sequence[bool] = ()
    old_agrees: Sequence[bool] = ()


def new_model_folder() -> Path:
    """One whose training was interrupted is taken up again."""
    folders = (home_folder("models") / f"model-{number}" for number in count(1))
    return next(folder for folder in folders if not (folder / MANIFEST).exists())


def train(
    sessions: Sequence[Session],
    current: Manifest,
    out: Path,
    progress: Progress,
    *,
    base: str | None,
    held_out: float,
    learning_rate: float | None,
    **schedule: Any,
) -> Trained:
    """From `current` or, with `base`, afresh."""
    from models.training import review_tuning, tuning
    from models.training.fit import Schedule

    can_learn = bool(current.reviewers) and not base
    decided = tuning.set_clients_aside(
        [with_sentences(x) for x in sessions if x.meeting.standing and can_learn], held_out
    )
    try:
        split = tuning.split_by_client(sessions, held_out)
    except InputError:
        if not decided.train:
            raise
        split = tuning.Split([], [])
    start = Manifest(out, out.name, tuning.fresh_start(base, progress)) if base else current
    rate = learning_rate or (6e-4 if base else 2e-4)
    manifest = tuning.tune(split, start, out, Schedule(learning_rate=rate, **schedule), progress)
    if decided.train:
        manifest = review_tuning.with_decisions(manifest, decided.train, progress)
        own = f"Pins and dismissals in {len(decided.train)} of the user's own sessions."
        manifest = replace(manifest, trained_on=f"{own} {manifest.trained_on}")
        manifest.save()
    scores, agrees = [], []
    for labeler in map(Labeler, (manifest, current)):
        agrees.append([x for session in decided.held_out for x in _agrees(labeler, session)])
        scores.append(
            evaluation.evaluate_sessions(labeler, split.held_out, "Held-out sessions", progress)
            if split.held_out
            else {"sets": []}
        )
    if split.held_out:
        save_evaluation(manifest, scores[0])
    count = sum(len(x.meeting.standing) for x in decided.train)
    return Trained(manifest, scores[0], scores[1], count, agrees[0], agrees[1])


def _agrees(labeler: Labeler, session: Session) -> list[bool]:
    """For each decision: whether the model suggests what was pinned, and not what was dismissed."""
    shown = [x for x in labeler.read(session).moments or () if x.is_likely]
    return [
        any(x.covers((y.first_turn, y.last_turn), SIDE_OF[y.kind]) for y in shown)
        == (x.state == PINNED)
        for x in session.meeting.standing.values()
    ]


def save_evaluation(manifest: Manifest, scores: Evaluation) -> Path:
    """Of the user's own sessions."""
    (path := own_evaluation_path(manifest)).write_text(evaluation.to_json(scores), encoding="utf-8")
    return path


def evaluate_on_corpus(
    labeler: Labeler,
    corpus: Path,
    public: Path,
    rated: Sequence[Path],
    progress: Progress,
    *,
    save: bool,
) -> Evaluation:
    """The project's whole suite. With `save`, its figures become the model's own."""
    sessions = evaluation.labelled_by(
        labeler, native.read_files(rated) or evaluation.rated_kokorochat(public), progress
    )
    scores = evaluation.evaluate_suite(labeler, corpus, public, sessions, progress)
    if save:
        fit = reference_fit_json([s for s in sessions if s.language == "en"])
        for name, text in ((REFERENCE_FIT, fit), (EVALUATION, evaluation.to_json(scores))):
            (labeler.manifest.folder / name).write_text(text, encoding="utf-8")
    return scores


def reviewed_sessions(workspace: Workspace, *, with_pins: bool = False) -> list[Session]:
    """The real sessions with only what people decided, so that a model never learns from itself."""
    real = workspace.listing().query("not invented")
    keys = [
        key
        for key, track, standing in zip(real.key, real.track, real.standing, strict=True)
        if track["is_reviewed"].any() or (with_pins and standing.pins + standing.dismissals)
    ]
    if not keys:
        raise InputError(
            "No stored label has been confirmed or corrected yet. Review some on the Session page, or give labelled files."
        )
    return [
        session.with_turns(
            _decided(replace(x, sentences=tuple(map(_as_decided, x.sentences))))
            for x in session.turns
        )
        for _, session in workspace.read(keys, "read for training")
    ]


def _as_decided(sentence: Sentence) -> Sentence:
    if sentence.flag == "dismissed":
        sentence = sentence.with_annotation(
            CUES, Annotation(NO_RISK, sentence.annotations[CUES].source)
        )
    elif sentence.flag == "open" and sentence.risk_source:
        sentence = sentence.with_annotation(CUES, None)  # Reopened, so undecided again.
    return _decided(
        Sentence(
            sentence.start, sentence.end, review=sentence.review, annotations=sentence.annotations
        )
    )


def _decided(unit: Unit) -> Unit:
    return replace(
        unit,
        annotations={name: x for name, x in unit.annotations.items() if not x.source.is_machine},
    )
