"""The familiar figures of a session, and the corpus statistics of the paper's Tables 1 and 2."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.caseload import Array, Caseload, codes, share, tally
from analytics.resampling import by_client, shares_with_intervals
from data.i18n import t, translatable
from data.reference import paper
from data.taxonomy import (
    BEHAVIORS,
    CHALLENGING,
    DEEPER,
    LABEL_IDS,
    LABELS,
    NEGATIVE,
    QUESTIONS,
    REFLECTIONS,
    STRATEGIES,
    SUPPORTING,
    labels_of,
    name_of,
)


@dataclass(frozen=True)
class Measure:
    """Acts with the labels of `part` over those with the labels of `whole`."""

    name: str
    part: list[str]
    whole: list[str]

    @property
    def is_share(self) -> bool:
        return set(self.part) <= set(self.whole)


TALK = "counselor_talk"
MEASURES = {
    TALK: Measure(translatable("Counselor's share of talk"), STRATEGIES, LABEL_IDS),
    "reflections_per_question": Measure(
        translatable("Reflections per question"), REFLECTIONS, QUESTIONS
    ),
    "supporting_per_challenging": Measure(
        translatable("Supporting per challenging"), SUPPORTING, CHALLENGING
    ),
    "deeper_share": Measure(translatable("Client goes deeper"), DEEPER, BEHAVIORS),
    "negative_share": Measure(translatable("Negative reactions"), NEGATIVE, BEHAVIORS),
    "challenging_share": Measure(translatable("Challenging"), CHALLENGING, STRATEGIES),
    "question_share": Measure(translatable("Questions"), QUESTIONS, STRATEGIES),
    "reflection_share": Measure(translatable("Reflections"), REFLECTIONS, STRATEGIES),
}
HEADLINES = list(MEASURES)[:5]
STRATEGY_MIX = list(MEASURES)[5:]


def measure(name: str) -> Measure:
    """One of `MEASURES`, or a label as a share of its speaker's acts."""
    return MEASURES.get(name) or Measure(name, [name], labels_of(LABELS[name].role))


def measure_name(name: str) -> str:
    return t(MEASURES[name].name) if name in MEASURES else name_of(name)


def formatted(name: str, value: float) -> str:
    return "–" if np.isnan(value) else f"{value:.0%}" if measure(name).is_share else f"{value:.1f}"


def parts(caseload: Caseload, name: str) -> tuple[Array, Array]:
    """Each session's numerator and denominator. Talk is counted in characters, not acts."""
    if name == TALK:
        acts = caseload.acts
        talk = [
            np.bincount(acts.session, length, len(caseload))
            for length in (acts.length * ~acts.is_client, acts.length)
        ]
        return talk[0], talk[1]
    return caseload.count(measure(name).part), caseload.count(measure(name).whole)


def per_session(caseload: Caseload, name: str) -> Array:
    return share(*parts(caseload, name))


def paper_norm(name: str) -> float:
    part, whole = (
        sum(paper.LABEL_COUNTS[x] for x in side)
        for side in (measure(name).part, measure(name).whole)
    )
    return np.nan if name == TALK else part / whole


def headlines(session: Caseload, earlier: Caseload) -> pd.DataFrame:
    rows = []
    for name in HEADLINES:
        (part, whole), before = (
            [x.sum() for x in parts(caseload, name)] for caseload in (session, earlier)
        )
        rows.append(
            (
                name,
                float(share(part, whole)),
                int(part),
                int(whole),
                paper_norm(name),
                float(share(*before)),
            )
        )
    return pd.DataFrame(rows, columns=["measure", "value", "part", "whole", "paper", "earlier"])


def label_statistics(caseload: Caseload) -> pd.DataFrame:
    counts = by_client(caseload.label_counts, caseload.clients).astype(int)
    wholes = np.column_stack(
        [counts[:, codes(measure(label).whole)].sum(axis=1) for label in LABEL_IDS]
    )
    table = pd.DataFrame({"label": LABEL_IDS} | shares_with_intervals(counts, wholes))
    acts = caseload.acts
    return table.assign(
        mean_characters=share(np.bincount(acts.label, acts.length, len(LABEL_IDS)), table["count"]),
        unsure_share=share(tally((len(LABEL_IDS),), acts.label[acts.is_unsure]), table["count"]),
        paper_count=[paper.LABEL_COUNTS[label] for label in LABEL_IDS],
        paper_share=[paper_norm(label) for label in LABEL_IDS],
    )


def corpus_statistics(caseload: Caseload) -> pd.DataFrame:
    sessions, counts = caseload.sessions, paper.LABEL_COUNTS
    rows = [
        (translatable("Sessions"), len(sessions), paper.SESSIONS),
        (translatable("Rated sessions"), sessions.score.count(), paper.SCORED_SESSIONS),
        (translatable("Counselors"), sessions.counselor.nunique(), np.nan),
        (translatable("Named clients"), caseload.people.nunique(), np.nan),
        (translatable("Turns per session"), sessions.turns.mean(), paper.MESSAGES_PER_SESSION),
        (
            translatable("Counselor acts"),
            caseload.count(STRATEGIES).sum(),
            sum(counts[x] for x in STRATEGIES),
        ),
        (
            translatable("Client acts"),
            caseload.count(BEHAVIORS).sum(),
            sum(counts[x] for x in BEHAVIORS),
        ),
    ]
    return pd.DataFrame(rows, columns=["statistic", "value", "paper"])
