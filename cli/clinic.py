"""Looking after the store: people, the audit trail, deletion, backups and downloads."""

import datetime as dt
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cli.console import ProgressLine, emit, say
from data.errors import InputError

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
def people(
    email: str | None,
    role: str | None,
    counselor: tuple[str, ...],
    until: dt.datetime | None,
    remove: bool,
) -> None:
    """List who may sign in, or add, change or remove someone."""
    from data.store.clinic import Person

    administration = _administration()
    if email and remove:
        administration.remove(email)
    elif email or role:
        administration.admit(
            Person(email or "", role or "", counselor, until.date() if until else None)
        )
    for person in administration.people():
        emit(f"{person.email}\t{person.role}\t{', '.join(person.counselors)}\t{person.until or ''}")


@click.command()
def audit() -> None:
    """Write the audit trail as CSV."""
    from workflows.spreadsheets import to_csv

    emit(to_csv(_administration().trail()))


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--client", metavar="NAME", help="Every session of this client.")
def delete(ids: tuple[str, ...], client: str | None) -> None:
    """Delete sessions for good."""
    from workflows.browsing import key_of, keys_of_client
    from workflows.workspace import own_workspace

    workspace = own_workspace()
    keys = list(
        {
            *(key_of(workspace, one) for one in ids),
            *(keys_of_client(workspace, client) if client else []),
        }
    )
    if not keys:
        raise InputError(
            "Nothing to delete. Give ids, or --client with a name as the sessions spell it."
        )
    workspace.delete(keys)
    emit(f"Deleted {len(keys)} sessions.")


@click.command()
@click.option(
    "--keep-days", type=click.IntRange(0), help="Set the retention period first. 0 turns it off."
)
def purge(keep_days: int | None) -> None:
    """Delete the sessions past the retention period, and clear deleted text from SQLite's files."""
    from data.store.opening import open_store
    from workflows.administration import apply_retention

    count = (
        apply_retention(open_store())
        if keep_days is None
        else _administration().set_retention(keep_days or None)
    )
    open_store().database.scrub()
    emit(f"Deleted {count} sessions.")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Copy the whole database, of either kind, to one file. Safe while it is in use."""
    from data.store.copying import copy_to_file
    from data.store.opening import open_store

    copy_to_file(open_store().database, file)
    _administration().record("made a backup")
    emit(str(file))


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--replace", is_flag=True, help="Overwrite a database that is not empty. A copy of it is kept."
)
def restore(file: Path, replace: bool) -> None:
    """Put a backup into the database in use, of either kind."""
    from data.store import restoring
    from data.store.opening import open_store

    restoring.restore(file, open_store().database, replace=replace)
    _administration().record("restored a backup")
    emit(f"Restored {len(open_store().sessions.listing())} sessions.")


@click.command()
@click.option(
    "--to",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also copy them here, for a machine with no internet.",
)
def download(to: Path | None) -> None:
    """Fetch the encoders and the name tagger now, so that everything works offline."""
    import shutil

    from models import bases, identifiers
    from models.choice import active_folder
    from models.manifest import load_manifest

    wanted = [
        (x.base, x.revision, bases.FILES) for x in load_manifest(active_folder()).encoders.values()
    ]
    for name, revision, files in (*wanted, (*identifiers.TAGGER, identifiers.TAGGER_FILES)):
        folder = bases.fetch_base(name, revision, ProgressLine(), files)
        if to:
            (copy := to / Path(name).name).mkdir(parents=True, exist_ok=True)
            for file in files:
                shutil.copyfile(folder / file, copy / file)
        say(f"{name} is ready.")


COMMANDS = [people, audit, delete, purge, backup, restore, download]
