"""Read a sheet of ratings and other session details, one session a row."""

from dataclasses import dataclass
from typing import Any

from data.errors import InputError
from data.readers.columns import Table, find_table, session_details
from data.readers.contents import read_sheets
from data.readers.draft import AmbiguousDate, Options

_DETAILS = ("score", "counselor", "client", "date", "tags")
_ALSO_READ = ("id", "title", "score_min", "score_max", "lower_is_better")


@dataclass(frozen=True)
class SheetRow:
    number: int
    id: str | None
    details: dict[str, Any]
    # Why the row cannot be used, if it cannot.
    fault: str | None = None


@dataclass(frozen=True)
class Sheet:
    rows: list[SheetRow]
    # The headings of the columns that hold something and were not read.
    unused: list[str]


def read_rating_sheet(data: bytes, options: Options) -> list[SheetRow]:
    return read_sheet(data, options).rows


def read_sheet(data: bytes, options: Options) -> Sheet:
    keys = ({"id"}, {"row_id"}, {"client", "date"})
    tables = filter(
        None,
        (
            find_table(
                rows,
                options,
                *({*key, other} for key in keys for other in _DETAILS if other not in key),
            )
            for rows in read_sheets(data, options.encoding)
        ),
    )
    table = max(tables, key=lambda table: len(table.columns), default=None)
    if table is None:
        raise InputError(
            "A sheet of ratings needs a Score column, and either a Session ID column or both Client and Date."
        )
    order, found = table.date_order(options), []
    for index, row in enumerate(table.rows):
        if not "".join(row).strip():
            continue
        number, session_id = (
            table.line_of(index),
            table.cell(row, "id") or table.cell(row, "row_id"),
        )
        try:
            found.append(SheetRow(number, session_id or None, session_details(table, [row], order)))
        except AmbiguousDate:
            raise
        except InputError as error:
            found.append(SheetRow(number, session_id or None, {}, str(error)))
    return Sheet(found, _unused(table))


def _unused(table: Table) -> list[str]:
    read = {table.columns.get(column) for column in (*_DETAILS, *_ALSO_READ)}
    # These two only stand in for another column.
    read |= {
        table.columns.get(x)
        for x, first in (("row_id", "id"), ("time", "date"))
        if first not in table.columns
    }
    return [
        heading
        for place, heading in enumerate(table.headings)
        if heading
        and place not in read
        and any("".join(row[place : place + 1]).strip() for row in table.rows)
    ]
