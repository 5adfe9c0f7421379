"""The options of the commands that run a model."""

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
