"""Looking after the store: people, the audit trail, deletion and backups."""

import datetime as dt
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cli.console import confirm, emit, out_option, say, session_count, yes_option
from data.errors import InputError
from data.released import forward_moved_names

if TYPE_CHECKING:
    from workflows.administration import Administration


def _administration() -> "Administration":
    from data.store.opening import open_store
    from workflows.administration import Administration
    from workflows.workspace import own_workspace

    return Administration(open_store(), own_workspace().viewer)


@click.command()
@click.argument("email", required=False)
@click.option(
    "--role",
    type=click.Choice(["counselor", "supervisor", "researcher", "administrator"]),
    help="Add the person, or change them.",
)
@click.option(
    "--counselor", multiple=True, metavar="NAME", help="A counselor whose sessions they may see."
)
@click.option("--until", type=click.DateTime(["%Y-%m-%d"]), help="The last day of their access.")
@click.option("--remove", is_flag=True, help="Take them off the list.")
@click.option(
    "--forget-account", is_flag=True, help="Let another account sign in with this address."
)
@out_option
def people(
    email: str | None,
    role: str | None,
    counselor: tuple[str, ...],
    until: dt.datetime | None,
    remove: bool,
    forget_account: bool,
) -> None:
    """List who may sign in, or add, change or remove someone."""
    from data.store.clinic import Person

    administration = _administration()
    if email and remove:
        administration.remove(email)
    elif email and forget_account:
        administration.forget_account(email)
    elif email or role:
        administration.admit(
            Person(email or "", role or "", counselor, until.date() if until else None)
        )
    for person in administration.people():
        emit(f"{person.email}\t{person.role}\t{', '.join(person.counselors)}\t{person.until or ''}")


@click.command()
@out_option
def audit() -> None:
    """Write the audit trail as CSV."""
    from workflows.spreadsheets import to_csv

    emit(to_csv(_administration().trail()))


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--client", metavar="NAME", help="Every session of this client.")
@click.option("--counselor", metavar="NAME", help="Whose client, if several have that code.")
@click.option("--every-counselor", is_flag=True, help="Every client with that code.")
@yes_option
def delete(
    ids: tuple[str, ...],
    client: str | None,
    counselor: str | None,
    every_counselor: bool,
    yes: bool,
) -> None:
    """Delete sessions for good."""
    from workflows.browsing import key_of
    from workflows.deleting import client_record, delete_client
    from workflows.workspace import own_workspace

    workspace = own_workspace()
    record = (
        client_record(workspace, client, counselor, everywhere=every_counselor) if client else None
    )
    keys = list({*(key_of(workspace, one) for one in ids), *(record.keys if record else [])})
    waiting = f", and {record.waiting} waiting to be imported" if record and record.waiting else ""
    if not keys and not waiting:
        raise InputError(
            "Nothing to delete. Give ids, or --client with a name as the sessions spell it."
        )
    confirm(f"Delete {session_count(len(keys))}{waiting}, for good?", yes=yes)
    if record:
        delete_client(workspace, replace(record, keys=keys))
    else:
        workspace.delete(keys)
    emit(f"Deleted {session_count(len(keys))}{waiting}.")


@click.command()
@click.option(
    "--keep-days", type=click.IntRange(0), help="Set the retention period first. 0 turns it off."
)
@yes_option
def purge(keep_days: int | None, yes: bool) -> None:
    """Delete the sessions past the retention period, and clear deleted text from SQLite's files."""
    administration = _administration()
    days = administration.retention_days() if keep_days is None else keep_days
    if due := administration.would_expire(days) if days else 0:
        confirm(f"Delete {session_count(due)} older than {days} days, for good?", yes=yes)
    count = (
        0 if keep_days is None else administration.set_retention(keep_days or None, agreed_to=due)
    )
    emit(f"Deleted {session_count(count + administration.purge())}.")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Copy the whole database, of either kind, to one file, and check it. Safe while it is in use."""
    damaged = _administration().back_up(file)
    emit(str(file))
    say(_administration().sound_outside_backups())
    _name_the_damaged(damaged)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--replace", is_flag=True, help="Overwrite a database that is not empty. A copy of it is kept."
)
def restore(file: Path, replace: bool) -> None:
    """Put a backup into the database in use, of either kind."""
    from workflows.workspace import own_workspace

    damaged = _administration().restore(file, replace=replace)
    emit(f"Restored {session_count(len(own_workspace().listing()))}.")
    _name_the_damaged(damaged)


def _name_the_damaged(ids: list[str]) -> None:
    for name in ids:
        say(
            f'Error: the session "{name}" is damaged, and was left out. All the others were copied.'
        )
    if ids:
        sys.exit(2)


COMMANDS = [people, audit, delete, purge, backup, restore]


forward_moved_names(__name__)
