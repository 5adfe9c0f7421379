"""Users' words as text, never as Markdown or HTML."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from data.i18n import t
from data.released import forward_moved_names
from data.taxonomy import name_of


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


def names_of(terms: Iterable[str]) -> dict[str, str]:
    """For a widget's options. Streamlit also formats them between runs, when no language is set."""
    return {term: name_of(term) for term in terms}


def session_name(session: Any) -> str:
    """From a session, or a row of the listing."""
    parts = (
        session.title or session.id,
        session.client,
        None if pd.isna(session.date) else f"{session.date:%Y-%m-%d}",
    )
    return " · ".join(part[:80] for part in parts if isinstance(part, str))


def percent_range(row: Any) -> str:
    """ "12% of 40 (8–17%)" from a row with share, n, low and high."""
    if not row["n"]:
        return t("no cases")
    stated = t("{share:.0%} of {n:,}", share=row["share"], n=int(row["n"]))
    return stated if pd.isna(row["low"]) else f"{stated} ({row['low']:.0%}–{row['high']:.0%})"


forward_moved_names(__name__)
