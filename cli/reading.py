"""The options that `convert`, `label` and `import` share, and the reading that they steer."""

import codecs
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from cli.console import ProgressLine, say, with_option
from cli.model_options import speech_model_option
from data.errors import InputError
from data.heard import MOST_SPEAKERS, Hints
from data.language import MEASURED, language_of
from data.native import clean_text
from data.readers.assembly import assemble, notes_on, roles_from_names
from data.readers.draft import DateOrder, Draft, Options, Problem
from data.readers.files import read_paths
from data.transcript import Session

_MOST_NOTES = 12

date_order_option = click.option(
    "--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read a date like 03/04/2026."
)


def _known_encoding(
    _context: click.Context, _option: click.Parameter, name: str | None
) -> str | None:
    try:
        return name and codecs.lookup(name).name
    except LookupError:
        raise click.BadParameter("give one such as utf-8, gb18030, big5 or cp1252.") from None


encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    callback=_known_encoding,
    help="Of text files, if it is guessed wrongly.",
)


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path)),
        click.option(
            "--counselor", multiple=True, metavar="NAME", help="The speaker who is the counselor."
        ),
        click.option("--client", multiple=True, metavar="NAME", help="A speaker who is a client."),
        click.option("--leave-out", multiple=True, metavar="NAME", help="A speaker to leave out."),
        click.option(
            "--column",
            multiple=True,
            metavar="KIND=HEADING",
            help="A table's column, as speaker=Who or text=Said.",
        ),
        date_order_option,
        encoding_option,
        click.option(
            "--folder-is-client", is_flag=True, help="Each file's folder is named for its client."
        ),
        speech_model_option,
        click.option(
            "--speakers",
            type=click.IntRange(2, MOST_SPEAKERS),
            help="In a recording. Without it there are two, and one voice alone is refused.",
        ),
        click.option(
            "--spoken",
            type=click.Choice(list(MEASURED)),
            help="A recording's language, if it is guessed wrongly.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@dataclass
class Batch:
    """One bad file is reported and the rest are read. `finish` then exits with 2."""

    files: tuple[Path, ...]
    counselor: tuple[str, ...] = ()
    client: tuple[str, ...] = ()
    leave_out: tuple[str, ...] = ()
    column: tuple[str, ...] = ()
    date_order: DateOrder | None = None
    refused: int = 0
    encoding: str | None = None
    folder_is_client: bool = False
    speech_model: str | None = None
    speakers: int | None = None
    spoken: str | None = None
    # Gives a folder in which a recording's progress is saved. Without it nothing is written.
    scratch: Callable[[str], AbstractContextManager[Path]] | None = None
    # The file of the session that was last given, if that was a recording.
    recording: Path | None = None

    def __iter__(self) -> Iterator[tuple[str, Session]]:
        if not all("=" in choice for choice in self.column):
            raise InputError("Write --column as speaker=HEADING or text=HEADING.")
        columns = dict(choice.split("=", 1) for choice in self.column)
        options = Options(self.date_order, columns, self.encoding, self.folder_is_client)
        for item in read_paths(self.files, options):
            self.recording = None if isinstance(item, Draft) else item.recording
            try:
                session = self._session(item if isinstance(item, Draft) else self._heard(item))
            except InputError as error:
                self.refuse(item.source, error)
                continue
            yield item.source, session

    def refuse(self, source: str, error: Any) -> None:
        self.refused += 1
        say(f"Error: {source}: {with_option(error)}")

    def finish(self) -> None:
        if self.refused:
            sys.exit(2)

    def _heard(self, item: Problem) -> Draft:
        if not (path := item.recording):
            raise item.error
        from workflows.transcribing import heard_draft

        hints, seen = Hints(self.speech_model, self.speakers, self.spoken), path.stat()
        name = repr((path.resolve(), seen.st_size, seen.st_mtime_ns, hints))
        with self.scratch(name) if self.scratch else nullcontext() as folder:
            checkpoint = folder and folder / "so-far.json"
            draft = heard_draft(path, item.source, hints, ProgressLine(), checkpoint)
        if self.folder_is_client:
            draft.details["client"] = clean_text(path.resolve().parent.name)
        return draft

    def _session(self, draft: Draft) -> Session:
        casting = (
            roles_from_names(draft, self.counselor, self.client, self.leave_out)
            if len(draft.speakers) > 1
            else None
        )
        roles = casting.roles if casting else {}
        session, warnings = assemble(draft, roles), notes_on(draft, roles)
        if casting and casting.is_guess:
            guessed = next(speaker for speaker, role in roles.items() if role == "counselor")
            warnings.append(
                f'Guessed that "{guessed}" is the counselor. If not, name them with --counselor.'
            )
        notes = draft.notes[:_MOST_NOTES]
        if draft.set_aside:
            numbers = ", ".join(str(line.line) for line in draft.set_aside[:12] if line.line)
            notes.append(
                f"Lines set aside as not speech: {len(draft.set_aside)}{numbers and f' (at {numbers})'}. The dashboard's preview lists them."
            )
        if language_of(session) not in MEASURED:
            warnings.append(
                "Its language is neither English nor Chinese, so the model's accuracy on it is unmeasured."
            )
        for warning in warnings:
            say(f"Warning: {draft.source}: {warning}")
        for note in notes:
            say(f"Note: {draft.source}: {note}")
        return session
