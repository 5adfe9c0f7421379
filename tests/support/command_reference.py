"""Writes docs/commands.md from the commands themselves."""

import click

from cli.main import counselscope


def reference():
    parts = [
        "# Commands",
        "Results go to standard output, and progress and warnings to standard error. A refused input\n"
        "exits 2. In a batch, the other files still go in. In a checkout, `python run.py COMMAND` does the same.",
    ]
    for name, command in counselscope.commands.items():
        context = click.Context(
            command, info_name=f"counselscope {name}", terminal_width=96, help_option_names=[]
        )
        parts += [f"## {name}", f"```\n{command.get_help(context)}\n```"]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    print(reference(), end="")
