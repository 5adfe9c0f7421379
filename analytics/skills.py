"""Skills that a goal can name. Each is a share of the occasions on which it could be used."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.caseload import Array, Caseload, bits, codes, share
from data.i18n import translatable
from data.scheme import LAYERS, SKILLS
from data.taxonomy import QUESTIONS, REFLECTIONS, STRATEGIES

# How alike two occasions in one session are. `benchmarks.goals` checks the intervals that it gives.
WITHIN_SESSION = 0.04
_Z = 1.96
_LONG_TURN_SENTENCES = 4
_ADVICE = ["invite_new_actions"]


@dataclass(frozen=True)
class Skill:
    name: str
    # What is counted, of what.
    counted: str
    purpose: str
    example: str
    # A row for each occasion: session, first, last and is_used.
    occasions: Callable[[Caseload], pd.DataFrame]
    usual_direction: str = "more"


@dataclass(frozen=True)
class Rate:
    count: int
    n: int
    share: float
    low: float
    high: float
    sessions: int


@dataclass(frozen=True)
class Change:
    before: Rate
    after: Rate
    difference: float
    low: float
    high: float

    @property
    def direction(self) -> str | None:
        """None unless the interval rules out no change."""
        return "more" if self.low > 0 else "less" if self.high < 0 else None


def _acts(part: Sequence[str], whole: Sequence[str]) -> Callable[[Caseload], pd.DataFrame]:
    def occasions(caseload: Caseload) -> pd.DataFrame:
        acts = caseload.acts[caseload.acts.label.isin(codes(whole))]
        return acts[["session", "first", "last"]].assign(is_used=acts.label.isin(codes(part)))

    return occasions


def _sentences(code: str) -> Callable[[Caseload], pd.DataFrame]:
    layer = LAYERS[SKILLS]

    def occasions(caseload: Caseload) -> pd.DataFrame:
        given = caseload.sentences[layer.key]
        rivals = [layer.ids.index(x) for x in layer.rivals_of(code)]
        rows = np.flatnonzero(np.isin(given, rivals))
        session = caseload.session_of[rows]
        place = rows - np.searchsorted(caseload.session_of, session)
        is_used = given[rows] == layer.ids.index(code)
        return pd.DataFrame({"session": session, "first": place, "last": place, "is_used": is_used})

    return occasions


def _advice(caseload: Caseload) -> pd.DataFrame:
    """Reflected first: in the counselor's turn before, or earlier in this one."""
    acts = caseload.acts[~caseload.acts.is_client]
    is_reflection = acts.label.isin(codes(REFLECTIONS))
    last = acts[["session", "floor", "first"]].where(is_reflection).ffill()
    is_used = (last.session == acts.session) & (acts.floor - last.floor <= 2)
    first = last["first"].where(is_used, acts["first"]).astype(int)
    found = acts.assign(is_used=is_used, first=first)[acts.label.isin(codes(_ADVICE))]
    return found.drop_duplicates(["session", "floor"])[["session", "first", "last", "is_used"]]


def _turns(caseload: Caseload) -> pd.DataFrame:
    turns = caseload.exchanges
    turns = turns[turns.strategies & ~bits(["counselor_other"]) > 0]
    return turns[["session", "first"]].assign(
        last=turns.answer - 1, is_used=turns.answer - turns["first"] >= _LONG_TURN_SENTENCES
    )


MEASURED_SKILLS = {
    "open_questions": Skill(
        translatable("Open questions"),
        translatable("of questions are open"),
        translatable("An open question lets the client choose what matters. A run of closed ones turns a session into an interview, though facts and risk need them."),
        translatable("“What was that evening like for you?” rather than “Were you angry?”"),
        _sentences("open"),
    ),
    "reflections": Skill(
        translatable("Reflecting rather than asking"),
        translatable("of reflections and questions are reflections"),
        translatable("A reflection shows what was heard and leaves the lead with the client. It often draws out more than another question would."),
        translatable("“You kept it to yourself all week.” rather than “Did you tell anyone?”"),
        _acts(REFLECTIONS, [*REFLECTIONS, *QUESTIONS]),
    ),
    "complex_reflections": Skill(
        translatable("Complex reflections"),
        translatable("of reflections add meaning or feeling"),
        translatable("A complex reflection says a little more than the client did, so that the talk moves on. Too many simple ones sound like an echo."),
        translatable("To “I always host”: “You would like someone to look after you for once.”"),
        _sentences("complex"),
    ),
    "feelings": Skill(
        translatable("Naming feelings"),
        translatable("of the counselor's acts name a feeling"),
        translatable("Putting a feeling into words helps the client to stay with it, and to correct you if it is another."),
        translatable("“That left you hurt, and perhaps a little ashamed.”"),
        _acts(["reflection_of_feelings"], STRATEGIES),
    ),
    "affirmation": Skill(
        translatable("Affirming"),
        translatable("of the counselor's acts affirm or reassure"),
        translatable("Naming a real strength or effort gives the client something to build on. Stock comfort can close a subject instead."),
        translatable("“You came today, although you were dreading it.”"),
        _acts(["affirmation_reassurance"], STRATEGIES),
    ),
    "reflect_before_advising": Skill(
        translatable("Reflecting before advising"),
        translatable("of turns with advice follow a reflection"),
        translatable("Advice lands better once the client knows that the problem was understood."),
        translatable("“So the mornings are the worst. Shall we look at the first hour?”"),
        _advice,
    ),
    "advice": Skill(
        translatable("Advice and suggestions"),
        translatable("of the counselor's acts invite an action"),
        translatable("Steps help a client who is ready for them. Offered early or often, they meet “yes, but”."),
        translatable("“What have you thought of trying?” rather than “You should talk to him.”"),
        _acts(_ADVICE, STRATEGIES),
        "less",
    ),
    "long_turns": Skill(
        translatable("Long turns"),
        translatable("of the counselor's turns run to four sentences or more"),
        translatable("A short turn is easier to take in, and leaves the room to the client."),
        translatable("One reflection and a pause, rather than an explanation and two questions."),
        _turns,
        "less",
    ),
}  # fmt: skip


def rate_of(occasions: pd.DataFrame) -> Rate:
    """With Wilson's interval, at the sample size that is left when sessions differ from each other."""
    sizes: Array = occasions.session.value_counts().to_numpy(float)
    count, total = int(occasions.is_used.sum()), len(occasions)
    if not total:
        return Rate(0, 0, np.nan, np.nan, np.nan, 0)
    pooled = count / total
    pull = _Z**2 * (1 + WITHIN_SESSION * ((sizes**2).sum() / total - 1)) / total
    middle, reach = pooled + pull / 2, np.sqrt(pull * pooled * (1 - pooled) + pull**2 / 4)
    low, high = share(np.array([middle - reach, middle + reach]), 1 + pull).clip(0, 1).tolist()
    return Rate(count, total, pooled, low, high, len(sizes))


def change_between(before: Rate, after: Rate) -> Change:
    """With Newcombe's interval for a difference (1998, method 10)."""
    difference = after.share - before.share
    down = np.hypot(after.share - after.low, before.high - before.share)
    up = np.hypot(after.high - after.share, before.share - before.low)
    return Change(before, after, difference, difference - down, difference + up)
