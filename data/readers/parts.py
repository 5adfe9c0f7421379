"""What a line of a transcript can carry: a number, a time, a speaker and words.

`layouts.py` combines these. What stands on a line of its own is in `asides.py`.
"""

import re

from data.language import HAN
from data.readers.times import CLOCK, DATE, DOTTED_TIME, TIME

NUMBER = r"(?:(?:[-*•>]|>>|#{1,6}|\d{1,4}[.)]?|[(\[]\d{1,4}[)\]])[ \t]{1,8}|\d{1,4}[、．])?"
BOLD = r"(?:\*\*|__|\*)?"
NAME = r"(?P<name>[^\s:：][^:：\t]{0,59}?)"
TEXT = r"\s*(?P<text>.*)"

WEEKDAY = r"(?i:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|(?:星期|[周週]).|.요일|[(（].[)）])"
NEAR_DAY = rf"(?:(?i:today|yesterday)|[今昨]天|{WEEKDAY})"
UNTIL = rf"(?: ?(?:[-–—~～]|-->|to) ?{CLOCK})?"
WHEN = rf"(?:{NEAR_DAY},? )?(?:(?P<date>{DATE})[,T]? {{0,2}}|\d\d?[-/]\d\d? )?(?:at )?(?P<time>{TIME}){UNTIL}"
DATED = rf"(?P<date>{DATE})[,،]? (?:(?:à|um|at|às) )?(?P<time>{TIME}|{DOTTED_TIME})"
DATED_AFTER = rf"(?P<time>{TIME}),? (?P<date>{DATE})"
OPEN, CLOSE = r"[\[(（【{<#]", r"[\])）】}>#]"
MARKED_WHEN = rf"{OPEN}{WHEN}{CLOSE}"
ANY_WHEN = rf"{OPEN}?{WHEN}{CLOSE}?"
BETWEEN = r"(?:,? ?[-–—|•·@] ?|[,:：]?[ \t]{1,8})"
SECONDS = r"[\[(]?(?P<time>\d{1,6}\.\d{1,6})s?(?:\t| ?[-–,]+>? ?)\d{1,6}\.\d{1,6}s?[\])]?"
WHEN_FIRST = rf"(?:{ANY_WHEN}[ \t]*[-–—|,]?[ \t]*)?"

# A name and its stamp fit in this, so no pattern has to look at the rest of an enormous line.
HEAD = 240
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_PLAIN_SPACE = str.maketrans("\u00a0\u202f\u3000\u2028\u2029\x0b\x0c", "   \n\n\n\n")
_NO_SPACE_BESIDE = re.compile(f"[{HAN}，。！？、；：“”（）…]")


def clean_line(line: str) -> str:
    return with_plain_spaces(_INVISIBLE.sub("", line)).strip()


def with_plain_spaces(line: str) -> str:
    return line.translate(_PLAIN_SPACE)


def letters_of(text: str) -> str:
    """For telling whether two texts say the same."""
    return re.sub(r"[\W_]+", "", text.casefold())


def join_pieces(pieces: list[str]) -> str:
    """Join what the clock or the margin cut. Chinese takes no space, nor does a lone full stop."""
    joined: list[str] = []
    for piece in filter(None, pieces):
        is_tight = piece in ".,?!;:" or _NO_SPACE_BESIDE.match(piece)
        if joined and not (is_tight or _NO_SPACE_BESIDE.match(joined[-1][-1])):
            joined.append(" ")
        joined.append(piece)
    return "".join(joined)
