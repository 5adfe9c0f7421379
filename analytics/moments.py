"""The few moments of a session that are most worth a supervisor's ten minutes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from analytics.caseload import Caseload, bits, codes, labels_in
from analytics.pacing import ACTION, CLOSING, EXPLORATION, INSIGHT, premature_advice
from data.i18n import later, t
from data.taxonomy import CHALLENGING, DEEPER, NEGATIVE, QUESTIONS, REFLECTIONS, name_of

TITLES = {
    "opened": later("A challenge opened the client up"),
    "followed": later("Following closely led deeper"),
    "repaired": later("A rupture, then a repair"),
    "rupture": later("A rupture that stayed open"),
    "unmended": later("A challenge before the rupture was mended"),
    "questions": later("A long run of questions"),
    "missed_insight": later("An insight that was not taken up"),
    "early_advice": later("Advice before the problem was explored"),
    "pushing_on": later("Pushing on while the client resists"),
    "circling": later("Exploring to the end"),
}
_STRENGTHS = ("opened", "followed", "repaired")
_RUN_OF_QUESTIONS = 4
_TAKING_UP = bits(
    [
        *REFLECTIONS,
        *CHALLENGING,
        "affirmation_reassurance",
        "inquiring_subjective",
        "minimal_encouragement",
        "answer",
    ]
)

# A row of `Caseload.exchanges`.
Exchange = Any


@dataclass(frozen=True)
class Moment:
    kind: str
    # Sentence numbers.
    first: int
    last: int
    why: str
    weight: float
    # Whether a label that it rests on is unsure.
    is_unsure: bool

    @property
    def title(self) -> str:
        return t(TITLES[self.kind])

    @property
    def is_strength(self) -> bool:
        return self.kind in _STRENGTHS


def key_moments(session: Caseload, count: int = 5) -> list[Moment]:
    """The weightiest first. Each further one of a kind counts for less, and a strength is kept."""
    finder = _Finder(session)
    left = [
        *finder.deepening(),
        *finder.ruptures(),
        *finder.question_runs(),
        *finder.missed_insights(),
        *finder.pacing(),
    ]
    chosen: list[Moment] = []
    while left and len(chosen) < count:
        kinds = Counter(moment.kind for moment in chosen)
        missing = [m for m in left if all(m.is_strength != other.is_strength for other in chosen)]
        pool = missing if missing and len(chosen) >= 2 else left
        best = max(
            pool, key=lambda m: m.weight * (0.7 if m.is_unsure else 1) * 0.5 ** kinds[m.kind]
        )
        chosen.append(best)
        left = [m for m in left if _overlap(m, best) <= 0.5]
    return chosen


def _overlap(a: Moment, b: Moment) -> float:
    """As a share of the shorter one."""
    return (min(a.last, b.last) - max(a.first, b.first) + 1) / (
        min(a.last - a.first, b.last - b.first) + 1
    )


def _named(held: int, among: Sequence[str]) -> str:
    return name_of(next(label for label in reversed(labels_in(held)) if label in among)).lower()


class _Finder:
    def __init__(self, session: Caseload) -> None:
        self._session = session
        self._exchanges: list[Exchange] = list(session.exchanges.itertuples())
        # A go-on signal neither mends nor presses, so it does not count as the counselor's next move.
        self._moves = [
            e for e in self._exchanges if e.strategies != bits(["minimal_encouragement"])
        ]

    def _moment(
        self, kind: str, span: tuple[int, int], rests_on: list[list[str]], weight: float, why: str
    ) -> Moment:
        acts = self._session.acts
        acts = acts[(acts["first"] >= span[0]) & (acts["last"] <= span[1])]
        evidence = (acts.is_unsure[acts.label.isin(codes(labels))] for labels in rests_on)
        is_unsure = any(len(found) and found.all() for found in evidence)
        said = min(acts.length[acts.is_client].sum() / 400, 1)
        return Moment(kind, int(span[0]), int(span[1]), why, weight + said, is_unsure)

    def _after(self, exchange: Exchange) -> list[Exchange]:
        return [e for e in self._moves if e.first > exchange.last][:2]

    def deepening(self) -> Iterator[Moment]:
        for e in self._exchanges:
            if e.negative or not e.behaviors & bits(DEEPER):
                continue
            bonus = bool(e.behaviors & bits(["reformulating"]))
            if e.challenging:
                why = t(
                    "After this challenge ({strategy}) the client went deeper; what made it possible here?",
                    strategy=_named(e.strategies, CHALLENGING),
                )
                yield self._moment(
                    "opened", (e.first, e.last), [CHALLENGING, DEEPER], 7 + bonus, why
                )
            elif e.supporting:
                why = t(
                    "The counselor stayed with the client, who went deeper without being challenged."
                )
                yield self._moment("followed", (e.first, e.last), [DEEPER], 3 + bonus, why)

    def ruptures(self) -> Iterator[Moment]:
        for e in (e for e in self._exchanges if e.negative):
            reaction, after = _named(e.behaviors, NEGATIVE), self._after(e)
            span = (e.first, after[0].last if after else e.last)
            # Confusion is the mildest: in the paper it hardly goes with lower ratings.
            weight = 5 if e.behaviors & bits(NEGATIVE) == bits(["expressing_confusion"]) else 7
            if after and after[0].challenging and after[0].negative and after[0].stage == ACTION:
                why = t(
                    "The client resisted twice while the work stayed on what to do; a step back often helps here."
                )
                yield self._moment("pushing_on", span, [NEGATIVE, CHALLENGING], weight + 2.5, why)
            elif (
                after
                and after[0].challenging
                and not (after[0].positive and after[0].behaviors & bits(DEEPER))
            ):
                why = t(
                    "The client reacted ({reaction}) and the next move was a challenge; in the paper, challenges after a negative reaction went worst.",
                    reaction=reaction,
                )
                yield self._moment(
                    "unmended", span, [NEGATIVE, CHALLENGING], weight + 1 + after[0].negative, why
                )
            elif after:
                move = name_of(labels_in(after[0].strategies)[0]).lower()
                if after[0].positive and not any(later_one.negative for later_one in after):
                    why = t(
                        "The client reacted ({reaction}), the counselor answered ({move}), and the client came back to the work.",
                        reaction=reaction,
                        move=move,
                    )
                    yield self._moment("repaired", span, [NEGATIVE], weight - 0.5, why)
                else:
                    why = t(
                        "The client reacted ({reaction}) and had not come back to the work after the counselor's answer ({move}).",
                        reaction=reaction,
                        move=move,
                    )
                    yield self._moment("rupture", span, [NEGATIVE], weight, why)
            else:
                why = t(
                    "The client reacted ({reaction}) and the session ended before it was taken up.",
                    reaction=reaction,
                )
                yield self._moment("rupture", span, [NEGATIVE], weight, why)

    def question_runs(self) -> Iterator[Moment]:
        for only_asks, group in groupby(self._moves, lambda e: not e.strategies & ~bits(QUESTIONS)):
            if only_asks and len(run := list(group)) >= _RUN_OF_QUESTIONS:
                why = t(
                    "{count} questions came in a row with no reflection between them, which can feel like an interview.",
                    count=len(run),
                )
                yield self._moment(
                    "questions",
                    (run[0].first, run[-1].last),
                    [QUESTIONS],
                    min(1.5 + len(run) * 0.7, 7),
                    why,
                )

    def missed_insights(self) -> Iterator[Moment]:
        for e, reply in zip(self._exchanges, self._exchanges[1:], strict=False):
            if (
                e.behaviors & bits(DEEPER)
                and not reply.strategies & _TAKING_UP
                and reply.stage != CLOSING
            ):
                why = t(
                    "The client saw something for themselves, and the reply ({move}) moved on from it.",
                    move=name_of(labels_in(reply.strategies)[0]).lower(),
                )
                yield self._moment(
                    "missed_insight",
                    (e.answer, reply.answer - 1),
                    [DEEPER],
                    6.5 + bool(e.behaviors & bits(["reformulating"])),
                    why,
                )

    def pacing(self) -> Iterator[Moment]:
        early: Exchange
        for early in premature_advice(self._session).itertuples():
            why = t("Action came up before the client had had much room to tell the problem.")
            yield self._moment(
                "early_advice",
                (early.first, early.last),
                [["invite_new_actions"]],
                6 + early.negative,
                why,
            )
        exploring = [e for e in self._moves if e.stage == EXPLORATION]
        moved_on = sum(e.stage in (INSIGHT, ACTION) for e in self._moves)
        if len(exploring) >= 12 and moved_on <= 1 and exploring[-1].fifth == 5:
            why = t(
                "The session was still exploring in its last fifth, with no stretch on meaning or action; that may or may not be what the client needed."
            )
            yield self._moment("circling", (exploring[-2].first, exploring[-1].last), [], 5, why)
