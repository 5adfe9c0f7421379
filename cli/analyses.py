"""`analyze` and `report`."""

import datetime as dt
from pathlib import Path
from typing import Any

import click

from cli.console import emit, say
from data import i18n
from data.errors import InputError
from data.home import write_privately

_DAY = click.DateTime(["%Y-%m-%d"])


@click.command()
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write to.",
)
@click.option("--counselor", multiple=True, metavar="NAME", help="Only this counselor's sessions.")
@click.option("--client", multiple=True, metavar="NAME", help="Only this client's.")
@click.option("--tag", multiple=True, metavar="TAG", help="Only those with this tag.")
@click.option("--language", multiple=True, metavar="CODE", help="Only those in this language.")
@click.option("--since", type=_DAY, help="From this day.")
@click.option("--until", type=_DAY, help="Up to this day.")
@click.option("--reviewed-only", is_flag=True, help="Only labels that a person has checked.")
@click.option(
    "--scale",
    nargs=2,
    type=float,
    metavar="MIN MAX",
    help="The rating scale to use, where there are several.",
)
@click.option("--invented", is_flag=True, help="The invented sessions instead of the real ones.")
@click.option("--measure", metavar="NAME", help="The outcome, in place of the score.")
@click.option(
    "--where", multiple=True, metavar="VARIABLE=VALUE", help="Only sessions with this value."
)
@click.option(
    "--by", metavar="VARIABLE", help="Also each table for each value, and their comparison."
)
def analyze(
    out: Path,
    counselor: tuple[str, ...],
    client: tuple[str, ...],
    tag: tuple[str, ...],
    language: tuple[str, ...],
    since: dt.datetime | None,
    until: dt.datetime | None,
    reviewed_only: bool,
    scale: tuple[float, float] | None,
    invented: bool,
    measure: str | None = None,
    where: tuple[str, ...] = (),
    by: str | None = None,
) -> None:
    """Write every analysis of the stored sessions as tidy CSV, with a data dictionary and methods."""
    from workflows.analysing import analysis_of
    from workflows.selection import Selection
    from workflows.workspace import own_workspace

    levels: dict[str, list[str]] = {}
    for variable, is_whole, value in (x.partition("=") for x in where):
        if not is_whole:
            raise InputError("Write --where as VARIABLE=VALUE, such as condition=A.")
        levels.setdefault(variable.strip(), []).append(value.strip())
    selection = Selection(
        counselor, client, tag, language, (), since, until, reviewed_only, invented
    )
    analysis = analysis_of(
        own_workspace(), selection, measure=measure, where=levels, by=by, scale=scale
    )
    for warning in analysis.warnings:
        say(f"Warning: {warning}")
    out.mkdir(parents=True, exist_ok=True)
    for name, content in analysis.files(say):
        write_privately(out / name, content)
        emit(str(out / name))


@click.command()
@click.argument("session_id", metavar="[ID]", required=False)
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write: HTML or, for a term and a name that ends in .docx, Word.",
)
@click.option("--transcript", is_flag=True, help="With ID: include the labelled transcript.")
@click.option("--counselor", metavar="NAME", help="In place of ID: this counselor's term.")
@click.option("--since", type=_DAY, help="The term's first day.")
@click.option("--until", type=_DAY, help="Its last day.")
@click.option("--invented", is_flag=True, help="A counselor of the demonstration caseload.")
@click.option(
    "--language",
    type=click.Choice(list(i18n.LANGUAGES)),
    default="en",
    help="The report's own language.",
)
def report(session_id: str | None, out: Path, transcript: bool, language: str, **term: Any) -> None:
    """Write a session's supervision report, or the report on a counselor's term."""
    is_mixed = any(term.values()) if session_id else transcript or not term["counselor"]
    if is_mixed:
        raise InputError(
            "Give either a session's ID, or --counselor NAME with --since and --until as needed."
        )
    if session_id:
        content = _session_report(session_id, language, transcript)
    else:
        content = _term_report(language, out.suffix.lower(), **term)
    out.parent.mkdir(parents=True, exist_ok=True)
    write_privately(out, content)
    emit(str(out))


def _session_report(session_id: str, language: str, transcript: bool) -> bytes:
    from workflows.browsing import key_of
    from workflows.presenting.report import report_html
    from workflows.supervision import Supervision
    from workflows.workspace import own_workspace

    workspace = own_workspace()
    supervision = Supervision(workspace, key_of(workspace, session_id), "exported a report")
    with i18n.speaking(language):
        return report_html(supervision, with_transcript=transcript).encode()


def _term_report(
    language: str,
    suffix: str,
    counselor: str,
    since: dt.datetime | None,
    until: dt.datetime | None,
    invented: bool,
) -> bytes:
    from workflows.presenting.term_report import term_file
    from workflows.term import Term, counselor_named
    from workflows.workspace import own_workspace

    if suffix in (".pdf", ".doc", ".odt", ".rtf"):
        raise InputError("A report is HTML or Word. End the file's name in .html or .docx.")
    workspace = own_workspace()
    name = counselor_named(workspace, counselor, invented=invented)
    term = Term(workspace, name, since and since.date(), until and until.date(), invented=invented)
    with i18n.speaking(language):
        return term_file(term, for_word=suffix == ".docx")


COMMANDS = [analyze, report]
