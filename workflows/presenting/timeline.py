"""The whole session at a glance, as HTML that holds none of its words."""

from collections.abc import Sequence
from html import escape
from itertools import groupby

from analytics.moments import Moment
from data.i18n import t
from data.taxonomy import CHALLENGING, DEEPER, NEGATIVE, ROLES, name_of
from data.transcript import Session
from workflows.presenting.palette import colour_of

# Drawn at full height, so that they stand out without their colour.
_NOTABLE = {*CHALLENGING, *DEEPER, *NEGATIVE}


def timeline(session: Session, moments: Sequence[Moment]) -> str:
    lines = list(session.sentences())
    total = max(len(lines), 1)

    def blocks(terms: list[str | None], *, is_stage: bool = False) -> str:
        found, start = [], 0
        for term, run in groupby(terms):
            size = len(list(run))
            if term:
                style = f"left:{start / total:.2%};width:{size / total:.2%};background:{colour_of(term)}"
                kind = "" if is_stage or term in _NOTABLE else ' class="plain"'
                name = escape(name_of(term))
                found.append(
                    f'<i{kind} data-at="{start}" style="{style}" title="{name}">{name if is_stage and size / total > 0.07 else ""}</i>'
                )
            start += size
        return "".join(found)

    def pin(place: int, last: int, text: str, title: str, kind: str = "") -> str:
        return f'<b class="{kind}" data-at="{place}" data-to="{last}" style="left:min({place / total:.2%},100% - 15px)" title="{escape(title)}">{text}</b>'

    pins = [
        pin(moment.first, moment.last, str(number), moment.title)
        for number, moment in enumerate(moments, 1)
    ]
    pins += [
        pin(place, place, "!", name_of(s.risk or ""), "cue")
        for place, (_, s) in enumerate(lines)
        if s.flag not in (None, "dismissed")
    ]
    lanes = {t("Stage"): blocks([turn.stage for turn, _ in lines], is_stage=True)}
    lanes |= {
        name_of(role): blocks([s.label if turn.role == role else None for turn, s in lines])
        for role in ROLES
    }
    lanes[t("Moments")] = "".join(pins)
    rows = "".join(
        f'<span>{name}</span><div class="lane">{lane}</div>' for name, lane in lanes.items()
    )
    return f'<div class="timeline">{rows}</div>'
