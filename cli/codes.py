"""`codes`."""

from pathlib import Path

import click

from cli.console import ProgressLine, emit, out_option, say, session_count
from cli.reading import encoding_option
from data.errors import InputError


@click.command()
@click.argument("name", required=False)
@click.option(
    "--sheet", type=click.Path(path_type=Path), help="Load the scheme from this CSV or Excel file."
)
@click.option(
    "--train", is_flag=True, help="Train its head on the coded sentences, and code the rest."
)
@encoding_option
@out_option
def codes(name: str | None, sheet: Path | None, train: bool, encoding: str | None) -> None:
    """List your own coding schemes, load one, or train one."""
    from data.own_scheme import read_scheme
    from data.progress import part_of
    from data.readers.files import read_bytes
    from workflows import own_codes, own_heads
    from workflows.presenting.study_wording import accuracy_words
    from workflows.workspace import own_workspace

    workspace, progress = own_workspace(), ProgressLine()
    if sheet:
        name = name or sheet.stem
        own_codes.load_scheme(workspace, read_scheme(name, read_bytes(sheet), encoding))
    if train:
        scheme, listing = own_codes.scheme_named(workspace, name or "?"), workspace.listing()
        real = listing[~listing.invented]
        for accuracy in own_heads.train_head(workspace, real, scheme, progress).accuracies:
            emit(accuracy_words(accuracy))
        done = 0
        for number, (key, id_) in enumerate(zip(real.key, real.id, strict=True)):
            try:
                own_heads.apply_head(workspace, key, scheme, part_of(progress, number, len(real)))
                done += 1
            except InputError as error:
                say(f"Warning: {id_}: {error}")
        emit(f"Coded {session_count(done)}.")
        return
    for scheme in own_codes.schemes(workspace).values():
        emit(f"{scheme.name}\t{', '.join(scheme.codes)}")


COMMANDS = [codes]
