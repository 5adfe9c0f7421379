"""The bench's measures for human counselors. Give KokoroChat as `counselscope label` writes it.

python -m benchmarks.human_replies FILE... > data/reference/human_replies.json
"""

import json
import sys
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import pandas as pd

from analytics.bench import conversation_scores
from analytics.replies import replies_in
from data.native import read_files
from data.transcript import Session, Turn

_SESSIONS = 150


def by_floor(session: Session) -> Session:
    """A chat model's reply is one turn, and a person's is often several messages."""
    turns: list[Turn] = []
    for role, run in groupby(session.turns, lambda turn: turn.role):
        whole = Turn(role, "")
        for turn in run:
            at = len(whole.text)
            moved = (replace(s, start=s.start + at, end=s.end + at) for s in turn.sentences)
            whole = Turn(
                role,
                f"{whole.text}{turn.text} ",
                stage=turn.stage,
                sentences=(*whole.sentences, *moved),
            )
        turns.append(whole)
    return Session(tuple(turns), language=session.language)


if __name__ == "__main__":
    sessions = read_files(map(Path, sys.argv[1:]))
    languages = {}
    for language in ("en", "zh"):
        own = [x for x in sessions if x.language == language][:_SESSIONS]
        scores = pd.DataFrame(conversation_scores(replies_in(by_floor(x))) for x in own)
        languages[language] = scores.mean().dropna().round(3).to_dict()
    print(
        json.dumps(
            {"model": sessions[0].models[0], "sessions": _SESSIONS, "languages": languages},
            indent=1,
        )
    )
