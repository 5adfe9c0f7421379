"""Transition counts the obvious way: the benchmark's baseline, and the tests' oracle."""

import pandas as pd

from analytics.caseload import Caseload
from data.taxonomy import LABEL_IDS

_FILLERS = {"minimal_encouragement", "counselor_other"}


def transition_counts(caseload: Caseload) -> "pd.Series[int]":
    pairs = []
    for track in caseload.sessions.track:
        sentences = pd.DataFrame(
            {
                "floor": track["floor"],
                "is_client": track["is_client"],
                "label": [LABEL_IDS[x] for x in track["label"]],
            }
        )
        floors = sentences.groupby("floor").agg(
            is_client=("is_client", "first"), labels=("label", set)
        )
        for is_client, said, answered in zip(
            floors.is_client, floors.labels, floors.labels[1:], strict=False
        ):
            if not is_client:
                pairs += [
                    (strategy, behavior)
                    for strategy in said - _FILLERS or said
                    for behavior in answered
                ]
    return pd.DataFrame(pairs, columns=["strategy", "behavior"]).value_counts()
