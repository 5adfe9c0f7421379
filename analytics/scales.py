"""Rating scales, which are never pooled."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.caseload import Array, Caseload
from data.errors import TooLittleData
from data.i18n import plural, t
from data.instruments import SCORE, instrument_of, measure_title
from data.ratings import PAPER_SCALE


@dataclass(frozen=True)
class Scale:
    low: float | None
    high: float | None
    lower_is_better: bool = False
    measure: str = SCORE

    @property
    def title(self) -> str:
        return measure_title(self.measure)

    @property
    def reliable_change(self) -> float | None:
        """The published one, which holds only on the instrument's own range."""
        known = instrument_of(self.measure)
        is_usual = known and (known.range.min, known.range.max) == (self.low, self.high)
        return known.reliable_change if known and is_usual else None

    def __str__(self) -> str:
        low, high = ("?" if end is None else f"{end:g}" for end in (self.low, self.high))
        span = t("no stated range") if low == high == "?" else f"{low}–{high}"
        return t("{span}, lower is better", span=span) if self.lower_is_better else span

    @property
    def span(self) -> float | None:
        return None if self.low is None or self.high is None else self.high - self.low

    @property
    def direction(self) -> int:
        return -1 if self.lower_is_better else 1


PAPER = Scale(*PAPER_SCALE)


def scale_of_each(sessions: pd.DataFrame) -> list[Scale | None]:
    """None for a session with no rating."""
    measure = next(iter(sessions.get("outcome", ())), SCORE)
    rows = zip(
        *(
            sessions[name].tolist()
            for name in ("score", "score_min", "score_max", "lower_is_better")
        ),
        strict=True,
    )
    return [
        None
        if score != score
        else Scale(low if low == low else None, high if high == high else None, lower, measure)
        for score, low, high, lower in rows
    ]


def scales_in(caseload: Caseload) -> list[Scale]:
    """The most used first."""
    return [
        scale for scale, _ in Counter(filter(None, scale_of_each(caseload.sessions))).most_common()
    ]


def on_scale(caseload: Caseload, scale: Scale | None) -> Caseload:
    """The sessions rated on it."""
    return caseload.where(
        [scale is not None and own == scale for own in scale_of_each(caseload.sessions)]
    )


def only_scale(caseload: Caseload) -> Scale:
    scales = scales_in(caseload)
    if len(scales) > 1:
        raise TooLittleData(
            "These sessions are rated on different scales ({scales}), which cannot be pooled. Choose one scale.",
            scales="; ".join(map(str, scales)),
        )
    if not scales:
        raise TooLittleData(
            "None of these sessions has a client's rating. Add ratings on the Sessions page."
        )
    return scales[0]


def require_ratings(scores: Array, clients: Array, least: int, least_clients: int) -> None:
    if len(scores) < least:
        lack = plural(
            "This needs {least} rated sessions. There is {count}, so it needs {more} more.",
            "This needs {least} rated sessions. There are {count}, so it needs {more} more.",
            len(scores),
            least=least,
            more=least - len(scores),
        )
        raise TooLittleData("{message}", message=lack)
    if (count := len(np.unique(clients))) < least_clients:
        raise TooLittleData(
            "This needs sessions of {least} different clients, and has {count}. One client's sessions are not independent.",
            least=least_clients,
            count=count,
        )
    if np.ptp(scores) == 0:
        raise TooLittleData("Every session has the same value, so there is nothing to explain.")
