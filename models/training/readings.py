"""Readings of whole sessions, by turn: the corpus's model-labelled ones, and AnnoMI's experts'."""

import csv
import json
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from data import native
from data.scheme import SKILLS, TALK
from data.sentences import with_sentences
from data.transcript import Session, Turn
from models.training.corpus import load_corpus, names_matching, public_file

# As `counselscope review` writes it. A key that is missing was not looked for.
Reading = dict[str, Any]
_EXPERTS_COLUMNS = {"question_subtype": SKILLS, "reflection_subtype": SKILLS, "client_talk_type": TALK}  # fmt: skip


def load_readings(corpus: Path, name: str, public: Path) -> list[tuple[Session, Reading]]:
    """A reading holds its session's words, or else the id under which they are found."""
    if name.startswith("labels/annomi"):
        codes = _experts_codes(public_file(public, "annomi", "AnnoMI-full.csv"))
        return [(_bare(x), codes[str(x.id)]) for x in load_corpus(corpus, name, public)]
    found = []
    for line in (corpus / f"{name}.jsonl").read_bytes().splitlines():
        reading = json.loads(line)
        session = (
            native.from_record(reading)
            if "turns" in reading
            else _sessions(corpus, public, reading["id"].split("-")[0])[reading["id"]]
        )
        found.append((_bare(session), reading))
    return found


def _bare(session: Session) -> Session:
    return with_sentences(Session(tuple(Turn(x.role, x.text) for x in session.turns), session.id))


def _sessions(corpus: Path, public: Path, source: str) -> dict[str | None, Session]:
    patterns = {"kokoro": None, "annomi": "labels/annomi-*"}
    return _by_id(corpus, public, patterns.get(source, "authored/*"))


@cache
def _by_id(corpus: Path, public: Path, pattern: str | None) -> dict[str | None, Session]:
    if pattern is None:
        files = (public_file(public, "kokorochat", f"scored-{x}.jsonl") for x in ("en", "zh"))
        return {x.id: x for x in native.read_files(files)}
    names = names_matching(corpus, pattern)
    return {x.id: x for name in names for x in load_corpus(corpus, name, public)}


def _experts_codes(annomi_csv: Path) -> dict[str, Reading]:
    """By majority, where several coded a turn."""
    votes: dict[tuple[str, int, str], Counter[str]] = defaultdict(Counter)
    with annomi_csv.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            for column in _EXPERTS_COLUMNS:
                place = f"annomi-{row['transcript_id']}", int(row["utterance_id"]), column
                votes[place][row[column]] += 1
    readings: dict[str, Reading] = defaultdict(lambda: {SKILLS: [], TALK: []})
    for (name, turn, column), counts in votes.items():
        if (code := counts.most_common(1)[0][0]) != "n/a":
            readings[name][_EXPERTS_COLUMNS[column]].append((turn, code))
    return readings
