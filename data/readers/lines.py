"""Read running text: find the layout that explains most lines, then assemble its turns."""

import datetime as dt
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import get_args

from data.errors import InputError
from data.i18n import t
from data.language import HAN
from data.readers import times
from data.readers.draft import (
    BEFORE_SPEECH,
    MAX_SESSION_CHARACTERS,
    MAX_TURNS,
    NO_WORDS,
    NOT_SPEECH,
    AmbiguousDate,
    DateOrder,
    Draft,
    Options,
    SetAside,
    Utterance,
)
from data.readers.layouts import DATED_STAMP, EDITED_MARK, LAYOUTS, NOTICE, STAGE_DIRECTION, Layout
from data.readers.speakers import (
    could_be_name,
    is_surely_speaker,
    real_speakers,
    role_named,
    tidy_names,
)

_SAMPLE_LINES = 1_500
# A name and its stamp fit in this, so no pattern has to look at the rest of an enormous line.
_HEAD = 240
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_PLAIN_SPACE = str.maketrans("\u00a0\u202f\u3000\u2028\u2029\x0b\x0c", "   \n\n\n\n")
_BARE_STAMP = re.compile(r"(?:#+ )?[\[(]?(\d\d?:\d\d:\d\d(?:[.,]\d+)?|(?<=[\[(])\d+:\d\d)[\])]?")
_STAMP_BEFORE_WORDS = re.compile(rf"[\[(]({times.CLOCK})[\])]\s*")
_HAN_EDGE = re.compile(f"[{HAN}，。！？、；：“”（）…]")
_DETAIL_BELOW = re.compile(r"(?:date|session|time|duration|日期|.{0,2}时间)[^:：]{0,8}[:：]", re.I)


@dataclass(frozen=True, slots=True)
class Header:
    name: str | None
    text: str
    date: str | None = None
    time: str | None = None


def clean_line(line: str) -> str:
    return _INVISIBLE.sub("", line).translate(_PLAIN_SPACE).strip()


def join_pieces(pieces: list[str]) -> str:
    """Join what the clock or the margin cut. Chinese takes no space."""
    joined: list[str] = []
    for piece in filter(None, pieces):
        if joined and not (_HAN_EDGE.match(joined[-1][-1]) or _HAN_EDGE.match(piece)):
            joined.append(" ")
        joined.append(piece)
    return "".join(joined)


def find_headers(lines: list[str], layout: Layout) -> dict[int, Header]:
    """The lines that start a turn in this layout, by index."""
    pattern = re.compile(layout.pattern, re.DOTALL)
    found = {}
    for index, line in enumerate(lines):
        match = pattern.fullmatch(line[:_HEAD]) if line else None
        if match is None:
            continue
        parts = match.groupdict()
        name, text = parts["name"], line[match.start("text") :] if "text" in parts else ""
        # "I woke at 3:30" has a colon, but no speaker.
        is_clock = name and name[-1].isdigit() and line[match.end("name") + 1 :][:1].isdigit()
        if is_clock and (re.search(r"[(（\[]\d+$", name) or not is_surely_speaker(name)):
            continue
        found[index] = Header(name, text, parts.get("date"), parts.get("time"))
    spelling = tidy_names([header.name for header in found.values() if header.name])
    found = {i: replace(h, name=spelling.get(h.name or "")) for i, h in found.items()}
    names = [header.name for header in found.values() if header.name]
    if layout.nameless_is_notice:
        return found
    if "text" not in pattern.groupindex:
        # Alone on a line, "Yes" or "See you at 3:30" must not pass for a name.
        counts = Counter(names)
        speakers = real_speakers(names, "", all_lines_prefixed=not layout.is_loose)
        if "time" not in pattern.groupindex:
            speakers = {s for s in speakers if is_surely_speaker(s) or counts[s] > len(names) / 8}
    elif layout.is_loose:
        spoken = sum(bool(line) for line in lines[min(found, default=0) :])
        speakers = real_speakers(names, "\n".join(lines), all_lines_prefixed=spoken == len(found))
    else:
        speakers = {name for name in names if could_be_name(name)}
    return {i: h for i, h in found.items() if h.name is None or h.name in speakers}


