"""Users' words in HTML, always as text."""

from collections.abc import Sequence
from html import escape
from itertools import groupby
from pathlib import Path

from data.i18n import t
from data.places import turn_name
from data.taxonomy import meaning_of, name_of
from data.transcript import Session
from workflows.excerpts import Line, lines_of, quotation
from workflows.presenting.palette import colour_of

STYLE = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
_LONGEST_PASSAGE = 14


def chip(term: str, *, is_unsure: bool = False) -> str:
    name = t("{label}, unsure", label=name_of(term)) if is_unsure else name_of(term)
    return f'<span class="chip{" unsure" * is_unsure}" style="--c:{colour_of(term)}" title="{escape(meaning_of(term))}">{escape(name)}</span>'


def passage(lines: Sequence[Line], *, whole: bool = False, labelled: bool = True) -> str:
    """As HTML, with a label after each run of sentences. Unless `whole`, a long one loses its middle."""
    if len(lines) > _LONGEST_PASSAGE and not whole:
        half = _LONGEST_PASSAGE // 2
        ends = (passage(x, labelled=labelled) for x in (lines[:half], lines[-half:]))
        return '<p class="gap">⋯</p>'.join(ends)
    floors = []
    for (role, who), floor in groupby(lines, lambda x: (x.role, speaker_of(x))):
        said: list[str] = []
        for label, run in groupby(floor, lambda line: line.sentence.label):
            act = list(run)
            said += map(_words, act)
            said += (
                [chip(label, is_unsure=all(line.sentence.is_unsure for line in act))]
                if label and labelled
                else []
            )
        floors.append(f'<p class="said {role}"><b>{who}</b> {" ".join(said)}</p>')
    return "".join(floors)


def quote_html(
    session: Session, places: Sequence[int], *, labelled: bool = True, with_question: bool = True
) -> str:
    return passage((quotation if with_question else lines_of)(session, places), labelled=labelled)


def speaker_of(line: Line) -> str:
    return f"{turn_name(line.turn, line.time)} · {name_of(line.role)}"


def _words(line: Line) -> str:
    is_cue = line.sentence.flag not in (None, "dismissed")
    return f'<u class="cue">{escape(line.words)}</u>' if is_cue else escape(line.words)


def quoted(words: str) -> str:
    return f'<p class="quote">{escape(words)}</p>'


def signed(by: str | None, at: str | None) -> str:
    return ", ".join(filter(None, [by, at and at[:10]]))
