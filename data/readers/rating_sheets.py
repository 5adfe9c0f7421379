"""Read a sheet of ratings and other session details, one session a row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from data.errors import InputError
from data.folding import folded_code
from data.readers import times
from data.readers.columns import Rows, Table, find_table, session_details
from data.readers.contents import read_sheets
from data.readers.draft import AmbiguousDate, Options
from data.readers.study_columns import (
    StudyColumn,
    is_no_clients_rating,
    study_columns,
    study_details,
)

_DETAILS = ("score", "counselor", "client", "date", "tags")
_ALSO_READ = ("id", "title", "score_min", "score_max", "lower_is_better")
_KEYS = ({"id"}, {"row_id"}, {"client", "date"})
_SEARCHED_ROWS = 30
# When a form was opened or sent is not when the session was.
_OF_THE_RESPONSE = re.compile(
    r"submi|stamp|complet|record|respon|creat|modif|finish|progress|duration|\b(?:start|end)|collector"
    r"|提交|答卷|用时|所用时间|时间戳|开始|结束|填写",
    re.I,
)
_QUESTIONS = {
    name: re.compile(words, re.I)
    for name, words in {
        "date": r"date|when was|which day|日期|哪一?天|[咨諮会會][询詢商谈談]时间",
        "id": r"session\W?(?:id|code|ref|no\b|number)|which session|[咨諮会會][询詢商谈談话話](?:编号|編號|id)",
        "client": r"(?:client|patient|participant|your)\W?(?:id|code|name)|[来來][访訪]者?(?:编号|編號|代[码号碼]|姓名)|您的(?:编号|代码)",
        "score": r"score|\brat(?:e|ing)|total|helpful|satisf|(?<![a-z])(?:srs|wai)|[评評打得总總]分|分数|满意",
    }.items()
}
_TOTAL = re.compile(r"total|overall score|\bsum\b|[总總]分", re.I)
_NO_RATING = re.compile(r"\bid\b|^#|\bno\b|number|\bage\b|year|minutes|phone|序号|编号|年龄", re.I)
# Qualtrics' and SurveyMonkey's.
_FURTHER_HEADINGS = ('{"ImportId"', "Response", "Open-Ended Response", "Date / Time")


@dataclass(frozen=True)
class SheetRow:
    number: int
    id: str | None
    details: dict[str, Any]
    # Why the row cannot be used, if it cannot.
    fault: str | None = None
    # The measure, such as SRS, whose column is also taken for the score.
    score_measure: str | None = None


@dataclass(frozen=True)
class Sheet:
    rows: list[SheetRow]
    # The headings of the columns that hold something and were not read.
    unused: list[str]
    study: Sequence[StudyColumn] = ()


def read_rating_sheet(data: bytes, options: Options) -> list[SheetRow]:
    return read_sheet(data, options).rows


def read_sheet(data: bytes, options: Options) -> Sheet:
    tables = filter(
        None, (_table_in(rows, options) for rows in read_sheets(data, options.encoding))
    )
    table = max(tables, key=lambda table: len(table.columns), default=None)
    if table is None:
        raise InputError(
            "A sheet of ratings needs a Score column or another measure, and either a Session ID column or both Client and Date."
        )
    study = _study_columns(table, options)
    if "score" not in table.columns and not study and (numbers := _unread_numbers(table)):
        raise InputError(
            'No column is headed Score, and "{heading}" holds numbers. If that is the rating, head it Score. If it is another measure, say so or put its range in the heading.',
            heading=numbers[0][:80],
        ).with_option("--measure HEADING")
    order, found = table.date_order(options), []
    measure = next((x.name for x in study if x.place == table.columns.get("score")), None)
    for index, row in enumerate(table.rows):
        if not "".join(row).strip() or (index < 2 and _is_further_heading(row)):
            continue
        number, session_id = (
            table.line_of(index),
            table.cell(row, "id") or table.cell(row, "row_id"),
        )
        try:
            details = session_details(table, [row], order) | study_details(study, row)
            found.append(SheetRow(number, session_id or None, details, None, measure))
        except AmbiguousDate:
            raise
        except InputError as error:
            found.append(SheetRow(number, session_id or None, {}, str(error)))
    taken = {table.headings[column.place] for column in study}
    return Sheet(found, [x for x in _unused(table) if x not in taken], study)


def _study_columns(table: Table, options: Options) -> list[StudyColumn]:
    unused, score = _unused(table), table.columns.get("score")
    free = [
        n
        for n, x in enumerate(table.headings)
        if x in unused and not _OF_THE_RESPONSE.search(x[:200])
    ]
    rows = [row for n, row in enumerate(table.rows) if n > 1 or not _is_further_heading(row)]
    found = study_columns(replace(table, rows=rows), free, options)
    # A sheet with nothing but a rating, even one headed SRS, stays a sheet of ratings.
    return found if options.measures or any(x.place != score for x in found) else []


def _table_in(rows: Rows, options: Options) -> Table | None:
    """Forms write up to three rows of headings. The one that names most is taken."""
    tables = []
    for index, row in enumerate(rows[:_SEARCHED_ROWS]):
        if headed := find_table([row, *rows[index + 1 : index + 200]], options, set()):
            table = _as_a_form(replace(headed, rows=rows[index + 1 :], above=rows[:index]))
            named = table.columns.keys()
            if any(
                key <= named
                and (
                    named & ({*_DETAILS} - key)
                    or _study_columns(table, Options())
                    or _is_asked(table, options)
                )
                for key in _KEYS
            ):
                tables.append(table)
    return max(tables, key=lambda x: len(x.columns.keys() & {"id", *_DETAILS}), default=None)


def _is_asked(table: Table, options: Options) -> bool:
    return bool(
        {*map(folded_code, (*options.measures, *options.variables))}
        & {*map(folded_code, table.headings)}
    )


def _as_a_form(table: Table) -> Table:
    """A form's columns are headed by its questions, and its own are about the response."""
    columns = {
        name: place
        for name, place in table.columns.items()
        if name in (*_DETAILS, *_ALSO_READ, "row_id")
    }
    if "score" in columns and is_no_clients_rating(table.headings[columns["score"]]):
        del columns["score"]
    free = {
        place: heading[:200]
        for place, heading in enumerate(table.headings)
        if place not in columns.values() and not _OF_THE_RESPONSE.search(heading[:200])
    }
    for name, question in _QUESTIONS.items():
        asked = [place for place, heading in free.items() if question.search(heading)]
        if name == "score":
            asked = [
                x for x in asked if _holds_numbers(table, x) and not is_no_clients_rating(free[x])
            ]
            asked = [x for x in asked if _TOTAL.search(free[x])] or asked
        # Of several items, none is the score.
        if name not in columns and len(asked) == 1:
            columns[name] = asked[0]
            del free[asked[0]]
    counted = [table.cell(row, "row_id") for row in table.rows if "".join(row).strip()]
    is_form = any(_OF_THE_RESPONSE.search(heading[:200]) for heading in table.headings)
    if is_form and all(x.isdecimal() for x in counted) and {"client", "date"} <= columns.keys():
        columns.pop("row_id", None)
    return replace(table, columns=columns)


def _is_further_heading(row: list[str]) -> bool:
    return any(cell.strip().startswith(_FURTHER_HEADINGS) for cell in row)


def _holds_numbers(table: Table, place: int) -> bool:
    cells = [x for row in table.rows[:200] if (x := "".join(row[place : place + 1]).strip())]
    return sum(times.parse_number(x.partition("/")[0]) is not None for x in cells) > 0.4 * len(
        cells
    )


def _unread_numbers(table: Table) -> list[str]:
    unused = _unused(table)
    return [
        heading
        for place, heading in enumerate(table.headings)
        if heading in unused
        and _holds_numbers(table, place)
        and not (_OF_THE_RESPONSE.search(heading[:200]) or _NO_RATING.search(heading[:200]))
    ]


def _unused(table: Table) -> list[str]:
    read = {table.columns.get(column) for column in (*_DETAILS, *_ALSO_READ)}
    if "id" not in table.columns:
        read.add(table.columns.get("row_id"))
    return [
        heading
        for place, heading in enumerate(table.headings)
        if heading
        and place not in read
        and any("".join(row[place : place + 1]).strip() for row in table.rows)
    ]
