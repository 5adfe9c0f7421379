"""Results go to standard output, and everything else to standard error."""

import re
import sys
import time

import click

_SECONDS_BETWEEN_LINES = 5
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def emit(content: str | bytes) -> None:
    """In UTF-8, whatever the terminal's own encoding."""
    sys.stdout.buffer.write(content.encode() + b"\n" if isinstance(content, str) else content)
    sys.stdout.buffer.flush()


def say(message: str) -> None:
    """A file's or a speaker's name could hold codes that a terminal would obey."""
    click.echo(("\r\x1b[K" if sys.stderr.isatty() else "") + _CONTROL.sub(" ", message), err=True)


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
