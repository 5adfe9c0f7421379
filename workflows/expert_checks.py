"""Checks against what people judged, since the test labels themselves are model-labelled."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

from analytics.caseload import Array, Caseload, share
from data.taxonomy import CLIENT, COUNSELOR, NEGATIVE, Role, labels_of
from data.transcript import Session
from models.evaluation.scores import Pair, Scores

_REFLECTIONS = {"restatement", "reflection_of_feelings", "interpretation"}


def _shares(caseload: Caseload, role: Role, labels: Sequence[str]) -> Array:
    return np.nan_to_num(share(caseload.count(labels), caseload.count(labels_of(role))))


def against_annomi(pairs: Sequence[Pair], annomi_csv: Path) -> Scores:
    """Its experts' reflections (by majority, where several coded a turn) and quality ratings."""
    votes: dict[tuple[str, int], list[bool]] = defaultdict(list)
    is_low = {}
    with annomi_csv.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            name = f"annomi-{row['transcript_id']}"
            votes[name, int(row["utterance_id"])].append(row["reflection_exists"] == "True")
            is_low[name] = row["mi_quality"] == "low"
    turns = [
        (
            np.mean(votes[str(gold.id), index]) >= 0.5,
            any(s.label in _REFLECTIONS for s in turn.sentences),
        )
        for gold, predicted in pairs
        for index, turn in enumerate(predicted.turns)
        if turn.role == COUNSELOR
    ]
    caseload = Caseload.of([predicted for _, predicted in pairs])
    friction = _shares(caseload, CLIENT, NEGATIVE) + _shares(caseload, COUNSELOR, ["confrontation"])
    low = [is_low[str(gold.id)] for gold, _ in pairs]
    return {
        "reflection_f1": float(f1_score(*zip(*turns, strict=True))),
        "counselor_turns": len(turns),
        "quality_auc": float(roc_auc_score(low, friction)),
        "sessions": len(pairs),
        "low_quality_sessions": sum(low),
        "risk_flags_per_session": sum(bool(s.flag) for _, p in pairs for _, s in p.sentences())
        / len(pairs),
    }


def against_ratings(labelled: Sequence[Session]) -> Scores:
    """The share of negative reactions against the client's own rating."""
    shares = _shares(Caseload.of(labelled), CLIENT, NEGATIVE)
    ratings = np.array([session.score for session in labelled], float)
    return {"r": float(np.corrcoef(shares, ratings)[0, 1]), "sessions": len(labelled)}
