"""Users' words in HTML, always as text."""

from collections.abc import Sequence
from html import escape
from itertools import groupby
from pathlib import Path

from data.i18n import t
from data.taxonomy import meaning_of, name_of
from workflows.excerpts import Line
from workflows.presenting.palette import colour_of

STYLE = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
_LONGEST_PASSAGE = 14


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
