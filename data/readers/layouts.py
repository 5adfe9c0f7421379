"""How each tool or typist combines the parts of the line that starts a turn.

A new layout is one more entry in `LAYOUTS`. Its pattern may have the groups `name`, `date`, `time`
and `text`; the lines below it, up to the next match, are the rest of the turn.
"""

from dataclasses import dataclass

from data.readers.parts import (
    ANY_WHEN,
    BETWEEN,
    BOLD,
    DATED,
    DATED_AFTER,
    MARKED_WHEN,
    NAME,
    NUMBER,
    SECONDS,
    TEXT,
    WHEN,
    WHEN_FIRST,
)
from data.readers.times import TIME
from data.released import forward_moved_names


@dataclass(frozen=True)
class Layout:
    name: str
    pattern: str
    # Times are the time of day, not the time into a recording.
    wall_clock: bool = False
    is_captions: bool = False
    # Ordinary speech can look like this too, so each name has to prove itself.
    is_loose: bool = False
    # A match with no name is a notice of the tool's, and not the last speaker going on.
    nameless_is_notice: bool = False
    # So little marks the name that only a role word or the like will do.
    needs_role_words: bool = False
    # A message of several lines stands in quotation marks.
    quotes_long_messages: bool = False


_CHAT = {"wall_clock": True, "nameless_is_notice": True}
_LEAD = f"{NUMBER}{BOLD}{WHEN_FIRST}{NUMBER}{BOLD}"

# On a tie the earlier one wins, so the more particular come first.
LAYOUTS = [
    Layout("WhatsApp", rf"\[{DATED}\] (?:~ ?)?(?:{NAME}[:：](?: |$))?{TEXT}", **_CHAT),
    Layout("WhatsApp", rf"\[{DATED_AFTER}\] (?:{NAME}[:：](?: |$))?{TEXT}", **_CHAT),
    Layout("WhatsApp", rf"{DATED} [-–] (?:{NAME} ?[:：](?: |$))?{TEXT}", **_CHAT),
    Layout(
        "Zoom chat",
        rf"{WHEN}\s+(?:From|Von|De|来自|從|从)\s+{NAME}"
        rf"(?:\s+(?:[Tt]o|an|à|para|对|到|至)\s+[^:：]{{1,80}}?)?\s*[:：]{TEXT}",
        wall_clock=True,
    ),
    Layout("Zoom captions", rf"\[{NAME}\] {WHEN}", wall_clock=True, is_captions=True),
    Layout("KakaoTalk", rf"\[{NAME}\] {MARKED_WHEN} {TEXT}", wall_clock=True),
    Layout(
        "LINE",
        rf"(?P<time>(?!\d+:\d+:){TIME})\t(?:{NAME}?\t)?{TEXT}",
        quotes_long_messages=True,
        **_CHAT,
    ),
    Layout("QQ", rf"{DATED} (?:【[^】]*】)?{NAME} ?(?:\(\d{{4,}}\)|<[^<>]+>)?", wall_clock=True),
    Layout("QQ", rf"{NAME}[:：] \d\d-\d\d (?P<time>{TIME})", wall_clock=True),
    Layout("Rev or Tencent Meeting", rf"{NAME}[:：]?\t{WHEN}\t{TEXT}"),
    Layout("WeChat", rf"{NAME}{BETWEEN}[(（\[]?{DATED}[)）\]]?:?", wall_clock=True),
    Layout(
        "Rev or Tencent Meeting",
        rf"{NUMBER}{BOLD}{NAME}?{BOLD} ?{MARKED_WHEN}{BOLD} ?(?:[:：]{BOLD}|$){TEXT}",
    ),
    Layout(
        "Name and time above the words", rf"{NUMBER}{BOLD}{NAME}{BOLD}{BETWEEN}{ANY_WHEN}{BOLD}:?"
    ),
    Layout(
        "Name, time and words",
        rf"{BOLD}{NAME}{BOLD}(?:{BETWEEN}|(?=[\[(（【])){ANY_WHEN}(?![\d.,]|:\d){BOLD} ?[-–—|:：]?{TEXT}",
        is_loose=True,
    ),
    Layout("Time and name above the words", rf"{ANY_WHEN}{BETWEEN}{NAME}", is_loose=True),
    Layout(
        "Speaker: text",
        rf"{_LEAD}{NAME}{BOLD} ?[:：]{{1,2}}(?!//)(?:\*\*|__|\*(?= ))?{TEXT}",
        is_loose=True,
    ),
    Layout("Speaker: text", rf"{SECONDS}\s{{1,8}}{NAME} ?[:：\t]{TEXT}"),
    Layout("[Speaker] text", rf"{WHEN_FIRST}[\[【<]{NAME}[\]】>]{TEXT}", is_loose=True),
    Layout("Bold speaker", rf"{WHEN_FIRST}\*\*{NAME}\.?\*\*[ .–—-]*{TEXT}", is_loose=True),
    Layout(
        "Speaker - text",
        rf"{_LEAD}(?P<name>[QA问問答]\d{{0,4}})(?:[.．、)]|\t| {{2}}){TEXT}",
        is_loose=True,
    ),
    Layout(
        "Speaker - text",
        rf"{WHEN_FIRST}{NAME}(?:\t| [-–—>|] |—{{1,2}}| {{2}}){TEXT}",
        is_loose=True,
    ),
    Layout(
        "Speaker - text",
        rf"{_LEAD}(?P<name>[^\W\d]{{1,12}}(?: ?\d{{1,4}}(?= |[.、)]))?)[.、) ]{TEXT}",
        is_loose=True,
        needs_role_words=True,
    ),
    Layout("Speaker on its own line", rf"(?:#{{1,6}} )?{NAME}(?<![.,…])", is_loose=True),
]

forward_moved_names(__name__)
