"""Which columns of a sheet hold a study's measures and variables, and what a row says in them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from data.errors import InputError
from data.folding import folded, folded_code
from data.instruments import (
    LONGEST_NAME,
    SCORE,
    Range,
    check_measure,
    instrument_of,
    known_name,
    range_of,
)
from data.readers.columns import MISSING, Table
from data.readers.draft import Options
from data.readers.times import parse_number
from data.transcript import Variable

_VARIABLE = re.compile(
    r"(?:study_|treatment_)?(?:condition|group|arm|site)|cohort|wave|treatment|session_?(?:number|no|nr|num)|组别|分组|条件|中心|咨询次数"
)
_MEASURE = re.compile(r"alliance|outcome|wellbeing|distress|depression|anxiety|同盟")
# Nobody would want these stored unasked.
_PERSONAL = re.compile(
    r"name|mail|phone|address|birth|dob|comment|note|remark|(?:^|_)ip|姓名|邮箱|电话|地址|出生|备注|留言"
)
_RANGE = re.compile(r"(-?\d+(?:\.\d+)?)\s*(?:[-–—~～至到]|to)\s*(-?\d+(?:\.\d+)?)")
_IN_BRACKETS = re.compile(r"[(（\[]([^)）\]]*)[)）\]]")
_LOWER_IS_BETTER = re.compile(r"lower(?: is)? better|higher(?: is)? worse|越低越好", re.I)
_LONGEST_HEADING, _LONGEST_VALUE = 60, 60


@dataclass(frozen=True)
class StudyColumn:
    place: int
    name: str
    is_measure: bool
    holds_numbers: bool
    scale: Range | None = None
    # By folded spelling, the column's commonest one: "cbt" must not become a group beside "CBT".
    spellings: dict[str, str] = field(default_factory=dict)


def study_columns(table: Table, free: Sequence[int], options: Options) -> list[StudyColumn]:
    """Those that were named or are recognised and, beside any of those, every plain short one."""
    asked = {folded_code(x): True for x in options.measures} | {
        folded_code(x): False for x in options.variables
    }
    if missing := asked.keys() - set(map(folded_code, table.headings)):
        name = next(x for x in (*options.measures, *options.variables) if folded_code(x) in missing)
        raise InputError(
            'No column is headed "{heading}". Spell it as the sheet does.', heading=name
        )
    certain, plain = [], []
    for place, heading in enumerate(table.headings):
        cells = [x for row in table.rows if not _is_missing(x := _cell(row, place))]
        name, scale = _name_of(heading), _scale_in(heading)
        numbers = sum(map(_is_number, cells)) > len(cells) / 2
        is_measure = asked.get(folded_code(heading))
        is_free = place in free and len(heading) <= _LONGEST_HEADING
        if not (cells and name):
            continue
        spellings = {folded(x): x for x, _ in reversed(Counter(cells).most_common())}
        if is_measure is None and (
            instrument_of(name) or (is_free and numbers and (scale or _MEASURE.search(name)))
        ):
            is_measure = True
        if is_measure is not None or (is_free and _VARIABLE.fullmatch(name)):
            certain.append(StudyColumn(place, name, bool(is_measure), numbers, scale, spellings))
        elif is_free and not _PERSONAL.search(name) and max(map(len, cells)) <= _LONGEST_VALUE:
            plain.append(StudyColumn(place, name, False, numbers, None, spellings))
    is_study = any(x.place != table.columns.get(SCORE) for x in certain)
    found = certain + plain * is_study
    names = [x.name for x in found]
    if twice := next((x for x in names if names.count(x) > 1), None):
        raise InputError("Two columns would both be called {name}. Rename one.", name=twice)
    return found


def study_details(columns: Sequence[StudyColumn], row: Sequence[str]) -> dict[str, Any]:
    measures: dict[str, float] = {}
    variables: dict[str, Variable] = {}
    scales: dict[str, Range] = {}
    for column in columns:
        if _is_missing(cell := _cell(row, column.place)):
            continue
        if not (column.is_measure or column.holds_numbers):
            variables[column.name] = column.spellings.get(folded(cell), cell)[:200]
        elif (number := parse_number(cell)) is None:
            raise InputError(
                "The column {name} holds numbers, but this cell is text.", name=column.name
            )
        elif column.is_measure:
            scales |= {column.name: column.scale} if column.scale else {}
            check_measure(column.name, number, range_of(column.name, scales))
            measures[column.name] = number
        else:
            variables[column.name] = number
    details = {"measures": measures, "scales": scales, "variables": variables}
    return {name: x for name, x in details.items() if x}


def is_no_clients_rating(heading: str) -> bool:
    """A symptom scale's total, or the counselor's own form."""
    return bool(instrument_of(name := _name_of(heading))) and name not in ("srs", "waisr")


def _name_of(heading: str) -> str:
    bare = _IN_BRACKETS.sub(lambda x: "" if _scale_in(x[0]) else f" {x[1]}", heading[:200])
    return known_name(bare) or re.sub(r"[\W_]+", "_", bare.casefold()).strip("_")[:LONGEST_NAME]


def _scale_in(heading: str) -> Range | None:
    """From "Distress (0-10, lower is better)"."""
    stated = " ".join(_IN_BRACKETS.findall(heading[:200]))
    ends, is_lower = _RANGE.search(stated), bool(_LOWER_IS_BETTER.search(stated))
    if not (ends or is_lower):
        return None
    usual = range_of(_IN_BRACKETS.sub("", heading[:200]), {})
    low, high = sorted(map(float, ends.groups())) if ends else (usual.min, usual.max)
    return Range(low, high, is_lower or usual.lower_is_better)


def _cell(row: Sequence[str], place: int) -> str:
    return "".join(row[place : place + 1]).strip()


def _is_missing(cell: str) -> bool:
    return cell.lower() in MISSING and cell.lower() != "none"


def _is_number(cell: str) -> bool:
    """ "007" is a code."""
    return parse_number(cell) is not None and not re.match(r"0\d", cell)
