"""Clock times, dates and numbers, as people and their tools write them."""

import datetime as dt
import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from dateutil import parser

from data.errors import InputError
from data.readers.draft import AmbiguousDate, DateOrder

_MORNING = r"[AaＡ]\.? ?[Mm]\.?(?![a-z])|上午|早上|清晨|凌晨|午前|오전|vorm\.|morgens|nachts|ص"
_EVENING = (
    r"[PpＰ]\.? ?[Mm]\.?(?![a-z])|下午|中午|傍晚|晚上|午後|오후|nachm\.|(?:nach)?mittags|abends|م"
)
_HALF_DAY = f"(?:{_MORNING}|{_EVENING})"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,6}\.?"

# After the seconds, video counts frames and f4transkript tenths.
CLOCK = (
    r"(?:\d{1,3}[:：]\d{1,2}(?:[:：]\d{1,2}(?:[:;]\d\d(?!\d)|-\d(?![\d:]))?)?(?:[.,]\d{1,6})?"
    r"""|\d{1,3}(?:['’′]\d\d(?:["”″]|'')|分\d\d?秒|m ?\d\d?s))"""
)
TIME = rf"(?:{_HALF_DAY} ?)?{CLOCK}(?: ?{_HALF_DAY})?"
# Finland and Indonesia write 14.05. It is only a time when a date stands beside it.
DOTTED_TIME = rf"(?:klo |kl\. )?\d{{1,2}}(?:\.| ?h ?)\d\d(?:\.\d\d)?(?: ?{_HALF_DAY})?"
DATE = (
    r"(?:\d{1,4}(?:[-/.] ?)\d{1,2}(?:[-/.] ?)\d{1,4}\.?|\d{4} ?[年년] ?\d{1,2} ?[月월] ?\d{1,2} ?[日号일]?"
    rf"|\d{{1,2}}(?:st|nd|rd|th)?[ -]{_MONTH},?[ -]\d{{2,4}}"
    rf"|{_MONTH} \d{{1,2}}(?:st|nd|rd|th)?,? \d{{4}})"
)
_DAY = 86_400
_EXCEL_EPOCH = dt.date(1899, 12, 30)


def seconds_in(stamp: str, *, wall_clock: bool = False) -> float | None:
    """Two parts are minutes and seconds in a recording, but hours and minutes on a wall clock."""
    if not wall_clock and re.fullmatch(r"\d{1,6}\.\d+", stamp):
        return float(stamp)
    found = re.search(CLOCK, stamp)
    clock = found[0] if found else ":".join(re.findall(r"\d{1,2}", stamp)[:3]) if wall_clock else ""
    if not clock:
        return None
    parts = [float(x) for x in re.findall(r"\d+(?:\.\d+)?", clock.replace(",", "."))[:3]]
    words = stamp.replace(clock, "")
    evening, morning = (words and re.search(x, words) for x in (_EVENING, _MORNING))
    if len(parts) == 2 and (wall_clock or evening or morning):
        parts.append(0)
    if evening or morning:
        parts[0] = parts[0] % 12 + (12 if evening else 0)
    return float(sum(part * 60**place for place, part in enumerate(reversed(parts))))


def since_first(times: Iterable[float | None]) -> list[float | None]:
    """Wall-clock times as seconds from the start, also across midnight."""
    elapsed: list[float | None] = []
    start = previous = None
    for time in times:
        if time is not None:
            start = time if start is None else start
            if previous is not None and previous - time > _DAY / 2:
                start -= _DAY
            previous = time
        elapsed.append(None if time is None or start is None else round(max(time - start, 0), 3))
    return elapsed


def readings_of(spelling: str) -> dict[DateOrder, dt.date]:
    """The date that `spelling` gives with the day first, and with the month first, if any."""
    return dict(_readings(spelling.strip()[:80]))


@lru_cache(256)
def _readings(spelling: str) -> dict[DateOrder, dt.date]:
    try:
        if re.fullmatch(r"[2-6]\d{4}(\.\d+)?", spelling):
            day = _EXCEL_EPOCH + dt.timedelta(int(float(spelling)))
        elif re.fullmatch(r"1\d{9}(\d{3})?", spelling):
            day = dt.datetime.fromtimestamp(int(spelling[:10]), dt.UTC).date()
        elif found := re.search(
            r"(?<!\d)((?:19|20)\d\d)[^\d:]{1,3}(\d\d?)[^\d:]{1,3}(\d\d?)(?![\d:])", spelling
        ):
            day = dt.date(*map(int, found.groups()))
        elif found := re.search(r"(?<!\d)(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)", spelling):
            return _either_order(int(found[1]), int(found[3]), int(found[4]), found[2])
        else:
            # Two defaults show up a part that was not written, and so would be invented.
            day, again = (
                parser.parse(spelling, default=dt.datetime(2000 + n, n, n), ignoretz=True).date()
                for n in (1, 2)
            )
            if day != again:
                return {}
            if day.year > dt.date.today().year + 1 and str(day.year) not in spelling:
                day = day.replace(year=day.year - 100)
    except (ValueError, ArithmeticError):
        return {}
    return {"dmy": day, "mdy": day}


def _either_order(first: int, second: int, year: int, mark: str) -> dict[DateOrder, dt.date]:
    if year < 100:
        # A session lies in the past. A year's grace covers a planned one, or a slow clock.
        year += 2000 if 2000 + year <= dt.date.today().year + 1 else 1900
    candidates: dict[DateOrder, tuple[int, int]] = {"dmy": (second, first), "mdy": (first, second)}
    readings = {}
    for order, (month, day) in candidates.items():
        try:
            readings[order] = dt.date(year, month, day)
        except ValueError:
            continue
    # Where dates are written with full stops, the day comes first.
    return {"dmy": readings["dmy"]} if mark == "." and "dmy" in readings else readings


def order_shown_by(spellings: Iterable[str]) -> DateOrder | None:
    """One 25/03/2026 settles the order of every date in its file."""
    readings = (readings_of(spelling) for spelling in set(spellings))
    shown = {next(iter(reading)) for reading in readings if len(reading) == 1}
    return shown.pop() if len(shown) == 1 else None


def parse_date(spelling: str, order: DateOrder | None) -> dt.date:
    readings = readings_of(spelling)
    if len(set(readings.values())) == 1:
        return next(iter(readings.values()))
    if not readings:
        raise InputError("The date cannot be read. Write it like 2026-03-02.")
    if order is None:
        raise AmbiguousDate(
            "The date {date} could have the day or the month first. Say which, "
            "or write dates like 2026-03-02.",
            date=spelling.strip()[:20],
        ).with_option("--date-order dmy or mdy")
    return readings[order]


def parse_number(spelling: str) -> float | None:
    """With a decimal point or a decimal comma."""
    spelling = unicodedata.normalize("NFKC", spelling[:100])
    try:
        number = float(spelling.strip().lstrip("'").replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
