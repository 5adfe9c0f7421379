"""CSV that Excel opens correctly and safely."""

import re

import pandas as pd

from data.taxonomy import NO_RISK
from data.transcript import Session

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
SENTENCE_COLUMNS = ["id", "turn", "role", "speaker", "time", "stage", "start", "end", "text", "label", "confidence", "topics", "denied", "risk", "model"]  # fmt: skip


def to_csv(table: pd.DataFrame, *, is_start: bool = True) -> bytes:
    """With a byte-order mark, and an apostrophe before any text that a spreadsheet would run."""

    def guarded(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

    table = table.copy()
    for name in table.select_dtypes(exclude=["number", "bool", "datetime"]):
        table[name] = table[name].map(guarded)
    text = table.rename(columns=guarded).to_csv(index=False, header=is_start, lineterminator="\r\n")
    return text.encode("utf-8-sig" if is_start else "utf-8")


def sentence_table(session: Session) -> pd.DataFrame:
    rows = [
        (
            session.id or session.title, number, turn.role, turn.speaker, turn.time, turn.stage,
            s.start, s.end, turn.words_of(s), s.label, None if s.review else s.prediction and s.prediction.confidence,
            " ".join(s.topics or ()), s.denied, None if s.risk == NO_RISK else s.risk, s.prediction and s.prediction.model,
        )
        for number, turn in enumerate(session.turns)
        for s in turn.sentences
    ]  # fmt: skip
    return pd.DataFrame(rows, columns=SENTENCE_COLUMNS)
