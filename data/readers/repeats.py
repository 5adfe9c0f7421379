"""Rolling captions show the same words again and again. They were said once."""

import re
from itertools import pairwise

from rapidfuzz.distance import Indel

from data.readers.draft import REPEATED, Draft, SetAside, Utterance
from data.readers.parts import letters_of

# Of neighbouring captions, the share that must overlap before any is taken for a repeat.
_ROLLING_SHARE = 0.2
_LEAST_LETTERS, _LONGEST = 4, 600
# A live caption may change its last words as it grows.
_ALIKE = 0.8


def carried_lines(cues: list[list[str]]) -> list[int]:
    """For each cue, how many of its first lines the one before it ended with."""
    counts = [0] + [
        next((n for n in range(min(len(a), len(b), 4), 0, -1) if a[-n:] == b[:n]), 0)
        for a, b in pairwise(cues)
    ]
    scrolls = sum(0 < count < len(lines) for count, lines in zip(counts, cues, strict=False))
    return counts if scrolls >= max(2, _ROLLING_SHARE * len(cues)) else [0] * len(cues)


def take_out_growth(draft: Draft) -> None:
    """Of a caption that grows, the last form counts. Of one that slides, each new part."""
    said = draft.utterances
    pairs = [
        (earlier, later)
        for n, later in enumerate(said)
        for earlier in [x for x in said[max(n - 2, 0) : n] if x.speaker == later.speaker][-1:]
    ]
    sample = [(a, b) for a, b in pairs[:200] if a.text != b.text]
    overlaps = sum(_grew(a, b, _LEAST_LETTERS) or bool(_slid(a, b)) for a, b in sample)
    if overlaps < max(4, _ROLLING_SHARE * min(len(said), 200)):
        return
    neighbours = {(id(a), id(b)) for a, b in pairwise(said)}
    found = [
        (a, b, _grew(a, b, 1 if (id(a), id(b)) in neighbours else 3 * _LEAST_LETTERS), _slid(a, b))
        for a, b in pairs
    ]
    # By identity, the caption that stands for one that grew: the first, since it has the start.
    first_of: dict[int, Utterance] = {}
    for earlier, later, grew, slid in found:
        if grew:
            first = first_of[id(later)] = first_of.get(id(earlier), earlier)
            draft.set_aside.append(SetAside(earlier.line, first.text, REPEATED))
            first.text, first.end_time, later.text = later.text, later.end_time, ""
        elif slid:
            draft.set_aside.append(SetAside(later.line, later.text[:slid], REPEATED))
            later.text = later.text[slid:].strip()


def _grew(earlier: Utterance, later: Utterance, least: int) -> bool:
    old, new = letters_of(earlier.text), letters_of(later.text)
    if len(old) < least or len(new) < 0.9 * len(old):
        return False
    start = old[:_LONGEST]
    return Indel.normalized_similarity(start, new[: len(start)]) >= _ALIKE


def _slid(earlier: Utterance, later: Utterance) -> int:
    """How many characters of the later one the earlier one ended with."""
    ending = letters_of(earlier.text[-_LONGEST:])
    words = list(re.finditer(r"[\u3400-\u9fff]\W*|[^\s\u3400-\u9fff]+", later.text[:_LONGEST]))
    start, longest = "", 0
    for count, word in enumerate(words, 1):
        start += letters_of(word[0])
        if count > 1 and len(start) >= _LEAST_LETTERS and ending.endswith(start):
            longest = word.end()
    return longest
