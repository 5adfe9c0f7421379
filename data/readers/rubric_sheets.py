"""Read a rubric from a sheet: a competency a row, and a column for each level if it has its own."""

from data.errors import InputError
from data.folding import folded
from data.readers.columns import Rows
from data.readers.contents import read_sheets
from data.rubric import LEVELS, Competency, Rubric

_NAME = {
    "competency",
    "competencies",
    "competence",
    "criterion",
    "criteria",
    "能力",
    "胜任力",
    "勝任力",
}
_DESCRIPTION = {"description", "definition", "说明", "說明", "描述"}
_NUMBERING = {"#", "no", "no.", "number", "id", "序号", "序號", "编号"}
_MOST_COMPETENCIES, _MOST_LEVELS, _LONGEST_NAME, _LONGEST_TEXT = 100, 10, 150, 2000


def read_rubric(data: bytes) -> Rubric:
    for rows in read_sheets(data):
        cells = [[" ".join(cell.split()) for cell in row] for row in rows]
        for number, row in enumerate(cells[:30], 1):
            if _NAME & set(map(_heading, row)):
                return _rubric(row, cells[number:], number)
    raise InputError(
        "No row has a column headed Competency. Head the columns Competency, Description, and then one for each level."
    )


def _heading(cell: str) -> str:
    return folded(cell).rstrip(": ")


def _rubric(headings: list[str], rows: Rows, top: int) -> Rubric:
    names = list(map(_heading, headings))
    name_at = next(at for at, x in enumerate(names) if x in _NAME)
    described_at = [at for at, x in enumerate(names) if x in _DESCRIPTION]
    levels_at = [
        at for at, x in enumerate(names) if x and x not in _NAME | _DESCRIPTION | _NUMBERING
    ]
    _check_levels([headings[at] for at in levels_at], top)
    found: dict[str, tuple[int, Competency]] = {}
    for number, row in ((n, x) for n, x in enumerate(rows, top + 1) if any(x)):
        row = row + [""] * len(names)
        name = row[name_at]
        if any(cell and not (at < len(names) and names[at]) for at, cell in enumerate(row)):
            raise InputError(
                "Row {row} has text in a column with no heading. Head the column, or put quotation marks around text with commas.",
                row=number,
            )
        if not name:
            raise InputError(
                "Row {row} names no competency. Name it, or remove the row.", row=number
            )
        if len(name) > _LONGEST_NAME or max(map(len, row)) > _LONGEST_TEXT:
            raise InputError(
                "Row {row} is too long. A competency's name can have {name} characters, and any other cell {text:,}.",
                row=number,
                name=_LONGEST_NAME,
                text=_LONGEST_TEXT,
            )
        if folded(name) in found:
            raise InputError(
                "Row {row} repeats the competency of row {first}. Rename one, or remove it.",
                row=number,
                first=found[folded(name)][0],
            )
        if len(found) == _MOST_COMPETENCIES:
            raise InputError(
                "Row {row} is past the limit of {limit} competencies. Remove some.",
                row=number,
                limit=_MOST_COMPETENCIES,
            )
        description = " ".join(row[at] for at in described_at)
        found[folded(name)] = (
            number,
            Competency(name, description, tuple(row[at] for at in levels_at)),
        )
    if not found:
        raise InputError(
            "No competency is listed under the headings in row {row}. Add some.", row=top
        )
    levels = tuple(headings[at] for at in levels_at)
    return Rubric(tuple(x for _, x in found.values()), levels or LEVELS)


def _check_levels(levels: list[str], row: int) -> None:
    if (
        len(levels) == 1
        or len(levels) > _MOST_LEVELS
        or any(len(x) > _LONGEST_NAME for x in levels)
    ):
        raise InputError(
            "In row {row}, each column besides Competency and Description is taken for a level. Give 2 to {limit} with short headings, or none.",
            row=row,
            limit=_MOST_LEVELS,
        )
    if len(set(map(folded, levels))) < len(levels):
        raise InputError("In row {row}, two levels have the same heading. Rename one.", row=row)
