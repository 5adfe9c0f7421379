"""From a score for each turn to a few passages that do not touch."""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit

from data.moments import LEARNED_KINDS, SIDE_OF, SIDES, Suggestion
from models.manifest import Reviewing
from models.outputs import Floats

_MOST, _SHORTEST, _LONGEST, _GAP = 8, 3, 8, 2
# A passage grows while its turns keep this share of its peak.
_SHOULDER = 0.6
_WORTH_KEEPING = 0.33


def suggestions(scores: Mapping[str, Floats], spec: Reviewing) -> tuple[Suggestion, ...]:
    """`scores` are log-odds, by side and by kind."""
    lines = [spec.calibration.get(side, [1, 0]) for side in SIDES]
    chances = expit([a * scores[side] + b for side, (a, b) in zip(SIDES, lines, strict=True)])
    is_free = np.ones(chances.shape[1], bool)
    found: list[Suggestion] = []
    while len(found) < _MOST and (chances * is_free).max() >= _WORTH_KEEPING:
        row, peak = map(int, np.unravel_index((chances * is_free).argmax(), chances.shape))
        first, last = _around(peak, expit(scores[SIDES[row]]) * is_free)
        is_free[max(first - _GAP, 0) : last + _GAP + 1] = False
        kind = max(
            (x for x in LEARNED_KINDS if SIDE_OF[x] == SIDES[row]),
            key=lambda x: float(expit(scores[x][first : last + 1]).mean()),
        )
        if first < last and kind not in spec.hidden_kinds:
            found.append(Suggestion(kind, first, last, round(float(chances[row, peak]), 3)))
    return tuple(found)


def _around(peak: int, chances: Floats) -> tuple[int, int]:
    padded, first, last = np.pad(chances, 1), peak, peak
    while (length := last - first + 1) < _LONGEST:
        before, after = padded[first], padded[last + 2]
        if max(before, after) <= (length >= _SHORTEST) * _SHOULDER * chances[peak]:
            break
        first, last = (first - 1, last) if before > after else (first, last + 1)
    return first, last
