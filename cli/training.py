"""`train` and `evaluate`."""

import json
from pathlib import Path
from typing import Any

import click

from cli.console import ProgressLine, emit, out_option, say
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


def _labelled_sessions(files: tuple[Path, ...], *, with_pins: bool = False) -> list[Session]:
    """From the files or, with none, the labels that people have reviewed in the store."""
    if not files:
        from workflows.training import reviewed_sessions
        from workflows.workspace import own_workspace

        return reviewed_sessions(own_workspace(), with_pins=with_pins)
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
@click.option(
    "--recipe",
    type=_PATH,
    help="Rebuild the shipped weights from this recipe; with --model, only its reviewers.",
)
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
    """Fit a labeler to labelled files or, with none, to the store's reviewed labels and pins.

    If it is interrupted, the same command goes on from the last checkpoint.
    """
    from models import card
    from models.choice import active_folder
    from models.manifest import load_manifest
    from workflows import training

    progress, folders, out = (
        ProgressLine(),
        home_folder("models"),
        out or training.new_model_folder(),
    )
    if recipe:
        from models.training.recipe import build_from_recipe

        kept = load_manifest(model) if model else None
        emit(str(build_from_recipe(recipe, _required(public), out, progress, kept).folder))
        return
    current = load_manifest(model or active_folder())
    trained = training.train(
        _labelled_sessions(files, with_pins=True),
        current,
        out,
        progress,
        base=base,
        held_out=held_out,
        **schedule,
    )
    if trained.new["sets"]:
        emit(card.comparison(trained.new, trained.old))
    else:
        say("Too few clients have checked labels, so the sentences' labels stay as they were.")
    if trained.decisions:
        emit(
            f"It learned from {trained.decisions} pins and dismissals. Of {len(trained.new_agrees)} held out, "
            f"the new model agrees with {sum(trained.new_agrees)} and the current one with {sum(trained.old_agrees)}."
        )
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
@click.option("--save", is_flag=True, help="Keep the figures for the Model page.")
@exact_option
@out_option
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
    from models import card
    from models.choice import active_folder
    from models.labeler import Labeler
    from models.manifest import load_manifest
    from workflows import evaluation, training

    labeler, progress = (
        Labeler(load_manifest(model or active_folder()), exact=exact),
        ProgressLine(),
    )
    if corpus:
        scores = training.evaluate_on_corpus(
            labeler, corpus, _required(public), rated, progress, save=save
        )
    else:
        scores = evaluation.evaluate_sessions(
            labeler, _labelled_sessions(files), "Your sessions", progress
        )
        if save:
            say(f"The figures are in {training.save_evaluation(labeler.manifest, scores)}.")
    rounded = evaluation.to_json(scores)
    emit(rounded if kind == "json" else card.model_card(json.loads(rounded)).rstrip())


def _required(public: Path | None) -> Path:
    if public is None:
        raise InputError(
            "Add --public with the folder of the public sources. corpus/README.md says how to fetch them."
        )
    return public


COMMANDS = [train, evaluate]
