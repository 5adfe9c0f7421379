"""`train` and `evaluate`."""

import json
from pathlib import Path
from typing import Any

import click

from cli.console import ProgressLine, emit, say
from cli.model_options import exact_option, model_option
from cli.reading import Batch
from data.errors import InputError
from data.home import home_folder
from data.transcript import Session

_PATH = click.Path(path_type=Path)
_files = click.argument("files", nargs=-1, type=_PATH)
_public = click.option(
    "--public", type=_PATH, help="The folder with the public sources; see corpus/README.md."
)


def _labelled_sessions(files: tuple[Path, ...]) -> list[Session]:
    """From the files or, with none, the labels that people have reviewed in the store."""
    if not files:
        from workflows.labelling import reviewed_sessions
        from workflows.workspace import own_workspace

        return reviewed_sessions(own_workspace())
    batch = Batch(files)
    sessions = [session for _, session in batch]
    batch.finish()
    return sessions


@click.command()
@_files
@click.option(
    "--out", type=_PATH, help="The new model's folder. By default one in the data folder."
)
@model_option
@click.option(
    "--base", metavar="NAME_OR_FOLDER", help="Start afresh from this RoBERTa-family encoder."
)
@click.option("--epochs", type=click.IntRange(1), default=3, show_default=True)
@click.option(
    "--learning-rate",
    type=click.FloatRange(0, min_open=True),
    help="By default 0.0002, or 0.0006 with --base.",
)
@click.option(
    "--mlm-epochs", type=click.IntRange(0), default=0, help="Passes of masked-word training first."
)
@click.option(
    "--mlm-weight",
    type=click.FloatRange(0),
    default=0.0,
    help="Keep masked words as an auxiliary loss.",
)
@click.option(
    "--held-out",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.2,
    show_default=True,
    help="The share of clients to test on.",
)
@click.option("--seed", type=click.IntRange(0), default=0)
@click.option("--recipe", type=_PATH, help="Rebuild the shipped weights from this recipe.")
@_public
def train(
    files: tuple[Path, ...],
    out: Path | None,
    model: Path | None,
    base: str | None,
    held_out: float,
    recipe: Path | None,
    public: Path | None,
    **schedule: Any,
) -> None:
    """Fit a labeler to labelled files or, with none, to the store's reviewed labels.

    If it is interrupted, the same command goes on from the last checkpoint.
    """
    from models import card
    from models.choice import active_folder
    from models.evaluation.suite import evaluate_sessions, to_json
    from models.labeler import Labeler
    from models.manifest import MANIFEST, Manifest, load_manifest
    from models.training import tuning
    from models.training.fit import Schedule
    from models.training.recipe import build_from_recipe

    progress, folders = ProgressLine(), home_folder("models")
    out = out or next(
        folder
        for n in range(1, 10_000)
        if not ((folder := folders / f"model-{n}") / MANIFEST).exists()
    )
    if recipe:
        emit(str(build_from_recipe(recipe, _required(public), out, progress).folder))
        return
    current = load_manifest(model or active_folder())
    split = tuning.split_by_client(_labelled_sessions(files), held_out)
    say(f"Training on {len(split.train)} sessions, with {len(split.held_out)} held out.")
    start = Manifest(out, out.name, tuning.fresh_start(base, progress)) if base else current
    schedule["learning_rate"] = schedule["learning_rate"] or (6e-4 if base else 2e-4)
    trained = tuning.tune(split, start, out, Schedule(**schedule), progress)
    new, old = (
        evaluate_sessions(Labeler(manifest), split.held_out, "Held-out sessions", progress)
        for manifest in (trained, current)
    )
    (out / card.EVALUATION).write_text(to_json(new), encoding="utf-8")
    emit(card.comparison(new, old))
    hint = (
        "Switch to it on the Model page, or pass it"
        if out.resolve().parent == folders.resolve()
        else f"Copy it into {folders} to see it on the Model page, or pass it"
    )
    say(f"The new model is in {out}. {hint} with --model.")


@click.command()
@_files
@model_option
@click.option(
    "--corpus", type=_PATH, help="Run the project's whole test suite from this corpus folder."
)
@_public
@click.option(
    "--rated",
    type=_PATH,
    multiple=True,
    help="With --corpus: KokoroChat as this model has already labelled it.",
)
@click.option(
    "--format",
    "kind",
    type=click.Choice(["markdown", "json"]),
    default="markdown",
    help="The model card, or its figures.",
)
@click.option(
    "--save", is_flag=True, help="Keep the figures in the model's folder, for the Model page."
)
@exact_option
def evaluate(
    files: tuple[Path, ...],
    model: Path | None,
    corpus: Path | None,
    public: Path | None,
    rated: tuple[Path, ...],
    kind: str,
    save: bool,
    exact: bool,
) -> None:
    """Score a labeler on labelled files or, with none, on the store's reviewed labels."""
    from data import native
    from models import card
    from models.choice import active_folder
    from models.evaluation import suite
    from models.labeler import Labeler
    from models.manifest import load_manifest

    labeler, progress = (
        Labeler(load_manifest(model or active_folder()), exact=exact),
        ProgressLine(),
    )
    folder = labeler.manifest.folder
    if corpus:
        sessions = suite.labelled_by(
            labeler, native.read_files(rated) or suite.rated_kokorochat(_required(public)), progress
        )
        evaluation = suite.evaluate_suite(labeler, corpus, _required(public), sessions, progress)
        if save:
            from workflows.importance import REFERENCE_FIT, reference_fit_json

            (folder / REFERENCE_FIT).write_text(
                reference_fit_json([s for s in sessions if s.language == "en"]), encoding="utf-8"
            )
    else:
        evaluation = suite.evaluate_sessions(
            labeler, _labelled_sessions(files), "Your sessions", progress
        )
    if save:
        (folder / card.EVALUATION).write_text(suite.to_json(evaluation), encoding="utf-8")
    emit(
        suite.to_json(evaluation)
        if kind == "json"
        else card.model_card(json.loads(suite.to_json(evaluation))).rstrip()
    )


def _required(public: Path | None) -> Path:
    if public is None:
        raise InputError(
            "Add --public with the folder of the public sources. corpus/README.md says how to fetch them."
        )
    return public


COMMANDS = [train, evaluate]
