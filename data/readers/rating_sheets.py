"""Read a sheet of ratings and other session details, one session a row."""

from dataclasses import dataclass
from typing import Any

from data.errors import InputError
from data.readers.columns import find_table, session_details
from data.readers.draft import AmbiguousDate, Options
from data.readers.files import read_sheets

_DETAILS = ("score", "counselor", "client", "date", "tags")


@dataclass(frozen=True)
class SheetRow:
    number: int
    id: str | None
    details: dict[str, Any]
    # Why the row cannot be used, if it cannot.
    fault: str | None = None


def read_rating_sheet(data: bytes, options: Options) -> list[SheetRow]:
    keys = ({"id"}, {"row_id"}, {"client", "date"})
    tables = filter(
        None,
        (
            find_table(
                rows,
                options,
                *({*key, other} for key in keys for other in _DETAILS if other not in key),
            )
            for rows in read_sheets(data)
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
    return found
