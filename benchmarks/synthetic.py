"""Seeded caseloads with known truths. Clients differ from each other, as real ones do."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from analytics.caseload import Array, Caseload
from analytics.transitions import paper_matrix
from data.reference.paper import LABEL_COUNTS
from data.store.sessions import as_listing
from data.taxonomy import BEHAVIORS, LABEL_IDS, LABELS, NEGATIVE, NO_RISK, RISKS, STAGES, STRATEGIES
from data.track import NONE, TRACK
from data.transcript import Prediction, Sentence, Session, Turn

_STRATEGY_MIX = np.array([LABEL_COUNTS[x] for x in STRATEGIES])
_BEHAVIOR_MIX = np.array([LABEL_COUNTS[x] for x in BEHAVIORS]) / sum(
    LABEL_COUNTS[x] for x in BEHAVIORS
)


@dataclass(frozen=True)
class World:
    clients: int = 40
    sessions_each: int = 3
    exchanges: int = 39
    sentences_each: int = 1
    counselors: int = 2
    # Whether behaviors follow strategies as in the paper, or ignore them.
    is_linked: bool = True
    # Rating points: for the whole share of negative reactions, for a month, and from mid-year.
    negative_effect: float = 0.0
    monthly_drift: float = 0.0
    shift: float = 0.0

    def caseload(self, seed: int) -> Caseload:
        chance = np.random.default_rng(seed)
        matrix = paper_matrix().fillna(dict(zip(BEHAVIORS, _BEHAVIOR_MIX, strict=True))).to_numpy()
        rows = []
        for client in range(self.clients):
            odds = (
                matrix if self.is_linked else np.tile(_BEHAVIOR_MIX, (len(STRATEGIES), 1))
            ) * chance.lognormal(0, 0.5, len(BEHAVIORS))
            mix, level, first_day = (
                _STRATEGY_MIX * chance.lognormal(0, 0.3, len(STRATEGIES)),
                chance.normal(0, 1.5),
                chance.integers(330),
            )
            for visit in range(self.sessions_each):
                labels = self._labels(
                    chance, mix / mix.sum(), odds / odds.sum(axis=1, keepdims=True)
                )
                day = int(first_day + 14 * visit)
                negative = np.isin(labels[1::2], [LABEL_IDS.index(x) for x in NEGATIVE]).mean()
                score = (
                    15
                    + level
                    + self.negative_effect * negative
                    + self.monthly_drift * day / 30.4
                    + self.shift * (day > 182)
                    + chance.normal(0, 2)
                )
                details = {
                    "client": f"client {client}",
                    "counselor": f"counselor {client % self.counselors}",
                    "score": score,
                }
                rows.append(
                    details
                    | dict.fromkeys(("key", "id"), f"{client}-{visit}")
                    | {
                        "date": dt.date(2026, 1, 1) + dt.timedelta(day),
                        "language": "en",
                        "tags": [],
                        "models": ["synthetic"],
                    }
                    | {"turns": len(labels), "track": _track(labels)}
                )
        return Caseload(as_listing(rows))

    def sessions(self, seed: int) -> Iterator[Session]:
        """With placeholder words, and ratings put on the paper's scale."""
        for row in self.caseload(seed).sessions.itertuples():
            turns = []
            for number, labels in enumerate(row.track["label"].reshape(-1, self.sentences_each)):
                words = [
                    f"Sentence {n} of turn {number} in session {row.id}."
                    for n in range(len(labels))
                ]
                ends = np.cumsum([len(x) + 1 for x in words]).tolist()
                sentences = tuple(
                    Sentence(
                        end - len(x) - 1,
                        end - 1,
                        Prediction(LABEL_IDS[label], 0.8, "synthetic"),
                        topics=(),
                        risk=NO_RISK,
                    )
                    for x, end, label in zip(words, ends, labels, strict=True)
                )
                stage = STAGES[5 * number // (2 * self.exchanges)]
                turns.append(
                    Turn(
                        LABELS[LABEL_IDS[labels[0]]].role,
                        " ".join(words),
                        stage=stage,
                        sentences=sentences,
                    )
                )
            # One session in five has a risk cue.
            if int(row.Index) % 5 == 0:
                cued = replace(turns[9].sentences[0], risk=RISKS[int(row.Index) % 7])  # type: ignore[call-arg]
                turns[9] = replace(turns[9], sentences=(cued, *turns[9].sentences[1:]))
            score = float(np.clip(round(row.score), 4, 20))
            yield Session(
                tuple(turns),
                row.id,
                None,
                "en",
                row.counselor,
                row.client,
                row.date.date(),
                score,
                4,
                20,
            )

    def _labels(self, chance: np.random.Generator, mix: Array, follow: Array) -> Array:
        """[turn, sentence]."""
        strategies = chance.choice(len(STRATEGIES), (self.exchanges, self.sentences_each), p=mix)
        behaviors = (
            chance.random(strategies.shape)[..., None] > follow.cumsum(axis=1)[strategies][..., :-1]
        ).sum(axis=2)
        return np.stack([strategies, behaviors + len(STRATEGIES)], axis=1).reshape(
            -1, self.sentences_each
        )


def _track(labels: Array) -> Array:
    track = np.zeros(labels.size, TRACK)
    track["turn"] = track["floor"] = turn = np.arange(labels.size) // labels.shape[1]
    track["label"], track["is_client"], track["length"], track["risk"] = (
        labels.ravel(),
        turn % 2,
        40,
        NONE,
    )
    track["model_label"] = track["label"]
    track["stage"] = 5 * turn // len(labels)
    track["fifth"] = track["stage"] + 1
    return track
