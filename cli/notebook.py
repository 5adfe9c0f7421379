"""The child process behind `import counselscope`: a request in JSON, and its tables back."""

import datetime as dt
import json
import os
import pickle
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from analytics.caseload import Caseload
from cli.console import say, with_option
from cli.reading import Batch
from data.errors import InputError, UserError
from data.logs import withhold_error_messages
from data.study import own_code
from data.transcript import Session
from workflows import labelling
from workflows.analysing import analysis_of
from workflows.selection import Selection
from workflows.spreadsheets import sentence_table
from workflows.study_tables import study_columns
from workflows.workspace import own_workspace


def answer() -> None:
    withhold_error_messages()
    # Whatever a library prints must not get into the result.
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    functions: dict[str, Callable[..., object]] = {
        "label": label,
        "sentences": sentences,
        "analyze": analyze,
    }
    name, arguments = json.load(sys.stdin)
    try:
        with results:
            pickle.dump(functions[name](**arguments), results)
    except UserError as error:
        say(f"Error: {with_option(error)}")
        sys.exit(2)


def label(files: list[str], counselor: list[str], client: list[str]) -> pd.DataFrame:
    batch = Batch(tuple(map(Path, files)), tuple(counselor), tuple(client))
    read = [session for _, session in batch]
    batch.finish()
    return _by_sentence(map(labelling.label, read))


def sentences(invented: bool) -> pd.DataFrame:
    workspace = own_workspace()
    listing = workspace.listing()
    keys = list(listing.key[listing.invented == invented])
    return _by_sentence(session for _, session in workspace.read(keys, "exported"))


def analyze(
    filters: dict[str, Any], days: list[str | None], scale: list[float] | None, **options: Any
) -> dict[str, pd.DataFrame]:
    try:
        since, until = (dt.date.fromisoformat(x) if x else None for x in days)
    except ValueError as error:
        raise InputError("Write a day as year-month-day, like 2026-03-02.") from error
    filters = {name: tuple(x) if isinstance(x, list) else x for name, x in filters.items()}
    selection = Selection(since=since, until=until, **filters)
    analysis = analysis_of(
        own_workspace(), selection, scale=(scale[0], scale[1]) if scale else None, **options
    )
    for warning in analysis.warnings:
        say(f"Warning: {warning}")
    return dict(analysis.tables())


def _by_sentence(sessions: Iterable[Session]) -> pd.DataFrame:
    """The same columns whether or not there are any rows."""
    read = list(sessions)
    own = [sentence_table(x) for x in read] or [sentence_table(Session(()))]
    for session, table in zip(read, own, strict=False):
        for scheme in dict.fromkeys(x.scheme for _, s in session.sentences() for x in s.own_codes):
            table[f"code_{scheme}"] = [
                (x := own_code(s.own_codes, scheme)) and x.code for _, s in session.sentences()
            ]
    summary = Caseload.of(read).sessions
    details = summary[["counselor", "client", "date", "language", "score"]].join(
        study_columns(summary)
    )
    table = pd.concat(own, keys=range(len(own))).droplevel(1)
    return table.join(details, rsuffix="_of_session").reset_index(drop=True).infer_objects()
