"""What a client said about each item of a questionnaire, and a clinician's own ratings of them."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from analytics import symptoms
from analytics.caseload import Caseload
from data.meeting import ItemRating
from data.questionnaires import Questionnaire
from data.transcript import Session
from models.symptom_items import items_in
from workflows.edits import Signature
from workflows.labelling import active_labeler
from workflows.workspace import Workspace

_COUNT = r"(?:\d+|an?|one|two|three|four|five|six|seven|eight|nine|ten|twelve|a few|a couple of|several|many)"
_MANY = rf"{_COUNT}(?: (?:or|to) {_COUNT})?"
_UNIT = r"(?:day|night|morning|evening|week|weekend|fortnight|month|year)"
_HAN_COUNT = r"[\d一二两三四五六七八九十几半]+"
_HOW_OFTEN = re.compile(
    rf"\b(?:(?:(?:nearly|almost) )?every (?:single |other )?{_UNIT}|(?:most|some) {_UNIT}s|(?:once|twice|{_MANY} (?:times|{_UNIT}s)) "
    rf"(?:a|per|each) {_UNIT}|all the time|all day|most of the (?:time|{_UNIT})|daily|constantly|sometimes|occasionally|now and then|often|rarely)\b"
    rf"|(?:几乎|差不多)?(?:每天|天天|每晚|整天)|[每一](?:周|个?星期|个?月)[有总得]*{_HAN_COUNT}(?:次|回|天|个?晚上?)|大部分时[间候]|经常|总是|有时候?|偶尔",
    re.I,
)
_HOW_LONG = re.compile(
    rf"\b(?:(?:for|over|in) (?:the (?:last|past) |about |nearly |almost |over )?(?:{_MANY} )?{_UNIT}s?|(?:these|the) (?:last|past) (?:\w+ )?{_UNIT}s?"
    rf"|{_MANY} {_UNIT}s? (?:ago|now)|since (?:the |last |my |I |he |she |we )?\w+(?: \w+ed)?)\b"
    rf"|(?:最近|这|快|近|持续了?){_HAN_COUNT}个?多?(?:天|周|星期|月|年)|{_HAN_COUNT}个?多?(?:天|周|星期|月|年)多?(?:了|来|前)",
    re.I,
)


@dataclass(frozen=True)
class Evidence:
    item: str
    # The client's sentences, whether they report it or deny it.
    places: list[int]
    # In the client's own words, from those sentences and the one after each.
    how_often: list[str]
    how_long: list[str]
    rating: ItemRating | None


def further_items(session: Session) -> dict[str, list[int]] | None:
    return items_in(active_labeler(), session)


def evidence_for(
    session: Session, questionnaire: Questionnaire, further: dict[str, list[int]]
) -> list[Evidence]:
    covered = symptoms.coverage(Caseload.of([session]).sentences)
    places = {x.topic: sorted(x.reported + x.denied) for x in covered} | further
    sentences, taken = list(session.sentences()), {n for x in places.values() for n in x}
    ratings = {x.item: x for x in session.meeting.ratings}

    def phrases(pattern: re.Pattern[str], own: list[int]) -> list[str]:
        # A following sentence about another symptom has its own frequency.
        following = [
            n + 1
            for n in own
            if n + 1 < len(sentences)
            and n + 1 not in taken
            and sentences[n + 1][0] is sentences[n][0]
        ]
        texts = (turn.words_of(s) for turn, s in (sentences[n] for n in sorted([*own, *following])))
        return list(dict.fromkeys(x for text in texts for x in pattern.findall(text)))

    return [
        Evidence(item, own, phrases(_HOW_OFTEN, own), phrases(_HOW_LONG, own), ratings.get(item))
        for item in questionnaire.items
        for own in [places.get(item, [])]
    ]


def total_of(evidence: list[Evidence]) -> int | None:
    """None until a person has rated every item."""
    values = [x.rating.value for x in evidence if x.rating and x.rating.value is not None]
    return sum(values) if len(values) == len(evidence) else None


def rate_item(workspace: Workspace, key: str, item: str, value: Literal[0, 1, 2, 3] | None) -> None:
    signed = Signature.now(workspace.viewer.name)

    def add(session: Session) -> Session:
        ratings = (*session.meeting.ratings, ItemRating(item, value, signed.by, signed.at))
        return replace(session, meeting=replace(session.meeting, ratings=ratings))

    workspace.change(key, add, "rated a symptom")
