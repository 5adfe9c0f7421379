"""Which topics of a depression interview were covered (after Yao et al. 2022). Not a diagnosis."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.caseload import Caseload
from data.i18n import translatable
from data.taxonomy import TOPICS
from data.track import Track

STATES = {
    "present": translatable("Reported"),
    "denied": translatable("Denied"),
    "asked": translatable("Asked, no answer found"),
    "untouched": translatable("Not touched"),
}


@dataclass(frozen=True)
class Coverage:
    topic: str
    # Sentence numbers.
    asked: list[int]
    reported: list[int]
    denied: list[int]

    @property
    def state(self) -> str:
        return (
            "present"
            if self.reported
            else "denied"
            if self.denied
            else "asked"
            if self.asked
            else "untouched"
        )

    @property
    def raised_by_client(self) -> bool:
        """Whether the client spoke of it before the counselor did."""
        return min(self.reported + self.denied, default=np.inf) < min(self.asked, default=np.inf)


def coverage(track: Track) -> list[Coverage]:
    client, denial = track["is_client"], track["is_denial"]
    return [
        Coverage(
            topic,
            *(
                np.flatnonzero((track["topics"] >> bit & 1 > 0) & who).tolist()
                for who in (~client, client & ~denial, client & denial)
            ),
        )
        for bit, topic in enumerate(TOPICS)
    ]


def signs_of_low_mood(covered: list[Coverage]) -> list[str]:
    return [c.topic for c in covered if c.reported and c.topic in ("mood", "interest", "suicide")]


def still_to_ask(covered: list[Coverage]) -> list[str]:
    """Empty unless low mood is in the picture."""
    is_low = signs_of_low_mood(covered)
    return [c.topic for c in covered if is_low and c.state == "untouched"]


def course(caseload: Caseload) -> pd.DataFrame:
    """A row for each session by date: each topic's state, and how many were reported."""
    sessions = caseload.sessions.sort_values("date", kind="stable")
    states = pd.DataFrame(
        [[c.state for c in coverage(track)] for track in sessions.track], sessions.index, TOPICS
    )
    return (
        sessions[["key", "date"]]
        .join(states)
        .assign(areas_reported=(states == "present").sum(axis=1))
    )
