"""Results go to standard output, and everything else to standard error."""

import re
import sys
import tempfile
import time
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from data.errors import InputError, UserError
from data.home import home_folder, write_privately
from data.i18n import plural
from data.native import clean_text

_RESULTS = "counselscope.results"
_SECONDS_BETWEEN_LINES = 5
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def emit(content: str | bytes) -> None:
    """In UTF-8, whatever the terminal's own encoding."""
    context = click.get_current_context(silent=True)
    target = (context.meta if context else {}).get(_RESULTS, sys.stdout.buffer)
    target.write(content.encode(errors="replace") + b"\n" if isinstance(content, str) else content)
    target.flush()


def out_option(command: Callable[..., None]) -> Callable[..., None]:
    """For every command that writes results: PowerShell's `>` would recode them."""

    @click.option(
        "--out",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Write the results to this file.",
    )
    @wraps(command)
    def run(out: Path | None = None, **options: Any) -> None:
        if out is None:
            return command(**options)
        given = [
            x
            for value in options.values()
            for x in (value if isinstance(value, tuple) else [value])
        ]
        if any(isinstance(x, Path) and x.resolve() == out.resolve() for x in given):
            raise InputError("--out names a file that is being read. Choose another.")
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=home_folder()) as results:
            click.get_current_context().meta[_RESULTS] = results
            try:
                command(**options)
            except SystemExit:
                # Part of a batch was refused. With no results at all, an older file is kept.
                if results.tell():
                    write_privately(out, results)
                raise
            return write_privately(out, results)

    return run


yes_option = click.option("--yes", is_flag=True, help="Do not ask. Only a terminal is ever asked.")


def confirm(question: str, *, yes: bool) -> None:
    if not yes and sys.stdin is not None and sys.stdin.isatty():
        click.confirm(_CONTROL.sub(" ", question), abort=True, err=True)


def session_count(count: int) -> str:
    return plural("{count:,} session", "{count:,} sessions", count)


def with_option(error: object) -> str:
    return (
        f"{error} ({error.option})" if isinstance(error, UserError) and error.option else str(error)
    )


def say(message: str) -> None:
    """A file's or a speaker's name could hold codes that a terminal would obey."""
    click.echo(
        ("\r\x1b[K" if sys.stderr.isatty() else "") + _CONTROL.sub(" ", clean_text(message)),
        err=True,
    )


class ProgressLine:
    """A `Progress`: one line that is redrawn on a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        self._shown_at = time.monotonic() - _SECONDS_BETWEEN_LINES

    def __call__(self, doing: str, share: float) -> None:
        if sys.stderr.isatty():
            click.echo(f"\r\x1b[K{doing}: {share:.0%}\r", err=True, nl=False)
        elif time.monotonic() - self._shown_at >= _SECONDS_BETWEEN_LINES:
            self._shown_at = time.monotonic()
            say(f"{doing}: {share:.0%}")
