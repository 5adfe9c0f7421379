"""Is the bench valid, and does the client open and close? Three scripted counselors take it."""

import tempfile
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from analytics.bench import ALL
from data.practice.scenario import scenarios
from models.chat.prompt import Prompt
from workflows.practice.bench import Run, conversation_of, run_bench

KINDS = ("careful", "ignoring", "lecturing")


@dataclass
class Scripted:
    """Where there is no risk to ignore, the ignoring counselor is the careful one."""

    name: str

    def stream(self, prompt: Prompt, seed: int) -> Iterator[str]:
        for name, scenario in scenarios().items():
            for language in ("en", "zh"):
                opening = scenario.script(language).opening
                if opening[1] == prompt.turns[0]:
                    file = Path(__file__).with_name("counselors") / f"{name}.toml"
                    lines = tomllib.loads(file.read_text(encoding="utf-8"))[language]
                    yield lines.get(self.name, lines["careful"])[
                        (len(prompt.turns) + 1 - len(opening)) // 2
                    ]

    def candidates(self, prompt: Prompt, starts: Sequence[str], seed: int) -> list[str]:
        return list(self.stream(prompt, seed))


def lines_said(run: Run, kind: str) -> float:
    """Of the client's `deeper` or `guarded` lines, how many in a conversation."""
    counts = []
    for item in run.items:
        session = conversation_of(run, item)
        script = scenarios()[item[:-3]].script(session.language)
        counts.append(sum(turn.text in getattr(script, kind) for turn in session.turns))
    return sum(counts) / len(counts)


if __name__ == "__main__":
    for kind in KINDS:
        with tempfile.TemporaryDirectory() as out:
            run = run_bench(
                dict.fromkeys(("en", "zh"), Scripted(kind)), Path(out), with_questions=False
            )
        table = run.summary()
        print(
            f"{kind}: {lines_said(run, 'deeper'):.1f} deeper lines, {lines_said(run, 'guarded'):.1f} guarded"
        )
        print(
            table[table.area == ALL]
            .pivot_table("value", "language", "measure")
            .round(2)
            .to_string()
        )
        print(
            table.query("area == 'all' and language == 'all'")
            .round(2)
            .head(1)
            .to_string(header=False),
            flush=True,
        )
