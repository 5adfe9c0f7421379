"""Users' words as text, never as Markdown or HTML."""

import re
from collections.abc import Sequence
from functools import cache
from html import escape
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd

from components.palette import colour_of
from data.i18n import t
from data.taxonomy import meaning_of, name_of
from workflows.excerpts import Line

_LONGEST_PASSAGE = 14


@cache
def asset(name: str) -> str:
    return (Path(__file__).with_name("assets") / name).read_text(encoding="utf-8")


def md(text: str) -> str:
    """For anything that Streamlit renders as Markdown: alerts, captions and labels too."""
    # Links, emoji and icons are found after escapes are read, so an invisible joiner breaks them.
    text = re.sub(
        r"(:(?=//|[\w+/-]+[:\[])|(?i:www)(?=\.)|@(?=\w))", "\\1\u2060", " ".join(text.split())
    )
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def session_name(session: Any) -> str:
    """From a session, or a row of the listing."""
    parts = (
        session.title or session.id,
        session.client,
        None if pd.isna(session.date) else f"{session.date:%Y-%m-%d}",
    )
    return " · ".join(part[:80] for part in parts if isinstance(part, str))


def chip(term: str, *, is_unsure: bool = False) -> str:
    name = t("{label}, unsure", label=name_of(term)) if is_unsure else name_of(term)
    return f'<span class="chip{" unsure" * is_unsure}" style="--c:{colour_of(term)}" title="{escape(meaning_of(term))}">{escape(name)}</span>'


def passage(lines: Sequence[Line], *, whole: bool = False) -> str:
    """As HTML, with a label after each run of sentences. A long one loses its middle.

    A `whole` one keeps it, and numbers its turns.
    """
    if len(lines) > _LONGEST_PASSAGE and not whole:
        half = _LONGEST_PASSAGE // 2
        return f'{passage(lines[:half])}<p class="gap">⋯</p>{passage(lines[-half:])}'
    floors = []
    for (role, turn), floor in groupby(lines, lambda x: (x.role, x.turn + 1 if whole else "")):
        said = []
        for label, run in groupby(floor, lambda line: line.sentence.label):
            act = list(run)
            said += [escape(line.words) for line in act]
            said += (
                [chip(label, is_unsure=all(line.sentence.is_unsure for line in act))]
                if label
                else []
            )
        floors.append(f'<p class="said {role}"><b>{turn} {name_of(role)}</b> {" ".join(said)}</p>')
    return "".join(floors)


def quoted(words: str) -> str:
    return f'<p class="quote">{escape(words)}</p>'


def signed(by: str | None, at: str | None) -> str:
    return ", ".join(filter(None, [by, at and at[:10]]))


def percent_range(row: Any) -> str:
    """ "12% of 40 (8–17%)" from a row with share, n, low and high."""
    if not row["n"]:
        return t("no cases")
    stated = t("{share:.0%} of {n:,}", share=row["share"], n=int(row["n"]))
    return stated if pd.isna(row["low"]) else f"{stated} ({row['low']:.0%}–{row['high']:.0%})"
