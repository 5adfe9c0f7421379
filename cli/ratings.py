"""`ratings`."""

from pathlib import Path

import click

from cli.console import emit, out_option, say, session_count
from cli.reading import Batch, date_order_option, encoding_option
from data.errors import InputError
from data.readers.draft import DateOrder, Options
from data.readers.files import read_bytes
from data.readers.rating_sheets import read_sheet


@click.command()
@click.argument("sheet", required=False, type=click.Path(path_type=Path))
@click.option(
    "--dry-run", is_flag=True, help="Show what each row would change, and change nothing."
)
@click.option("--overwrite", is_flag=True, help="Also use the rows that replace something stored.")
@click.option("--undo", is_flag=True, help="Take back the last sheet.")
@click.option("--measure", multiple=True, metavar="HEADING", help="Read this column as a measure.")
@click.option(
    "--variable", multiple=True, metavar="HEADING", help="Read this column as a variable."
)
@date_order_option
@encoding_option
@out_option
def ratings(
    sheet: Path | None,
    dry_run: bool,
    overwrite: bool,
    undo: bool,
    date_order: DateOrder | None,
    encoding: str | None,
    measure: tuple[str, ...] = (),
    variable: tuple[str, ...] = (),
) -> None:
    """Join a sheet of ratings, measures, variables and details to the stored sessions."""
    from workflows.rating_sheets import apply_plan, plan_sheet
    from workflows.workspace import own_workspace

    if undo == bool(sheet):
        raise InputError("Give either a sheet or --undo.")
    if sheet is None:
        return _undo(dry_run)
    workspace, batch = own_workspace(), Batch((sheet,))
    read = read_sheet(
        read_bytes(sheet),
        Options(date_order, encoding=encoding, measures=measure, variables=variable),
    )
    plan = plan_sheet(workspace, read.rows)
    if read.unused:
        say(
            f"Warning: these columns were not used: {', '.join(read.unused)}. --measure or --variable reads one."
        )
    chosen = plan.chosen(overwrite=overwrite)
    for change in plan.changes:
        line = f"Row {change.row}, {change.name}: {change}"
        if change.is_conflict and not overwrite:
            batch.refuse(
                str(sheet), f"{line}. This replaces what is stored, so it needs --overwrite."
            )
        if dry_run:
            emit(line)
        elif overwrite or not change.is_conflict:
            say(line)
        if change.doubt:
            say(f"Warning: {sheet}, row {change.row}: {change.doubt}")
    for row, reason in plan.unmatched.items():
        batch.refuse(f"{sheet}, row {row}", reason)
    if dry_run:
        emit(f"Would update {session_count(len(chosen))}. Nothing was changed.")
        return None
    emit(f"Updated {session_count(apply_plan(workspace, plan, overwrite=overwrite).updated)}.")
    if chosen:
        say("`counselscope ratings --undo` takes this back.")
    return batch.finish()


def _undo(dry_run: bool) -> None:
    from workflows.rating_sheets import last_sheet, undo_sheet
    from workflows.workspace import own_workspace

    workspace = own_workspace()
    if (sheet := last_sheet(workspace)) is None:
        raise InputError("There is no sheet to take back.")
    if dry_run:
        emit(
            f"Would put back {session_count(len(sheet.records))}, changed at {sheet.at:%Y-%m-%d %H:%M} UTC."
        )
        return
    undone, left = undo_sheet(workspace, sheet)
    emit(f"Put back {session_count(undone)}.")
    if left:
        say(
            f"Warning: left as they are, because they have been changed since: {session_count(left)}."
        )


COMMANDS = [ratings]
