"""Where sentences end in speech without punctuation: a logistic model of the words around a gap."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

from data.language import HAN

WEIGHTS = Path(__file__).with_suffix(".bin")
# One signed byte for each bucket of features, in these steps of log-odds.
BUCKETS, STEP = 1 << 18, 1 / 24

_TOKEN = re.compile(rf"[{HAN}]|[^\s{HAN}]+")
_REACH = 3
# Runs of tokens, by their distance from the gap. The gap is before token 0.
_RUNS = [(a, b) for a in range(-_REACH, _REACH) for b in range(a + 1, min(a + 3, _REACH) + 1)]
# It cuts a little too often, since two pieces with one label still count as one act.
_LEAST_ODDS = -1.1
_FEWEST_TOKENS = 6


def gaps(text: str) -> Iterator[tuple[int, list[int]]]:
    """Each token's offset but the first's, and the buckets of the gap before it."""
    found = list(_TOKEN.finditer(text))
    words = [*"^" * _REACH, *(x[0].lower().replace("’", "'") for x in found), *"$" * _REACH]
    for number, token in enumerate(found[1:], 1 + _REACH):
        is_spaced, is_capital = text[token.start() - 1].isspace(), token[0][0].isupper()
        shape = f"{is_spaced}{token[0].isascii()}{is_capital and token[0][0] != 'I'}"
        features = [
            shape,
            f"{shape}{words[number]}",
            *(f"{a}{' '.join(words[number + a : number + b])}" for a, b in _RUNS),
        ]
        yield token.start(), [crc32(x.encode(errors="replace")) % BUCKETS for x in features]


def sentence_starts(text: str) -> list[int]:
    """Of every sentence but the first."""
    weights = _weights()
    scored = [(at, STEP * sum(weights[x] for x in buckets)) for at, buckets in gaps(text)]
    if len(scored) + 1 < _FEWEST_TOKENS:
        return []
    return [
        at
        for number, (at, odds) in enumerate(scored)
        if odds >= _LEAST_ODDS
        and (odds > 1 or odds >= max(x for _, x in scored[max(number - 1, 0) : number + 2]))
    ]


@cache
def _weights() -> Any:
    return memoryview(WEIGHTS.read_bytes()).cast("b")
