"""De-identification's recall on corpus/test/identifiers.txt, whose answers stand as {kind|text}."""

import re
from collections import defaultdict

import numpy as np

from benchmarks.dashboard import ROOT
from data.language import count_han
from data.taxonomy import CLIENT
from data.transcript import Session, Turn
from workflows.deidentifying import identifiers_in, replaced_turns

_ANSWER = re.compile(r"\{(\w+)\|([^}]*)\}")


def is_gone(identifier: str, result: str, rest: str) -> bool:
    """No word of it is left, nor any two neighbouring Chinese characters."""
    parts = re.findall(r"[A-Za-z0-9]{2,}", identifier) + re.findall(
        r"(?=([\u4e00-\u9fff]{2}))", identifier
    )
    return all(result.count(part) <= rest.count(part) for part in parts or [identifier])


def main() -> None:
    outcomes = defaultdict(list)
    for line in (ROOT / "corpus/test/identifiers.txt").read_text(encoding="utf-8").splitlines():
        text, language = _ANSWER.sub(r"\2", line), "zh" if count_han(line) else "en"
        session = Session((Turn(CLIENT, text),))
        [turn] = replaced_turns(session, identifiers_in(session))
        for kind, identifier in _ANSWER.findall(line):
            outcomes[language, f"{kind} removed"].append(
                is_gone(
                    identifier, re.sub(r"\[[A-Z]+ \d+\]", " ", turn.text), _ANSWER.sub(" ", line)
                )
            )
        if text == line:
            outcomes[language, "lines without any that were changed"].append(turn.text != text)
    for (language, what), found in sorted(outcomes.items()):
        print(f"{language}, {what}: {sum(found)} of {len(found)} ({np.mean(found):.0%})")


if __name__ == "__main__":
    main()
