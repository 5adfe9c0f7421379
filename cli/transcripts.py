"""`convert`, `label`, `import`, `export` and `ratings`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from cli.console import ProgressLine, emit, say
from cli.model_options import exact_option, model_option
from cli.reading import Batch, date_order_option, reading_options
from data import native
from data.errors import InputError
from data.readers.draft import DateOrder, Options
from data.readers.files import read_bytes
from data.readers.rating_sheets import read_rating_sheet
from data.sentences import with_sentences

_deidentify_option = click.option(
    "--deidentify", is_flag=True, help="Replace names, numbers and addresses with placeholders."
)


@click.command()
@reading_options
def convert(**reading: Any) -> None:
    """Write transcripts in the native format. Loads no model and stores nothing."""
    batch = Batch(**reading)
    for _, session in batch:
        emit(native.to_line(session))
    batch.finish()


@click.command()
@reading_options
@model_option
@click.option(
    "--format",
    "kind",
    type=click.Choice(["jsonl", "csv"]),
    default="jsonl",
    help="CSV has one sentence a row.",
)
@exact_option
def label(model: Path | None, kind: str, exact: bool, **reading: Any) -> None:
    """Write transcripts with their labels. Stores nothing."""
    from models.choice import active_folder
    from models.labeler import Labeler
    from models.manifest import load_manifest

    labeler = Labeler(load_manifest(model or active_folder()), exact=exact)
    batch, progress = Batch(**reading), ProgressLine()
    for number, (_, session) in enumerate(batch):
        labelled = labeler.label(with_sentences(session), progress)
        if kind == "csv":
            from workflows.spreadsheets import sentence_table, to_csv

            emit(to_csv(sentence_table(labelled), is_start=number == 0))
        else:
            emit(native.to_line(labelled))
    batch.finish()


@click.command("import")
@reading_options
@click.option(
    "--counselor-id", metavar="NAME", help="The Counselor field, for sessions that have none."
)
@click.option("--tag", multiple=True, metavar="TAG", help="Add a tag to each session.")
@_deidentify_option
def import_(
    counselor_id: str | None, tag: tuple[str, ...], deidentify: bool, **reading: Any
) -> None:
    """Label transcripts and store them. Run it again to finish an interrupted import."""
    from workflows.deidentifying import deidentified, identifiers_in
    from workflows.importing import import_session
    from workflows.workspace import own_workspace

    workspace, batch, progress = own_workspace(), Batch(**reading), ProgressLine()
    outcomes = []
    for source, session in batch:
        session = replace(
            session,
            counselor=session.counselor or counselor_id,
            tags=(*session.tags, *(x for x in tag if x not in session.tags)),
        )
        if deidentify:
            session = deidentified(
                workspace, session, identifiers_in(session, progress), keep_access=True
            )
        try:
            key, is_new = import_session(workspace, session, progress)
        except InputError as error:
            batch.refuse(source, error)
            continue
        outcomes.append(is_new)
        emit(f"{workspace.id_of(key)}\t{'imported' if is_new else 'already stored'}")
    say(
        f"Imported {sum(outcomes)}, already stored {outcomes.count(False)}, refused {batch.refused}."
    )
    if not all(outcomes):
        say(
            "A stored session keeps its own labels, notes and details. To take the file's, delete it first."
        )
    batch.finish()


@click.command()
@click.argument("ids", nargs=-1)
@_deidentify_option
def export(ids: tuple[str, ...], deidentify: bool) -> None:
    """Write the stored sessions, or those with these ids, in the native format."""
    from workflows.browsing import exported, key_of
    from workflows.workspace import own_workspace

    workspace = own_workspace()
    keys = [key_of(workspace, one) for one in ids] or list(workspace.listing().key)
    for session in exported(workspace, keys, {} if deidentify else None):
        emit(native.to_line(session))


@click.command()
@click.argument("sheet", type=click.Path(path_type=Path))
@date_order_option
def ratings(sheet: Path, date_order: DateOrder | None) -> None:
    """Join a sheet of ratings and details to the stored sessions."""
    from workflows.rating_sheets import join_sheet
    from workflows.workspace import own_workspace

    joined, batch = (
        join_sheet(own_workspace(), read_rating_sheet(read_bytes(sheet), Options(date_order))),
        Batch((sheet,)),
    )
    for row, reason in joined.unmatched.items():
        batch.refuse(f"{sheet}, row {row}", reason)
    emit(f"Updated {joined.updated} sessions.")
    batch.finish()


COMMANDS = [convert, label, import_, export, ratings]
