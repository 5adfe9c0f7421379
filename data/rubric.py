"""A competency rubric, and the grades that supervisors give by it. No machine gives one."""

import datetime as dt
from dataclasses import dataclass

from data.i18n import t, translatable


@dataclass(frozen=True)
class Competency:
    name: str
    description: str = ""
    # What each of the rubric's levels looks like, where the rubric says.
    anchors: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rubric:
    competencies: tuple[Competency, ...]
    levels: tuple[str, ...]


@dataclass(frozen=True)
class Grade:
    """In words, so that it outlasts a change of rubric."""

    since: dt.date
    until: dt.date
    competency: str
    level: str | None
    comment: str
    by: str
    at: str

    def is_for(self, since: dt.date, until: dt.date) -> bool:
        """A term is still the same when one of its ends has moved a little."""
        shared = min(self.until, until) - max(self.since, since)
        return shared * 2 >= min(self.until - self.since, until - since)


@dataclass(frozen=True)
class Assessment:
    """A counselor's grades on their way through an export, with the programme's own rubric."""

    grades: tuple[Grade, ...]
    rubric: Rubric | None = None


LEVELS = (
    translatable("Not yet shown"),
    translatable("Emerging"),
    translatable("Competent"),
    translatable("Skilled"),
)
_OWN = {
    translatable("Working alliance"): translatable("Builds trust, and agrees with the client on what they are working toward and how."),
    translatable("Listening and empathy"): translatable("Reflects meaning and feeling accurately, and gives weighty things room."),
    translatable("Exploring"): translatable("Asks open questions with a purpose, and hears the problem before moving on."),
    translatable("Insight and action"): translatable("Offers new views and steps when the client is ready, and builds on the client's own."),
    translatable("Strain and repair"): translatable("Notices reluctance or displeasure, names it, and changes course."),
    translatable("Risk and safety"): translatable("Asks directly about danger, follows through, and consults when needed."),
    translatable("Structure and boundaries"): translatable("Opens, paces and closes a session, and keeps to the role and its ethics."),
    translatable("Difference and context"): translatable("Takes the client's culture, identity and circumstances into account."),
    translatable("Use of supervision"): translatable("Reflects on their own work, brings what is hard, and acts on feedback."),
}  # fmt: skip
SHIPPED = Rubric(tuple(Competency(*entry) for entry in _OWN.items()), LEVELS)


def worded(text: str) -> str:
    """The shipped rubric's words in the interface's language. A programme's own stay as they are."""
    return t(text) if text in (*LEVELS, *_OWN, *_OWN.values()) else text
