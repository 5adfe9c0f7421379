"""The parts of a typed document: its margin, its sessions, and the notes below each."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from itertools import pairwise
from statistics import median

from data.readers.headers import Header
from data.readers.parts import HEAD
from data.readers.times import DATE

_LINE_NUMBER = re.compile(r"L?(\d{1,5})(?:[.):|]?(?:\s+|$)|[、．])")
_NUMERAL = r"\d{1,3}|one|two|three|four|five|six|seven|eight|nine|ten|[ivx]{1,4}"
_ORDINAL = r"first|second|third|fourth|fifth|sixth|\d{1,2}(?:st|nd|rd|th)"
_MEETING = "session|case|interview|meeting|visit|transcript|verbatim"
_SESSION_HEADING = re.compile(
    rf"[\W_]*(?:[^:：.?!。？！]{{0,30}}[-–—,，|] ?|\w+ )?(?:(?:{_MEETING}) ?(?:no\.?|number|#|:)? ?({_NUMERAL})\b"
    rf"|(?:案例|[个個]案|[会會][谈談]) ?([一二三四五六七八九十\d]{{1,3}})|({_ORDINAL}) (?:{_MEETING})|第 ?(.{{1,3}}?) ?[次节節](?:心理)?(?:[咨諮][询詢商]|[会會面访訪][谈談]|治[疗療])?(?:逐字稿|[记記][录錄])?)"
    rf"(?: ?[-–—:：,，(（|·/].{{0,60}}| (?:of \d+|{DATE}|transcript).{{0,30}})?[\W_]*(?<![.?!。？！])",
    re.I,
)
_DATE_HEADING = re.compile(
    rf"[\W_]*(?:(?:session )?date|.{{0,2}}日期)[:：] ?({DATE}).{{0,30}}", re.I
)
_CLOSING = re.compile(
    r"[\W_]*(?:(?:the )?end(?: of (?:the )?(?:recording|session|transcript|tape|interview|audio|verbatim|excerpt))?"
    r"|(?:recording|session|tape|transcript|audio) (?:ends|ended|stops|stopped)(?: here)?"
    r"|(?:本次)?(?:[录錄]音|[咨諮][询詢商]|[会會访訪][谈談]|逐字稿)?(?:到此)?[结結]束|完"
    r")(?:[ ,:at-]{1,5}[\d:]+)?[\W_]*"
    r"|[\W_]*(?:\w{1,3}[.)] )?(?:[\w'’]+[ -]){0,2}(?:notes?|reflections?|comments?|commentary|summary|evaluation|analysis"
    r"|critique|assessment|feedback|observations|impressions|appendix|references|questions for supervision)"
    r"(?: (?:on|for|from|of) [\w ]{1,30})?[*_\])]*(?:[:：].*)?"
    r"|[\W_]*(?:\w[、.）] ?)?\w{0,6}(?:反思|[总總小][结結]|[评評][估价價语語]|[备備附][注註]|督[导導](?:[问問][题題]|意[见見])|心得|[后後][记記])"
    r"\w{0,4}[】）\]]?(?:[:：].*)?",
    re.I,
)
_RULE = re.compile(r"(?:[-—=_*`] ?){3,}|--")
# More turns than this below a closing line show that the session went on.
_MOST_NAMES_IN_NOTES = 2


def without_line_numbers(lines: list[str]) -> list[str]:
    """Only numbers that count up through most of the text are taken for a margin's."""
    found = [(n, x) for n, line in enumerate(lines) if (x := _LINE_NUMBER.match(line))]
    links = [
        (a, b, step)
        for a, b in pairwise(found)
        if (step := int(b[1][1]) - int(a[1][1])) in (1, 2, 3, 5, 10)
    ]
    if len(links) < 2 or len(links) * median(x[2] for x in links) < 0.5 * sum(map(bool, lines)):
        return lines
    ends = {n: number.end() for link in links for n, number in link[:2]}
    return [line[ends.get(n, 0) :] for n, line in enumerate(lines)]


def is_session_heading(line: str) -> bool:
    return len(line) <= HEAD / 2 and bool(_SESSION_HEADING.fullmatch(line.strip()))


def session_starts(lines: list[str], headers: Mapping[int, Header]) -> dict[int, str | None]:
    """By the index of its first line, each session's heading. A running head starts none."""
    turns = [index for index, header in headers.items() if header.name]
    starts: dict[int, str | None] = {0: None}
    last, seen = 0, dict[re.Pattern[str], str]()
    for index, line in enumerate(lines):
        if index in headers or len(line) > HEAD / 2:
            continue
        for kind in (_SESSION_HEADING, _DATE_HEADING):
            if not (found := kind.fullmatch(line)):
                continue
            name, place = next(filter(None, found.groups())).lower(), bisect_left(turns, index)
            is_between = place - bisect_left(turns, last) >= 3 and len(turns) - place >= 2
            # The first session often has no heading, but a lone one can be a page's running head.
            if is_between and seen.get(kind, "1" if kind is _SESSION_HEADING else name) != name:
                last = index
            seen[kind] = name
            starts[last] = starts.get(last) or (line if kind is _SESSION_HEADING else None)
    return starts


def notes_start(lines: list[str], headers: Mapping[int, Header], span: range) -> int:
    """Where a session's speech is over, and a transcriber's or a trainee's own words begin."""
    turns = [index for index in headers if index in span]
    if len(turns) < 3:
        return span.stop
    earliest = turns[max(len(turns) - _MOST_NAMES_IN_NOTES - 1, 2)]
    has_rules = any(_RULE.fullmatch(line) for line in lines[turns[0] : turns[-1]])
    for index in range(earliest + 1, span.stop):
        line = lines[index][:HEAD]
        is_words = index - 1 in headers and not headers[index - 1].text
        if index in headers or is_words:
            continue
        is_last = index > turns[-1]
        if is_last and not has_rules and (_RULE.fullmatch(line) or line.startswith("# ")):
            return index
        # A note with words after its colon, between two turns, is only that one line.
        if (
            _CLOSING.fullmatch(line)
            and not line[0].islower()
            and (is_last or not re.search(r"[:：] ?\D", line))
        ):
            return index
    return span.stop
