"""Who holds the floor. A listener's "mm-hm" does not take it, since only some transcribers type it."""

import re
from collections.abc import Sequence
from itertools import groupby

from data.scheme import CLIENT, Role

Line = tuple[Role, str]

_SOUNDS = (
    r"m+[ -]?h+m+|m+[ -]?hum|mm+|hm+|u[hm][ -]?hu[hm]|um+[ -]?hm+|ah+a?|oh+|uh|嗯+哼?|[哦噢喔唔啊]+"
)
_WORDS = r"yeah|yep|yes|right|all ?right|ok(?:ay)?|sure|i see|wow|[对對是好][的啊]?|明白了?|[这這][样樣]啊"
_ONLY_SOUNDS, _ONLY_SIGNALS = (
    re.compile(rf"\W*+(?:(?:{x})(?![a-z])\W*+){{1,4}}", re.I)
    for x in (_SOUNDS, f"{_SOUNDS}|{_WORDS}")
)
_LONGEST_SIGNAL = 40
_ENDS_IN_A_QUESTION = re.compile(r"[?？][\W_]{0,9}$")
_ENDS_IN_A_STOP = re.compile(r"[.!。！][\W_]{0,9}$")
_WORDED_AS_A_QUESTION = re.compile(
    r"\b(?:do|does|did|are|is|was|were|have|has|can|could|would|will) (?:you|he|she|it|they|that|there|any\w+)\b"
    r"|[吗嗎呢]|(\w)[不没沒]\1",
    re.I,
)
_BREAKS_OFF = re.compile(r"[-–—,，、]\s{0,9}$")


def backchannels(lines: Sequence[Line]) -> list[bool]:
    """For each sentence, whether it is a go-on signal in the middle of the other's floor."""
    runs = [
        (role, [words for _, words in run]) for role, run in groupby(lines, lambda line: line[0])
    ]
    found: list[bool] = []
    for number, (role, said) in enumerate(runs):
        is_inside = 0 < number < len(runs) - 1 and not found[-1]
        found += [is_inside and _listens(role, " ".join(said), runs[number - 1][1][-1])] * len(said)
    return found


def is_listening_sound(words: str) -> bool:
    return len(words) <= _LONGEST_SIGNAL and bool(_ONLY_SOUNDS.fullmatch(words))


def floors_of(lines: Sequence[Line], is_backchannel: Sequence[bool]) -> list[int]:
    """Numbered from 0. A backchannel is on the floor that it interrupts."""
    floors, floor, holder = [], -1, None
    for (role, _), listens in zip(lines, is_backchannel, strict=True):
        if not listens and role != holder:
            floor, holder = floor + 1, role
        floors.append(floor)
    return floors


def _listens(role: Role, words: str, heard: str) -> bool:
    """A client's "mm-hm" to a question answers it, and their "yeah" to a statement agrees."""
    if len(words) > _LONGEST_SIGNAL or not _ONLY_SIGNALS.fullmatch(words):
        return False
    is_sound = bool(_ONLY_SOUNDS.fullmatch(words))
    if role == CLIENT:
        return not _asks(heard) and (is_sound or bool(_BREAKS_OFF.search(heard)))
    return is_sound or not _ENDS_IN_A_QUESTION.search(heard)


def _asks(words: str) -> bool:
    if _ENDS_IN_A_QUESTION.search(words):
        return True
    return not _ENDS_IN_A_STOP.search(words) and bool(_WORDED_AS_A_QUESTION.search(words))