def best_layout(lines: list[str]) -> Layout | None:
    def changes_of_speaker(layout: Layout) -> float:
        names = [h.name for h in find_headers(lines[:_SAMPLE_LINES], layout).values() if h.name]
        # Some weight for every match, so that a one-speaker file is still known for what it is.
        changes = sum(a != b for a, b in pairwise(names)) + 0.1 * len(names)
        crowd = max(1.0, len(set(names)) / 8)
        return changes / crowd * (0.45 if layout.is_loose else 1)

    score, layout = max(((changes_of_speaker(x), x) for x in LAYOUTS), key=lambda pair: pair[0])
    return layout if score else None


def read_lines(raw_lines: list[str], options: Options, *, is_wrapped: bool = False) -> Draft:
    """`is_wrapped` says that lines end at the margin, as in a PDF, and not with the thought."""
    # Names and stamps aside, this is past the limit already, so it is refused unread.
    check_length(sum(map(len, raw_lines)) // 4)
    lines = [clean_line(line) for line in raw_lines]
    layout = best_layout(lines)
    if layout is None:
        return Draft("No speakers", [Utterance(None, line) for line in lines if line])
    headers = find_headers(lines, layout)
    check_turn_count(len(headers))
    draft = Draft(layout.name, is_captions=layout.is_captions)
    _drop_title_block(headers, lines)
    first = min((i for i, header in headers.items() if header.name), default=len(lines))
    draft.set_aside = [SetAside(i + 1, x, BEFORE_SPEECH) for i, x in enumerate(lines[:first]) if x]
    starts = sorted(index for index in headers if index >= first)
    is_wrapped = is_wrapped or _looks_wrapped(lines, headers)
    kept: list[Header] = []
    speaker = None
    pending_time = next(
        (m[1] for x in reversed(lines[:first]) if (m := _BARE_STAMP.fullmatch(x))), None
    )
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        header = replace(headers[start], time=headers[start].time or pending_time)
        if layout.nameless_is_notice and (not header.name or _is_marked(raw_lines[start], header)):
            draft.set_aside.append(SetAside(start + 1, lines[start], NOT_SPEECH))
            continue
        if stamp := _STAMP_BEFORE_WORDS.match(header.text):
            header = replace(header, time=stamp[1], text=header.text[stamp.end() :])
        speaker, pending_time = header.name or speaker, None
        said: list[str] = []
        for index, line in enumerate([header.text, *lines[start + 1 : end]], start):
            line = EDITED_MARK.sub("", line).strip()
            is_own_line = index > start or not header.text
            if is_own_line and (stamp := _BARE_STAMP.fullmatch(line)):
                pending_time = stamp[1]
            elif is_own_line and not said and (stamp := DATED_STAMP.fullmatch(line)):
                header = replace(header, date=stamp["date"], time=stamp["time"])
            elif _is_notice(line, is_own_line):
                draft.set_aside.append(SetAside(index + 1, line, NOT_SPEECH))
            elif line:
                said.append(line)
        if said:
            text = join_pieces(said) if is_wrapped else "\n".join(said)
            draft.utterances.append(Utterance(speaker, text))
            kept.append(header)
        elif not draft.set_aside or (draft.set_aside[-1].line or 0) <= start:
            draft.set_aside.append(SetAside(start + 1, lines[start], NO_WORDS))
    _add_times(draft, kept, layout, options, [x for x in lines[:first] if x])
    if layout.is_loose:
        _warn_of_doubtful_names(draft, lines, headers, first)
    return draft


def check_turn_count(count: int) -> None:
    if count > MAX_TURNS:
        raise InputError("It has over {limit:,} turns. Split it into sessions.", limit=MAX_TURNS)


def check_length(characters: int) -> None:
    if characters > MAX_SESSION_CHARACTERS:
        raise InputError(
            "A session has over {limit:,} characters. Split it into sessions.",
            limit=MAX_SESSION_CHARACTERS,
        )


def _is_notice(line: str, is_own_line: bool) -> bool:
    patterns = (NOTICE, STAGE_DIRECTION, DATED_STAMP) if is_own_line else (NOTICE,)
    return len(line) < 400 and any(pattern.fullmatch(line) for pattern in patterns)


def _is_marked(raw_line: str, header: Header) -> bool:
    """WhatsApp on iOS puts U+200E before its own words, in every language."""
    return f"{header.name}: \u200e" in raw_line.translate(_PLAIN_SPACE)


def _drop_title_block(headers: dict[int, Header], lines: list[str]) -> None:
    """ "Counselor: Mira Vantol" over "Date: ..." names a person; it is not her first turn."""
    order = sorted(headers)
    counts = Counter(header.name for header in headers.values())
    block = []
    for index in order[:4]:
        header = headers[index]
        words = header.text.split()
        is_name = 0 < len(words) <= 4 and len(header.text) < 30 and header.text[-1].isalnum()
        if header.time or not is_name or any(word[0].islower() for word in words):
            break
        block.append(index)
    if not block or len(block) == len(order):
        return
    roles = [headers[index].name for index in block]
    # A block names each person once.
    block = block[: next((n for n, name in enumerate(roles) if name in roles[:n]), len(block))]
    around = lines[max(0, block[0] - 2) : order[len(block)]]
    is_cast = len(block) > 1 and all(len(headers[i].text.split()) > 1 for i in block)
    never_speak = all(counts[headers[index].name] == 1 for index in block)
    below = lines[block[0] : order[len(block)]]
    has_details = any(_DETAIL_BELOW.match(x) for x in (around if len(block) > 1 else below))
    if all(role_named(headers[i].name or "") for i in block) and (
        is_cast or never_speak or has_details
    ):
        for index in block:
            del headers[index]


def _looks_wrapped(lines: list[str], headers: dict[int, Header]) -> bool:
    """Hard-wrapped text has no line much longer than those that run on to the next."""
    running_on = [
        len(lines[i - 1])
        for i in range(1, len(lines))
        if lines[i] and lines[i - 1] and i not in headers and not re.search(r"[.?!。？！…]$", lines[i - 1])
        and (i - 1 not in headers or headers[i - 1].text)
    ]  # fmt: skip
    widest = max(map(len, lines))
    return widest >= 30 and sum(n > 0.7 * widest for n in running_on) > 0.6 * len(running_on) > 0


def _add_times(
    draft: Draft, headers: list[Header], layout: Layout, options: Options, heading: list[str]
) -> None:
    dates = [header.date for header in headers if header.date]
    wall_clock = layout.wall_clock or bool(dates) or any("聊天记录" in line for line in heading)
    clock = [times.seconds_in(h.time, wall_clock=wall_clock) if h.time else None for h in headers]
    stated = (re.search(times.DATE, line[:_HEAD]) for line in heading)
    dates = dates or [found[0] for found in stated if found][:1]
    order = options.date_order or times.order_shown_by(dates)
    try:
        if dates:
            draft.details["date"] = times.parse_date(dates[0], order)
    except AmbiguousDate as error:
        draft.date_in_doubt = True
        draft.warnings.append(t("{doubt} The date was left empty.", doubt=error))
    except InputError:
        dates = []
    days = {spelling: times.readings_of(spelling) for spelling in set(dates)}
    if len(days) > 1 and all(days.values()):
        # Where the order is in doubt, the reading that keeps the chat shortest gives its times.
        orders = [
            o
            for o in get_args(DateOrder)
            if order in (None, o) and all(o in d for d in days.values())
        ]
        for chosen in sorted(orders, key=lambda o: _span([d[o] for d in days.values()]))[:1]:
            clock = [
                time + 86_400 * days[h.date][chosen].toordinal()
                if h.date and time is not None
                else None
                for h, time in zip(headers, clock, strict=True)
            ]
    for utterance, time in zip(
        draft.utterances, times.since_first(clock) if wall_clock else clock, strict=True
    ):
        utterance.time = time
    if len(days) > 2:
        draft.warnings.append(
            t("This chat runs over {days} days. It is read as one session.", days=len(days))
        )


def _span(days: list[dt.date]) -> dt.timedelta:
    return max(days) - min(days)


def _warn_of_doubtful_names(
    draft: Draft, lines: list[str], headers: dict[int, Header], first: int
) -> None:
    prefixes = (
        (index, re.match(r"([^\s:：\d]{1,15}) ?[:：]", lines[index]))
        for index in range(first, len(lines))
        if index not in headers
    )
    doubtful = [str(index + 1) for index, found in prefixes if found and could_be_name(found[1])]
    if doubtful:
        draft.warnings.append(
            t(
                "Line {lines} starts like a new speaker, but was read as the last one going on.",
                lines=", ".join(doubtful[:10]),
            )
        )
