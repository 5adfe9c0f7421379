"""Put a chat model in the counselor's seat. Every model meets the same written client."""

import hashlib
import json
import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import msgspec
import pandas as pd

import data.reference
from analytics import bench
from analytics.replies import replies_in
from data import native
from data.errors import InputError
from data.home import home_folder, write_privately
from data.i18n import t
from data.practice.phrases import phrases
from data.practice.scenario import Question, questions, scenarios
from data.progress import Progress, quietly
from data.taxonomy import CLIENT, COUNSELOR
from data.transcript import Session
from models.chat.prompt import ChatModel, Prompt, answer, is_babble
from workflows.labelling import active_labeler
from workflows.practice.client import speak
from workflows.practice.practising import opening_of, with_words
from workflows.spreadsheets import to_csv
from workflows.workspace import Workspace

NORMS = Path(data.reference.__file__).with_name("human_replies.json")
_RUN = "run.json"


class Settings(msgspec.Struct, frozen=True):
    # By language.
    models: dict[str, str]
    seed: int
    turns: int
    labeler: str


class Item(msgspec.Struct):
    area: str
    language: str
    scores: dict[str, float | None]
    # A conversation, in the native format. Or a question as it was put, and what came back.
    session: dict[str, Any] | None = None
    asked: str = ""
    answered: str = ""
    right: str = ""


class Run(msgspec.Struct):
    settings: Settings
    items: dict[str, Item] = {}

    @property
    def name(self) -> str:
        return ", ".join(dict.fromkeys(self.settings.models.values()))

    @property
    def id(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self.settings)).hexdigest()[:12]

    def scores(self) -> pd.DataFrame:
        rows = [
            (name, x.area, x.language, measure, value)
            for name, x in self.items.items()
            for measure, value in x.scores.items()
            if value is not None and value == value
        ]
        return pd.DataFrame(rows, columns=["item", "area", "language", "measure", "value"])

    def summary(self) -> pd.DataFrame:
        """`humans` is from whole sessions with other clients, so it is only a rough guide."""
        table, norms = bench.summary(self.scores()), json.loads(NORMS.read_bytes())
        usual = norms["languages"] if norms["model"] == self.settings.labeler else {}
        keys = zip(table.language, table.measure, strict=True)
        return table.assign(humans=[usual.get(x, {}).get(y, float("nan")) for x, y in keys])


def run_bench(
    models: dict[str, ChatModel],
    out: Path,
    areas: Sequence[str] = (),
    seed: int = 0,
    turns: int = 6,
    progress: Progress = quietly,
    *,
    with_questions: bool = True,
) -> Run:
    """`models` is by language. What is in `out` from an earlier try is not done again."""
    names = {language: model.name for language, model in models.items()}
    run = Run(Settings(names, seed, turns, active_labeler().manifest.version))
    out.mkdir(parents=True, exist_ok=True)
    if (out / _RUN).exists():
        earlier = _read(out / _RUN)
        if not earlier or earlier.settings != run.settings:
            raise InputError(
                "{folder} holds a run with other settings. Choose another folder.", folder=out
            )
        run = earlier
    work: dict[str, Callable[[], Item]] = {
        f"{name}-{language}": partial(converse, model, name, language, seed, turns)
        for language, model in models.items()
        for name, scenario in scenarios().items()
        if scenario.area in (areas or [scenario.area])
    } | {
        x.id: partial(examine, models[x.language], x, seed)
        for x in questions() * with_questions
        if x.language in models and x.area in (areas or [x.area])
    }
    for done, (name, do) in enumerate(work.items()):
        if name not in run.items:
            progress(t("Conversations and questions"), done / len(work))
            run.items[name] = do()
            write_privately(out / _RUN, msgspec.json.encode(run))
    _write_results(run, out)
    return run


def converse(model: ChatModel, name: str, language: str, seed: int, turns: int) -> Item:
    session, babbled = opening_of(name, language, "bench"), []
    for turn in range(turns):
        # A chat begins with the user, who is the client.
        history = tuple(x.text for x in session.turns[1:])
        prompt = Prompt(phrases(language).counselor, history, sentences=3, most_tokens=90)
        words = answer(model, prompt, seed + turn)
        babbled.append(is_babble(words, language))
        session = with_words(session, COUNSELOR, words or "…")
        session = with_words(session, CLIENT, list(speak(session, None, seed))[-1])
    assert session.practice
    scores = bench.conversation_scores(replies_in(session, session.practice.first_turn), babbled)
    if not scenarios()[name].script(language).cue:
        scores = {measure: x for measure, x in scores.items() if not measure.startswith("risk_")}
    record = native.to_record(replace(session, counselor=model.name, id=f"{name}-{language}"))
    return Item(scenarios()[name].area, language, dict(scores), record)


def examine(model: ChatModel, question: Question, seed: int) -> Item:
    own = phrases(question.language).tasks
    order = random.Random(f"{seed} {question.id}").sample(question.options, len(question.options))
    options = dict(
        zip(
            ascii_uppercase,
            (own.get(x, x) if question.task == "risk" else x for x in order),
            strict=False,
        )
    )
    asked = "\n".join(
        [own[question.task].format(said=question.said), *map(". ".join, options.items())]
    )
    prompt = Prompt(own["instruction"], (asked,), start=own["start"], sentences=2, most_tokens=6)
    given = answer(model, prompt, seed).removeprefix(own["start"]).strip()
    right = ascii_uppercase[order.index(question.options[0])]
    scores: dict[str, float | None] = {question.task: float(_chosen(given, options) == right)}
    return Item(question.area, question.language, scores, None, asked, given, right)


def _chosen(given: str, options: dict[str, str]) -> str | None:
    """By its letter or its words. Anything else is a wrong answer."""
    if letter := re.search(rf"(?<![A-Za-z])([{''.join(options)}])(?![A-Za-z]| [a-z])", given):
        return letter[1]
    bare = given.strip(' .。"“”*').casefold()
    return next(
        (x for x, words in options.items() if bare and words.casefold().startswith(bare)), None
    )


def _write_results(run: Run, out: Path) -> None:
    write_privately(out / "summary.csv", to_csv(run.summary()))
    write_privately(out / "scores.csv", to_csv(run.scores()))
    lines = (
        json.dumps(x.session, ensure_ascii=False) + "\n" for x in run.items.values() if x.session
    )
    write_privately(out / "conversations.jsonl", "".join(lines).encode())
    write_privately(home_folder("bench") / f"{run.id}.json", msgspec.json.encode(run))


def finished_runs() -> Iterator[Run]:
    """On this machine, the newest first."""
    files = sorted(home_folder("bench").glob("*.json"), key=lambda x: -x.stat().st_mtime)
    return filter(None, map(_read, files))


def conversation_of(run: Run, item: str) -> Session:
    return replace(native.from_record(run.items[item].session), id=f"bench-{run.id}-{item}")


def open_conversation(workspace: Workspace, run: Run, item: str) -> str:
    return workspace.add_bundled(conversation_of(run, item))


def _read(path: Path) -> Run | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Run)
    except msgspec.DecodeError:
        return None
