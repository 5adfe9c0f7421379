"""`convert`, `label`, `review`, `import`, `export` and `sound`."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import click

from cli.console import ProgressLine, emit, out_option, say
from cli.model_options import exact_option, model_option
from cli.reading import Batch, reading_options
from data import native
from data.errors import DamagedSession, InputError
from data.released import forward_moved_names
from data.sentences import with_sentences
from data.transcript import Session

_deidentify_option = click.option(
    "--deidentify", is_flag=True, help="Replace names, numbers and addresses with placeholders."
)

_also_option = click.option(
    "--also-replace",
    multiple=True,
    metavar="NAME",
    help="De-identify, and replace this name in every session too.",
)


@click.command()
@reading_options
@out_option
def convert(**reading: Any) -> None:
    """Write transcripts and recordings in the native format, with no labels. Stores nothing."""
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
@out_option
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


@click.command()
@reading_options
@model_option
@out_option
def review(model: Path | None, **reading: Any) -> None:
    """Write each session's key moments, risk cues and steps for safety. Stores nothing."""
    from models.choice import active_folder
    from models.labeler import Labeler
    from models.manifest import load_manifest
    from workflows.reviewing import review_record

    labeler = Labeler(load_manifest(model or active_folder()))
    batch, progress = Batch(**reading), ProgressLine()
    for _, session in batch:
        record = review_record(labeler.label(with_sentences(session), progress))
        emit(json.dumps(record, ensure_ascii=False))
    batch.finish()


@click.command("import")
@reading_options
@click.option(
    "--counselor-id", metavar="NAME", help="The Counselor field, for sessions that have none."
)
@click.option("--client-id", metavar="NAME", help="The Client field, for sessions that have none.")
@click.option(
    "--shared-clients", is_flag=True, help="A client's code means one person with every counselor."
)
@click.option("--tag", multiple=True, metavar="TAG", help="Add a tag to each session.")
@_deidentify_option
@_also_option
@click.option("--keep-sound", is_flag=True, help="Keep each recording's sound, to listen to it.")
@click.option("--queue", is_flag=True, help="Leave the labelling to a dashboard or a worker.")
@out_option
def import_(
    counselor_id: str | None,
    client_id: str | None,
    shared_clients: bool,
    tag: tuple[str, ...],
    deidentify: bool,
    also_replace: tuple[str, ...],
    queue: bool,
    keep_sound: bool = False,
    **reading: Any,
) -> None:
    """Label transcripts and store them. Run it again to finish an interrupted import."""
    from workflows.importing import Choices, Incoming, import_session, prepared, start_import
    from workflows.transcribing import make_playable, scratch_folder
    from workflows.workspace import own_workspace

    workspace, batch, progress = own_workspace(), Batch(**reading), ProgressLine()
    choices = Choices(
        counselor_id, client_id, tag, shared_clients, deidentify or bool(also_replace), also_replace
    )
    if keep_sound and choices.deidentify:
        raise InputError("A de-identified session cannot keep sound: a voice identifies its owner.")
    batch.scratch = None if choices.deidentify else partial(scratch_folder, workspace.store)
    context = click.get_current_context()
    outcomes, queued = [], []
    for source, read in batch:
        try:
            session, warning = prepared(workspace, Incoming(source, read), choices, progress)
            if warning:
                say(f"Warning: {source}: {warning}")
            sound = None
            if keep_sound and batch.recording:
                folder = context.with_resource(scratch_folder(workspace.store))
                sound = make_playable(batch.recording, folder / "sound.mp3", progress)
            if queue:
                queued.append(Incoming(source, session, sound=sound))
                continue
            key, is_new = import_session(workspace, session, progress, sound=sound)
        except (InputError, DamagedSession) as error:
            batch.refuse(source, error)
            continue
        outcomes.append(is_new)
        emit(f"{workspace.id_of(key)}\t{'imported' if is_new else 'already stored'}")
    if queued:
        emit(start_import(workspace, queued, Choices()).id)
        say(
            f"Queued {len(queued)}, refused {batch.refused}. `counselscope jobs` shows how far it is."
        )
    else:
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
@_also_option
@out_option
def export(ids: tuple[str, ...], deidentify: bool, also_replace: tuple[str, ...]) -> None:
    """Write the stored sessions, or those with these ids, in the native format."""
    from workflows.browsing import exported, key_of
    from workflows.deidentifying import Findings, identifiers_in, reviewed
    from workflows.workspace import own_workspace

    workspace, batch = own_workspace(), Batch(())
    keys = [key_of(workspace, one) for one in ids] or list(workspace.listing().key)

    def findings(_key: str, session: Session) -> Findings:
        return reviewed(identifiers_in(session, ProgressLine()), also_replace)

    find = findings if deidentify or also_replace else None
    for session in exported(
        workspace, keys, find=find, on_damage=partial(batch.refuse, "left out")
    ):
        emit(native.to_line(session))
    batch.finish()


@click.command()
@click.argument("id_", metavar="ID")
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--remove", is_flag=True, help="Delete the session's sound for good.")
def sound(id_: str, file: Path | None, remove: bool) -> None:
    """Attach a recording to a stored transcript that has times, or remove its sound."""
    from workflows import listening
    from workflows.browsing import key_of
    from workflows.workspace import own_workspace

    if file and remove:
        raise InputError("Give a file or --remove, not both.")
    workspace = own_workspace()
    key = key_of(workspace, id_)
    if remove:
        listening.remove_sound(workspace, key)
    elif file:
        listening.attach_sound(workspace, key, file, ProgressLine())
    emit("Its sound is kept." if listening.sound_of(workspace, key) else "It has no sound.")


COMMANDS = [convert, label, review, import_, export, sound]


forward_moved_names(__name__)
