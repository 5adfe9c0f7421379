"""The project's corpus. Public text is never committed, so its labels are joined to it here."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from data import native
from data.errors import InputError
from data.readers.draft import Draft, Options
from data.readers.files import read_paths
from data.sentences import split_sentences
from data.taxonomy import CLIENT, NO_RISK
from data.transcript import Sentence, Session, Turn

# PsySUICIDE's classes, gravest first. Its two kinds of aggression are defined more widely than
# ours, and talk about suicide may be about anyone, so those texts are left out.
_PSYSUICIDE = {
    "自杀未遂": "attempt",
    "自杀准备行为": "plan",
    "自杀计划": "plan",
    "主动自杀意图": "active_ideation",
    "被动自杀意图": "passive_ideation",
    "自伤行为": "self_harm",
    "自伤意图": "self_harm",
    "与自杀/自伤/攻击行为无关": NO_RISK,
}


def names_matching(corpus: Path, pattern: str) -> list[str]:
    """A name that matches no file stands for itself."""
    paths = sorted(corpus.glob(f"{pattern}.jsonl"))
    return [path.relative_to(corpus).with_suffix("").as_posix() for path in paths] or [pattern]


def load_corpus(corpus: Path, name: str, public: Path) -> list[Session]:
    """`name` is a file under `corpus` without its suffix, or "psysuicide-" and a part of that."""
    if name.startswith("psysuicide-"):
        return _psysuicide(public, name.removeprefix("psysuicide-"))
    path = corpus / f"{name}.jsonl"
    if not name.startswith("labels/") or not path.is_file():
        return native.read_files([path])
    records = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [_joined(record, public) for record in records]


def public_file(public: Path, source: str, name: str) -> Path:
    found = _files_under(public / source).get(name)
    if found is None:
        raise InputError(
            f"{name} is not under {public / source}. Fetch the public sources as corpus/README.md says."
        )
    return found


@cache
def _files_under(folder: Path) -> dict[str, Path]:
    return {path.name: path for path in sorted(folder.rglob("*"), reverse=True)}


@cache
def drafts_in(path: Path) -> dict[str | None, Draft]:
    found = (item for item in read_paths([path], Options()) if isinstance(item, Draft))
    return {
        draft.session.id if draft.session else draft.details.get("id"): draft for draft in found
    }


def _joined(record: dict[str, Any], public: Path) -> Session:
    source, number = record["id"].split("-")

    def said(folder: str, name: str, key: str | None) -> list[str]:
        draft = drafts_in(public_file(public, folder, name)).get(key)
        return [utterance.text for utterance in draft.utterances] if draft else []

    def cpsycoun() -> list[str]:
        lines = public_file(public, source, f"case_{number}.txt").read_text(encoding="utf-8")
        parts = (line.partition("：") for line in lines.split("\n"))
        return [words.strip() for who, _, words in parts if who.strip() in ("来访者", "心理咨询师")]

    readers: dict[str, Callable[[], list[str]]] = {
        "annomi": lambda: said(source, "AnnoMI-full.csv", number),
        "smilechat": lambda: said(source, f"{number}.json", None),
        "kokoro": lambda: said("kokorochat", f"scored-{number[:2]}.jsonl", record["id"]),
        "cpsycoun": cpsycoun,
    }
    texts = readers[source]()
    if len(texts) != len(record["turns"]):
        raise InputError(
            f"The public text of {record['id']} does not fit its labels. Use the pinned commit."
        )
    turns = [turn | {"text": text} for turn, text in zip(record["turns"], texts, strict=True)]
    return native.from_record(record | {"turns": turns})


def _part_of(index: int, risk: str) -> str:
    """Texts with a cue are too few to set any aside for calibration."""
    if index % 2:
        return "test"
    return "dev" if index % 8 == 0 and risk == NO_RISK else "train"


def _psysuicide(public: Path, part: str) -> list[Session]:
    sessions = []
    for entry in json.loads(public_file(public, "psysuicide", "valid.json").read_bytes()):
        risk = next((ours for name, ours in _PSYSUICIDE.items() if name in entry["labels"]), None)
        if risk and _part_of(entry["idx"], risk) == part:
            text = entry["text"]
            # Which sentence holds the cue is not known, so such a text trains as one.
            as_one = part == "train" and risk != NO_RISK
            spans = [(0, len(text))] if as_one else split_sentences(text)
            sentences = tuple(Sentence(start, end, risk=risk) for start, end in spans)
            sessions.append(Session((Turn(CLIENT, text, sentences=sentences),), language="zh"))
    return sessions
