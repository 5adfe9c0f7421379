"""A session's labels as one numpy record for each sentence. It holds no text.

The store keeps it beside the transcript, so that analyses never have to parse one.
"""

import numpy as np
from numpy.typing import NDArray

from data.taxonomy import CLIENT, LABEL_IDS, RISKS, STAGES, TOPICS
from data.transcript import Sentence, Session

NONE = -1
# Stored as it is: a change here needs a migration.
TRACK = np.dtype(
    [
        ("turn", "<i4"),
        ("floor", "<i4"),
        ("length", "<i4"),
        ("topics", "<u2"),
        ("fifth", "i1"),
        ("label", "i1"),
        ("stage", "i1"),
        # Dismissed cues are left out.
        ("risk", "i1"),
        ("is_client", "?"),
        ("is_reviewed", "?"),
        ("is_unsure", "?"),
        ("is_denial", "?"),
        ("is_open_flag", "?"),
    ]
)
Track = NDArray[np.void]


def track_of(session: Session) -> Track:
    rows = []
    floor = NONE
    for index, turn in enumerate(session.turns):
        floor += index == 0 or turn.role != session.turns[index - 1].role
        rows += [
            (
                index,
                floor,
                s.end - s.start,
                sum(1 << TOPICS.index(topic) for topic in set(s.topics or ())),
                5 * index // len(session.turns) + 1,
                _place(s.label, LABEL_IDS),
                _place(turn.stage, STAGES),
                _standing_risk(s),
                turn.role == CLIENT,
                s.review is not None,
                s.is_unsure,
                bool(s.denied),
                s.flag == "open",
            )
            for s in turn.sentences
        ]
    return np.array(rows, TRACK)


def _place(term: str | None, terms: list[str]) -> int:
    return terms.index(term) if term else NONE


def _standing_risk(sentence: Sentence) -> int:
    return NONE if sentence.flag in (None, "dismissed") else _place(sentence.risk, RISKS)
