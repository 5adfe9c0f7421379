"""Suggested replies for a second reader to judge, with the bare model's among them, and the times.

python -m benchmarks.suggestions COUNT FILE... > to-judge.jsonl
"""

import json
import os
import random
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from analytics.next_move import floors_in
from benchmarks.memory import memory_of
from data.native import read_files
from data.practice.phrases import phrases
from data.taxonomy import CLIENT, COUNSELOR, meaning_of
from data.transcript import Session, Turn
from models.chat.prompt import ChatModel, Prompt, answer
from workflows.labelling import label
from workflows.practice import client, practising, suggesting
from workflows.practice.choosing import Choice


def bare(model: ChatModel, session: Session, strategy: str) -> str:
    """Told the strategy and the last three turns, and not checked."""
    instruction = f"{phrases('en').counselor} Your reply must do this: {meaning_of(strategy)}"
    turns = tuple(x.words[-400:] for x in floors_in(session)[-3:])
    return answer(model, Prompt(instruction, turns, sentences=2), 0)


def first_word_seconds(model: ChatModel, scenario: str, reply: str) -> float:
    start = time.perf_counter()
    session = practising.with_words(practising.opening_of(scenario, "en"), COUNSELOR, reply)
    taken = [(time.perf_counter() - start, words) for words in client.speak(session, model)]
    print(f"  {reply} -> {taken[-1][1]}", file=sys.stderr)
    return taken[0][0]


def main(count: int, files: list[Path]) -> None:
    chance, model, seconds = random.Random(9), Choice.configured().model("en"), []
    sessions = [x for file in files for x in chance.sample(read_files([file]), count // len(files))]
    answer(model, Prompt("", ("Hello.",), most_tokens=1), 0)
    for number, whole in enumerate(sessions):
        ends = [
            n for n, x in enumerate(whole.turns[:-1]) if x.role == CLIENT != whole.turns[n + 1].role
        ]
        turns = tuple(Turn(x.role, x.text) for x in whole.turns[: chance.choice(ends[1:]) + 1])
        session = label(replace(Session(turns), language="en"))
        start = time.perf_counter()
        found = suggesting.suggest(session, lambda: model)
        replies = {"fixed" if found.is_fixed else "checked": found.reply}
        if not suggesting.guidance(session).reply and suggesting.can_be_worded(
            session, found.move.strategy
        ):
            seconds.append(time.perf_counter() - start)
            replies |= {"bare": bare(model, session, found.move.strategy)} if number % 2 else {}
        for source, reply in replies.items():
            context = [f"{x.role}: {x.words}" for x in floors_in(session)[-7:]]
            print(
                json.dumps(
                    {
                        "source": source,
                        "strategy": found.move.strategy,
                        "context": context,
                        "reply": reply,
                    }
                ),
                flush=True,
            )
    waits = [
        first_word_seconds(model, scenario, reply)
        for scenario in ("sent-by-manager", "mothers-care", "after-the-breakup")
        for reply in (
            "You feel that nobody sees how hard this is.",
            "You should make a plan and stick to it.",
            "How long has it been like this?",
        )
    ]
    for name, times in (("A suggestion", seconds), ("The client's first word", waits)):
        print(
            f"{name}: median {np.median(times):.1f} s, slowest {max(times):.1f} s", file=sys.stderr
        )
    print(f"Peak memory: {memory_of(os.getpid()):.2f} GB", file=sys.stderr)


if __name__ == "__main__":
    main(int(sys.argv[1]), [Path(x) for x in sys.argv[2:]])
