"""What the shipped model finds in ordinary sessions. Other coders' figures are no yardstick for it."""

import json
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from analytics import measures, transitions
from analytics.caseload import Caseload
from data.taxonomy import DEEPER, NEGATIVE
from data.transcript import Session
from models.card import EVALUATION
from models.manifest import SHIPPED

Norms = dict[str, Any]
OUTCOMES = {"deeper": DEEPER, "negative": NEGATIVE}


def norms_of(labelled: Sequence[Session]) -> Norms:
    """The range of four sessions in five, and how often each strategy is followed by an outcome."""
    caseload = Caseload.of(labelled)
    followed = {name: transitions.followed_by(caseload, x) for name, x in OUTCOMES.items()}
    return {
        "sessions": len(caseload),
        "usual": {
            name: np.nanquantile(measures.per_session(caseload, name), [0.1, 0.9]).tolist()
            for name in measures.HEADLINES
        },
        "followed": {
            name: dict(zip(x.strategy, x["share"], strict=True)) for name, x in followed.items()
        },
    }


def norms_for(caseload: Caseload) -> Norms | None:
    """None unless the shipped model labelled all of it, in one language that has norms."""
    evaluation, sessions = _shipped_evaluation(), caseload.sessions
    is_same_model = all(models == [evaluation["model"]] for models in sessions.models)
    languages = set(sessions.language)
    if not is_same_model or len(languages) != 1:
        return None
    return evaluation.get("norms", {}).get(languages.pop())


@cache
def _shipped_evaluation() -> dict[str, Any]:
    return json.loads((SHIPPED / EVALUATION).read_bytes())
