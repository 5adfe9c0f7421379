"""A key moment, and rules over the labels that find some where no model has suggested any."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from analytics.caseload import Array, Caseload, bits, codes, labels_in
from analytics.pacing import ACTION, CLOSING, EXPLORATION, INSIGHT, OPENING, premature_advice
from data.i18n import t, translatable
from data.moments import CONCERN, SIDE_OF, STRENGTH
from data.taxonomy import CHALLENGING, DEEPER, NEGATIVE, POSITIVE, QUESTIONS, REFLECTIONS, name_of

TITLES = {
    "opened": translatable("The client opened up"),
    "followed": translatable("Following closely led deeper"),
    "repaired": translatable("A rupture, then a repair"),
    "half_mended": translatable("A rupture, perhaps mended"),
    "rupture": translatable("A strain between the two"),
    "unmended": translatable("A challenge before the rupture was mended"),
    "questions": translatable("A long run of questions"),
    "missed_insight": translatable("An insight that was not taken up"),
    "open_request": translatable("A request that was left open"),
    "early_advice": translatable("Advice before the problem was explored"),
    "pushing_on": translatable("Pushing on while the client resists"),
    "circling": translatable("Exploring to the end"),
    "risk_left_open": translatable("A risk that was left open"),
    "risk_handled": translatable("A risk that was followed through"),
    "dropped_disclosure": translatable("A disclosure that was dropped"),
    "parroting": translatable("Echoes that led nowhere"),
    "attuned": translatable("A disclosure that was met"),
    # For a passage that someone pinned without naming its kind.
    CONCERN: translatable("A passage to discuss"),
    STRENGTH: translatable("A passage that went well"),
}
# Only the rules give "followed".
_STRENGTHS = ("followed", STRENGTH, *(kind for kind, side in SIDE_OF.items() if side == STRENGTH))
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
_ANSWERING = bits(["answer", "self_disclosure", "counselor_other", *CHALLENGING])

# A row of `Caseload.exchanges`.
Exchange = Any
# Which labels, in which exchanges, make a moment what it is.
Evidence = list[tuple[Exchange, list[str]]]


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
    # That a reader raises it too, where a model has suggested it.
    chance: float | None = None

    @property
    def title(self) -> str:
        return t(TITLES[self.kind])

    @property
    def is_strength(self) -> bool:
        return self.kind in _STRENGTHS


def key_moments(session: Caseload, count: int = 5) -> list[Moment]:
    """The weightiest first. None overlap, a repeated kind counts for less, and a strength is kept."""
    finder = _Finder(session)
    left = [
        *finder.deepening(),
        *finder.ruptures(),
        *finder.question_runs(),
        *finder.missed_insights(),
        *finder.open_requests(),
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
        left = [m for m in left if m.last < best.first or m.first > best.last]
    return chosen


def _main_move(exchange: Exchange) -> str:
    said = exchange.strategies & ~bits(["minimal_encouragement"]) or exchange.strategies
    return name_of(labels_in(said)[0]).lower()


def _named(held: int, among: Sequence[str]) -> str:
    return name_of(next(label for label in reversed(labels_in(held)) if label in among)).lower()


class _Finder:
    def __init__(self, session: Caseload) -> None:
        self._session = session
        self._acts = {name: column.to_numpy() for name, column in session.acts.items()}
        self._exchanges: list[Exchange] = list(session.exchanges.itertuples())
        # A go-on signal neither mends nor presses, so it does not count as the counselor's next move.
        self._moves = [
            e for e in self._exchanges if e.strategies != bits(["minimal_encouragement"])
        ]

    def _moment(
        self, kind: str, span: tuple[int, int], rests_on: Evidence, weight: float, why: str
    ) -> Moment:
        acts = self._acts

        def within(first: int, last: int) -> Array:
            return np.asarray((acts["first"] >= first) & (acts["last"] <= last))

        evidence = (
            acts["is_unsure"][within(e.first, e.last) & np.isin(acts["label"], codes(labels))]
            for e, labels in rests_on
        )
        is_unsure = any(len(found) and found.all() for found in evidence)
        said = min(acts["length"][within(*span) & acts["is_client"]].sum() / 400, 1)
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
                    "opened", (e.first, e.last), [(e, CHALLENGING), (e, DEEPER)], 7 + bonus, why
                )
            elif e.supporting:
                why = t(
                    "The counselor stayed with the client, who went deeper without being challenged."
                )
                yield self._moment("followed", (e.first, e.last), [(e, DEEPER)], 3 + bonus, why)

    def ruptures(self) -> Iterator[Moment]:
        for e in (e for e in self._exchanges if e.negative):
            after = self._after(e)
            kind, weight, why = self._outcome(e, after)
            # Confusion is the mildest: in the paper it hardly goes with lower ratings.
            weight += 5 if e.behaviors & bits(NEGATIVE) == bits(["expressing_confusion"]) else 7
            # Displeasure with the counseling, and what the client leaves with, matter most.
            weight += bool(e.behaviors & bits(["sarcastic_answer"]))
            weight += e.fifth == 5 and kind != "repaired"
            rests_on = [(e, NEGATIVE)]
            if kind in ("pushing_on", "unmended"):
                rests_on.append((after[0], CHALLENGING))
            span = (e.first, after[0].last if after else e.last)
            yield self._moment(kind, span, rests_on, weight, why)

    def _outcome(self, e: Exchange, after: list[Exchange]) -> tuple[str, float, str]:
        """What became of a negative reaction: the kind of moment, its added weight, and why."""
        reaction = _named(e.behaviors, NEGATIVE)
        if not after:
            why = t(
                "The client reacted ({reaction}) and the session ended before it was taken up.",
                reaction=reaction,
            )
            return "rupture", 0, why
        answer = after[0]
        if answer.challenging and answer.negative and answer.stage == ACTION:
            why = t(
                "The client resisted twice while the work stayed on what to do; a step back often helps here."
            )
            return "pushing_on", 2.5, why
        if answer.challenging and not (answer.positive and answer.behaviors & bits(DEEPER)):
            why = t(
                "The client reacted ({reaction}) and the next move was a challenge; in the paper, challenges after a negative reaction went worst.",
                reaction=reaction,
            )
            return "unmended", 1 + answer.negative, why
        named = {"reaction": reaction, "move": _main_move(answer)}
        if not answer.positive:
            why = t(
                "The client reacted ({reaction}) and had not come back to the work after the counselor's answer ({move}).",
                **named,
            )
            return "rupture", 0, why
        if any(x.negative for x in self._exchanges if answer.last < x.last <= after[-1].last):
            why = t(
                "The client reacted ({reaction}), took up the counselor's answer ({move}), and soon reacted again.",
                **named,
            )
            return "half_mended", -0.5, why
        # Bare agreement can be giving up.
        if answer.behaviors & bits(POSITIVE) == bits(["confirming"]):
            why = t(
                "The client reacted ({reaction}) and then only agreed with the counselor's answer ({move}); was it really mended?",
                **named,
            )
            return "half_mended", -1, why
        why = t(
            "The client reacted ({reaction}), the counselor answered ({move}), and the client came back to the work.",
            **named,
        )
        return "repaired", -0.5, why

    def open_requests(self) -> Iterator[Moment]:
        for e in self._exchanges:
            after = self._after(e)
            is_asked = e.behaviors & bits(["reasonable_request"]) and e.stage != OPENING
            if is_asked and after and not any(x.strategies & _ANSWERING for x in after):
                why = t(
                    "The client asked for something, and neither of the counselor's next moves answered it; that may have been a choice."
                )
                span = (e.answer, after[0].last)
                yield self._moment("open_request", span, [(e, ["reasonable_request"])], 4.5, why)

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
                    [(run[0]._replace(last=run[-1].last), QUESTIONS)],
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
                    move=_main_move(reply),
                )
                yield self._moment(
                    "missed_insight",
                    (e.answer, reply.answer - 1),
                    [(e, DEEPER)],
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
                [(early, ["invite_new_actions"])],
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
