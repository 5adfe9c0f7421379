"""The options of the commands that run a model."""

from collections.abc import Callable
from pathlib import Path

import click

model_option = click.option(
    "--model", type=click.Path(path_type=Path), help="A model folder, in place of the active one."
)
exact_option = click.option(
    "--exact", is_flag=True, help="On a CPU, use fp32 in place of the faster int8."
)
speech_model_option = click.option(
    "--speech-model", metavar="NAME_OR_FOLDER", help="The Whisper model for recordings."
)


def llm_options(command: Callable[..., None]) -> Callable[..., None]:
    command = click.option(
        "--llm-url",
        metavar="URL",
        help="An OpenAI-compatible server, in place of the embedded model.",
    )(command)
    return click.option(
        "--llm", metavar="NAME_OR_FOLDER", help="The language model, or its name on the server."
    )(command)
