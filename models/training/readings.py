"""Readings of whole sessions, by turn: the corpus's model-labelled ones, and AnnoMI's experts'."""

import csv
import json
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from data import native
from data.moments import LEARNED_KINDS, SIDE_OF
from data.scheme import CHILDREN, LAYERS, SKILLS, STEPS, TALK
from data.sentences import with_sentences
from data.transcript import Session, Turn
from models.outputs import Floats
from models.reviewing.outputs import TURN_OUTPUTS
from models.training.corpus import load_corpus, names_matching, public_file

# As `counselscope review` writes it. A key that is missing was not looked for.
Reading = dict[str, Any]
_EXPERTS_COLUMNS = {"question_subtype": SKILLS, "reflection_subtype": SKILLS, "client_talk_type": TALK}  # fmt: skip


def load_readings(corpus: Path, name: str, public: Path) -> list[tuple[Session, Reading]]:
    """With the sessions as a user would bring them: nothing but roles and words."""
    return [(_bare(x), reading) for x, reading in labelled_readings(corpus, name, public)]


def labelled_readings(corpus: Path, name: str, public: Path) -> list[tuple[Session, Reading]]:
    """A reading holds its session's words, or else the id under which they are found."""
    if name.startswith("labels/annomi"):
        codes = _experts_codes(public_file(public, "annomi", "AnnoMI-full.csv"))
        return [(x, codes[str(x.id)]) for x in load_corpus(corpus, name, public)]
    if not name.startswith(("review/", "sessions/")):
        return [(x, _by_turn(x)) for x in load_corpus(corpus, name, public)]
    found = []
    for line in (corpus / f"{name}.jsonl").read_bytes().splitlines():
        reading = json.loads(line)
        session = (
            native.from_record(reading)
            if "turns" in reading
            else _sessions(corpus, public, reading["id"].split("-")[0])[reading["id"]]
        )
        found.append((session, _by_turn(session) | reading))
    return found


def moment_shares(turns: int, reading: Reading) -> Floats:
    """[turn, side or kind]: the share of its readers who raise such a moment there."""
    readers = [reading[key] for key in ("moments", "second_moments") if key in reading]
    raised = np.zeros((len(readers), turns, len(TURN_OUTPUTS)), np.float32)
    for own, moments in zip(raised, readers, strict=True):
        for x in (x for x in moments if x["kind"] in LEARNED_KINDS):
            for name in (x["kind"], SIDE_OF[x["kind"]]):
                own[x["first_turn"] : x["last_turn"] + 1, TURN_OUTPUTS.index(name)] = 1
    return raised.mean(axis=0)


def _by_turn(session: Session) -> Reading:
    """Of a session whose sentences were themselves read for steps. Otherwise nothing."""
    said = [(number, s) for number, turn in enumerate(session.turns) for s in turn.sentences]
    if all(s.value(STEPS) is None for _, s in said):
        return {}
    kinds: dict[int, list[str]] = defaultdict(list)
    for turn, s in (x for x in said if x[1].flag):
        kinds[turn] += [str(s.risk), *[LAYERS[CHILDREN].key] * bool(s.value(CHILDREN))]
    return {
        "cues": [{"turn": turn, "kinds": found} for turn, found in kinds.items()],
        "steps": [{"turn": turn, "step": x} for turn, s in said for x in s.value(STEPS) or ()],
    }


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
