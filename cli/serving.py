"""`serve`."""

import os
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from cli.model_options import llm_options, speech_model_option
from data.addresses import origin_of
from data.heard import MODEL_VARIABLE
from data.home import home_folder

_SETTINGS = Path(__file__).parent.parent / ".streamlit" / "config.toml"


@click.command()
@click.option(
    "--port", type=click.IntRange(1, 65535), help="8501, or the next free one, if not given."
)
@click.option("--address", default="127.0.0.1", help="Anything but loopback needs sign-in.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option("--no-worker", is_flag=True, help="Leave labelling jobs to `counselscope worker`.")
@speech_model_option
@llm_options
def serve(
    port: int | None,
    address: str,
    no_browser: bool,
    no_worker: bool,
    speech_model: str | None = None,
    llm: str | None = None,
    llm_url: str | None = None,
) -> None:
    """Open the dashboard."""
    from streamlit.web import bootstrap

    from app import app
    from components.server import NO_WORKER, check_address
    from data.store.opening import open_store
    from workflows.practice.choosing import NAME_VARIABLE, URL_VARIABLE

    settings = dict(_flattened(tomllib.loads(_SETTINGS.read_text(encoding="utf-8"))))
    folders = (Path.home() / ".streamlit", Path.cwd() / ".streamlit", home_folder())
    settings |= {
        "server.address": address,
        "secrets.files": [str(folder / "secrets.toml") for folder in folders],
    }
    # Told no name to print, a headless Streamlit would ask an outside host for this machine's address.
    settings["browser.serverAddress"] = "localhost"
    settings |= {"server.port": port} if port else {}
    settings |= {"server.headless": True} if no_browser else {}
    bootstrap.load_config_options(settings)
    check_address(address)
    open_store()
    os.environ.update({NO_WORKER: "1"} if no_worker else {})
    if llm_url:
        origin_of(llm_url)
    models = {MODEL_VARIABLE: speech_model, NAME_VARIABLE: llm, URL_VARIABLE: llm_url}
    os.environ.update({variable: name for variable, name in models.items() if name})
    app.run(config=settings)


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        yield from (
            _flattened(value, f"{prefix}{name}.")
            if isinstance(value, dict)
            else [(prefix + name, value)]
        )


COMMANDS = [serve]
