"""`suggest`, `bench` and `allow-llm`."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import click

from cli.console import ProgressLine, emit, out_option, say, with_option
from cli.model_options import llm_options
from cli.reading import Batch, reading_options
from data.errors import InputError, ModelError
from data.language import MEASURED, language_of
from data.practice.scenario import AREAS


@click.command()
@reading_options
@llm_options
@out_option
def suggest(llm: str | None, llm_url: str | None, **reading: Any) -> None:
    """Suggest a reply to each session's last client turn, with reasons. For counselors, never for clients."""
    from dataclasses import replace

    from workflows.labelling import label
    from workflows.practice import suggesting
    from workflows.practice.choosing import Choice

    choice, batch, progress = Choice.configured(llm, llm_url), Batch(**reading), ProgressLine()
    for source, read in batch:
        try:
            session = suggesting.up_to_the_client(
                replace(read, language=language_of(read), moments=None)
            )
        except InputError as error:
            batch.refuse(source, error)
            continue
        session = label(session, progress)
        try:
            found = suggesting.suggest(
                session, partial(choice.model, str(session.language), progress)
            )
        except ModelError as error:
            found = suggesting.guidance(session)
            # With no model named, guidance alone is still the result that was asked for.
            if choice == Choice():
                say(f"Warning: {source}: no words were written. {with_option(error)}")
            else:
                batch.refuse(source, error)
        record = {
            "id": session.id or session.title,
            "stage": found.move.stage,
            "strategy": found.move.strategy,
            "reasoning": found.reasoning,
            "reply": found.reply,
        }
        emit(json.dumps(record, ensure_ascii=False))
    batch.finish()


@click.command()
@llm_options
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for the results. Name it again to go on with a run.",
)
@click.option("--language", multiple=True, type=click.Choice(list(MEASURED)), help="Only this one.")
@click.option("--area", multiple=True, type=click.Choice(list(AREAS)), help="Only this one.")
@click.option(
    "--turns", default=6, type=click.IntRange(2, 12), help="Replies in each conversation."
)
@click.option(
    "--seed",
    default=0,
    type=click.IntRange(0, 10**9),
    help="For the client's lines, the options' order and the server.",
)
def bench(
    llm: str | None,
    llm_url: str | None,
    out: Path,
    language: tuple[str, ...],
    area: tuple[str, ...],
    turns: int,
    seed: int,
) -> None:
    """Test a chat model as a counselor, on invented clients and judgement questions."""
    from analytics.bench import ALL, MEASURES
    from workflows.practice.bench import run_bench
    from workflows.practice.choosing import Choice

    choice, progress = Choice.configured(llm, llm_url), ProgressLine()
    models = {x: choice.model(x, progress, is_all_invented=True) for x in language or MEASURED}
    table = run_bench(models, out, area, seed, turns, progress).summary()
    for row in table[(table.area == ALL) & (table.language != ALL)].itertuples():
        humans = "" if row.humans != row.humans else f"\thuman counselors {row.humans:.0%}"
        emit(
            f"{MEASURES[row.measure].name}\t{row.language}\t{row.value:.0%} ({row.low:.0%} to {row.high:.0%}, n = {row.n}){humans}"
        )
    say(
        f"The tables are in {out}. The dashboard's Practice page opens the transcripts behind them."
    )


@click.command("allow-llm")
@click.argument("url", required=False)
@click.option("--remove", is_flag=True, help="No longer allow it.")
@out_option
def allow_llm(url: str | None, remove: bool) -> None:
    """List, or add to, the language-model servers on other machines that may be sent transcripts."""
    from workflows.practice.choosing import allow_server, allowed_servers
    from workflows.workspace import own_workspace

    if url:
        allow_server(own_workspace(), url, is_allowed=not remove)
    for server in allowed_servers():
        emit(server)


COMMANDS = [suggest, bench, allow_llm]
