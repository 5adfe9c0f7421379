"""Give a draft's turns their times, from the stamps that a file has, and put them in that order."""

import datetime as dt
import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import get_args

from data.errors import InputError
from data.i18n import t
from data.readers import times
from data.readers.draft import AmbiguousDate, DateOrder, Draft, Options, Utterance, speaker_changes
from data.readers.headers import Header
from data.readers.layouts import Layout
from data.readers.parts import HEAD

_HOUR, _DAY = 3600, 86_400
# Later than this, a number of seconds is a date: 1973 since 1970, or the year 4 since the year 1.
_DATED = 1e8
Seconds = list[float | None]


def add_stated_times(
    draft: Draft, headers: list[Header], layout: Layout, options: Options, heading: list[str]
) -> None:
    """For running text: `headers` has one for each utterance."""
    dates = [header.date for header in headers if header.date]
    wall_clock = not draft.is_typed or bool(dates) or any("聊天记录" in line for line in heading)
    # A tab-separated transcript looks like LINE's export, but starts at nought and has no day.
    if layout.quotes_long_messages and not dates and headers:
        wall_clock = not re.match(r"0?0:", headers[0].time or "")
    clock = [times.seconds_in(h.time, wall_clock=wall_clock) if h.time else None for h in headers]
    stated = (re.search(times.DATE, line[:HEAD]) for line in heading)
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
    # Where the order is in doubt, the reading that keeps the chat shortest gives its times.
    orders = [
        o for o in get_args(DateOrder) if order in (None, o) and all(o in d for d in days.values())
    ]
    if days and orders and all(header.date for header in headers):
        chosen = min(orders, key=lambda o: _span([d[o] for d in days.values()]))
        clock = [
            None if time is None else time + _DAY * days[h.date or ""][chosen].toordinal()
            for h, time in zip(headers, clock, strict=True)
        ]
    for utterance, time in zip(draft.utterances, clock, strict=True):
        utterance.time = time
    if wall_clock:
        if _is_newest_first(draft.utterances):
            draft.utterances.reverse()
        _count_from_first(draft.utterances)
    if len(days) > 2:
        draft.warnings.append(
            t("This chat runs over {days} days. It is read as one session.", days=len(days))
        )


def _span(days: list[dt.date]) -> dt.timedelta:
    return max(days) - min(days)


def add_column_times(
    draft: Draft,
    starts: Sequence[str],
    ends: Sequence[str],
    *,
    unit: str = "",
    order: DateOrder | None = None,
    is_in_order: bool = False,
) -> None:
    """For rows and records, which can be in any order. `unit` is their heading, or the like."""
    both = _seconds([*starts, *ends], len(starts), unit.lower(), order)
    for utterance, start, end in zip(draft.utterances, both, both[len(starts) :], strict=False):
        utterance.time, utterance.end_time = start, end
    known = [time for time in both[: len(starts)] if time is not None]
    if len(known) > max(2, 0.7 * len(starts)) and not is_in_order:
        # For the sorting, a row with no time stays with the row above it.
        untimed, above = [u for u in draft.utterances if u.time is None], min(known)
        for utterance in draft.utterances:
            above = utterance.time = above if utterance.time is None else utterance.time
        _put_in_order(draft, is_dated=min(known) > _DATED)
        for utterance in untimed:
            utterance.time = None
    if known and next(u.time for u in draft.utterances if u.time is not None) > 4 * _HOUR:
        _count_from_first(draft.utterances)


def _seconds(stamps: list[str], rows: int, unit: str, order: DateOrder | None) -> Seconds:
    numbers = [times.parse_number(x.removesuffix("s")) if x else None for x in stamps]
    if known := [number for number in numbers[:rows] if number is not None]:
        scale = _scale_of(known, unit)
        return [None if n is None else round(n * scale, 3) for n in numbers]
    if any(re.search(times.DATE, stamp) for stamp in stamps[:20]):
        order = order or times.order_shown_by(
            x[0] for s in stamps if (x := re.search(times.DATE, s))
        )
        return [_moment(stamp, order) if stamp else None for stamp in stamps]
    clock = [times.seconds_in(stamp) if stamp else None for stamp in stamps]
    if any(stamp.count(":") == 1 for stamp in stamps):
        # From 24:00 on, a spreadsheet adds ":00" to typed minutes and seconds.
        return [time / 60 if time and time >= _DAY else time for time in clock]
    known = sorted(time for time in clock[:rows] if time is not None)
    if len(known) > 1 and not any(time % 60 for time in known):
        # A spreadsheet takes a typed 12:30 for half past twelve. No session is that slow.
        is_slow = known[0] < 2 * _HOUR and median(b - a for a, b in pairwise(known)) > 240
        if is_slow or re.search(r"(?<!h:)mm:ss", unit):
            return [time and time / 60 for time in clock]
    return clock


def _scale_of(numbers: list[float], unit: str) -> float:
    low, high = min(numbers), max(numbers)
    if low > 1e9 and "tick" not in unit:
        return 1e-3 if low > 1e12 else 1
    if "tick" in unit:
        return 1e-7
    if re.search(r"(?<![a-z])ms|milli|毫秒|offsets", unit):
        return 1e-3
    # Spreadsheets count in days, from midnight or from 1900.
    if len(set(numbers)) > 2 and high - low < 0.2:
        return _DAY
    if re.search(r"(?<![a-z])min|分钟", unit):
        return 60
    # Nobody takes five minutes over each row.
    return 1e-3 if high - low > 300 * len(numbers) else 1


def _moment(stamp: str, order: DateOrder | None) -> float | None:
    if not (written := re.search(times.DATE, stamp)):
        return None
    day = times.readings_of(written[0])
    time = times.seconds_in(stamp[written.end() :] + stamp[: written.start()], wall_clock=True)
    date = day.get(order or "dmy") or next(iter(day.values()), None)
    return date.toordinal() * _DAY + time if date and time is not None else None


def _is_newest_first(said: list[Utterance]) -> bool:
    steps = [b - a for a, b in pairwise(u.time for u in said if u.time is not None)]
    return sum(step < 0 for step in steps) > max(1, 4 * sum(step > 0 for step in steps))


def _put_in_order(draft: Draft, *, is_dated: bool) -> None:
    said = draft.utterances
    falls = [n for n in range(1, len(said)) if (said[n].time or 0) < (said[n - 1].time or 0)]
    if not falls:
        return
    is_reversed = _is_newest_first(said)
    ordered = sorted(reversed(said) if is_reversed else said, key=lambda u: u.time or 0)
    halves = (said[: falls[0]], said[falls[0] :])
    # A second tape, midnight, or a mistyped time: then the rows are right and the clock is not.
    starts_again = len(falls) == 1 and all(len(x) > 2 and speaker_changes(x) for x in halves)
    if (
        is_dated
        or is_reversed
        or (not starts_again and speaker_changes(ordered) >= speaker_changes(said))
    ):
        draft.utterances = ordered
        draft.notes.append(t("The rows were put in the order of their times."))
    elif (said[falls[0] - 1].time or 0) - (said[falls[0]].time or 0) < _DAY / 2:
        draft.warnings.append(
            t("The time goes back at line {line}. The turns were left in the file's order.", line=said[falls[0]].line)
        )  # fmt: skip


def _count_from_first(said: list[Utterance]) -> None:
    for utterance, time in zip(said, times.since_first([u.time for u in said]), strict=True):
        start, end = utterance.time, utterance.end_time
        is_known = time is not None and start is not None and end is not None
        utterance.end_time = round(time + end - start, 3) if is_known else None  # type: ignore[operator]
        utterance.time = time
