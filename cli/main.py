"""The command group. Each command imports what it needs late, so that the others start quickly."""

import os
import sys

import click

from cli import analyses, clinic, codes, jobs, practice, ratings, serving, training, transcripts
from cli.console import say, with_option
from data.errors import UserError
from data.logs import withhold_error_messages


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="counselscope")
@click.pass_context
def counselscope(context: click.Context) -> None:
    """Review counseling sessions. With no command, open the dashboard."""
    if context.invoked_subcommand is None:
        context.invoke(serving.serve)


for module in (serving, transcripts, ratings, analyses, codes, practice, training, jobs, clinic):
    for command in module.COMMANDS:
        counselscope.add_command(command)


def main() -> None:
    withhold_error_messages()
    try:
        counselscope(prog_name="counselscope")
    except UserError as error:
        say(f"Error: {with_option(error)}")
        sys.exit(2)
    except OSError as error:
        say(
            f"Error: cannot use {error.filename or 'the output'}: {error.strerror}. Check the path and the free space."
        )
        # Python would try to flush the same output again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        sys.exit(2)
