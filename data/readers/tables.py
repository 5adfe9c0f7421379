"""Read rows of speech: CSV, TSV, Excel and Word tables, with one session or many."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from data.errors import InputError
from data.i18n import t
from data.readers import times
from data.readers.asides import STAGE_DIRECTION, TYPISTS_NOTE
from data.readers.columns import Rows, Table, find_table, session_details
from data.readers.draft import (
    BEFORE_SPEECH,
    NO_WORDS,
    NOT_SPEECH,
    AmbiguousDate,
    DateOrder,
    Draft,
    Found,
    Options,
    SetAside,
    UnknownColumns,
    Utterance,
)
from data.readers.speakers import role_named, slips_among, tidy_names
from data.readers.timing import add_column_times

Numbered = list[tuple[int, list[str]]]


def find_speech(rows: Rows, options: Options) -> Table | None:
    """Known headings first; else a column of role words beside the wordiest one."""
    if table := find_table(rows, options, {"speaker", "text"}):
        return table
    table = find_table(rows, options, {"counselor", "client"}) or _headed_by_roles(rows)
    if table and "text" not in table.columns and _is_side_by_side(table):
        return _stacked(table)
    return _by_content(rows) or find_table(rows, options, {"text", "time"})


def labelled_lines(rows: Rows) -> list[str] | None:
    """The one column whose cells each start with a role word and a colon, a line for each row."""
    for place in range(min(max(map(len, rows[:200]), default=0), 60)):
        cells = ["".join(row[place : place + 1]).strip() for row in rows]
        labels = [
            re.split("[:：]", cell[:40])[0]
            for cell in cells[:200]
            if re.search("[:：].", cell[:40])
        ]
        if sum(bool(role_named(x)) for x in labels) > max(1, 0.6 * len(cells[:200])):
            return cells
    return None


def unknown_columns(rows: Rows) -> UnknownColumns:
    widest = max(rows[:30], key=lambda row: sum(bool(cell.strip()) for cell in row), default=[])
    error = UnknownColumns(
        "It is not clear which column holds the speaker and which the words. Choose them, "
        "or head them Speaker and Text. A sheet of ratings is added on the Sessions page."
    ).with_option("--column speaker=NAME --column text=NAME, or `counselscope ratings`")
    error.headings = tuple(cell.strip() for cell in widest if cell.strip())
    return error


def read_table(table: Table, options: Options) -> Iterator[Found]:
    order = table.date_order(options)
    sessions = _by_session(table)
    uses = Counter(key[-1] for key in sessions)
    aside = [
        SetAside(n, " ".join(row).strip(), BEFORE_SPEECH)
        for n, row in enumerate(table.above, 1)
        if "".join(row).strip()
    ]
    # A row of totals or of units has an id of its own, but it is no session.
    for key, rows in list(sessions.items()):
        if not any(table.cell(row, column) for _, row in rows for column in ("speaker", "text")):
            aside += [SetAside(n, " ".join(row).strip(), NO_WORDS) for n, row in sessions.pop(key)]
    for key, rows in sessions.items():
        try:
            draft = _draft(table, _in_turn_order(table, rows), order)
        except AmbiguousDate:
            raise
        except InputError as error:
            yield InputError("Row {row}: {cause}", row=rows[0][0], cause=error)
            continue
        if key[-1]:
            # An id that several clients share, like "3" for the third session, is only a title.
            draft.details.setdefault("id" if uses[key[-1]] == 1 else "title", key[-1])
            draft.details["local_id"] = key[-1]
        draft.set_aside[:0], aside = aside, []
        yield draft


def _by_session(table: Table) -> dict[tuple[str, ...], Numbered]:
    """An empty cell repeats the one above it, as a merged cell does."""
    rows = [(table.line_of(i), row) for i, row in enumerate(table.rows) if "".join(row).strip()]
    row_ids = Counter(table.cell(row, "row_id") for _, row in rows)
    del row_ids[""]
    is_session_id = 0 < len(row_ids) <= len(rows) / 4
    id_column = "row_id" if "id" not in table.columns and is_session_id else "id"
    has_id = id_column in table.columns
    dated = not has_id and not re.search(
        times.CLOCK, table.cell(rows[0][1], "date") if rows else ""
    )
    # Two counselors can each have a client with one code.
    parts = [
        "counselor" if "client" in table.columns else "",
        "client",
        "date" if dated else "",
        id_column,
    ]
    sessions: dict[tuple[str, ...], Numbered] = {}
    key: tuple[str, ...] = ("",) * len(parts)
    for number, row in rows:
        if [cell.strip() for cell in row] == table.headings:
            continue
        stated = tuple(table.cell(row, part) for part in parts)
        is_new = has_id and stated[-1] not in ("", key[-1])
        key = stated if is_new else tuple(new or old for new, old in zip(stated, key, strict=True))
        sessions.setdefault(key, []).append((number, row))
    return sessions


def _draft(table: Table, rows: Numbered, order: DateOrder | None) -> Draft:
    details = session_details(table, [row for _, row in rows], order)
    # Only a chat's rows each have a day and a time.
    draft = Draft(
        "Table", details=details, is_typed=not re.match(times.DATE, _stamp(table, rows[0][1]))
    )
    names = [table.cell(row, "speaker").rstrip(":：") for _, row in rows]
    spelling = tidy_names(names)
    slips = slips_among([spelling[name] for name in names])
    spelling = {typed: slips.get(name, name) for typed, name in spelling.items()}
    seen: set[tuple[str, str]] = set()
    stamps, ends, speaker = [], [], None
    for number, row in rows:
        # AnnoMI repeats an utterance once for each of its annotators.
        identity = (table.cell(row, "utterance_id") or str(-number), table.cell(row, "text"))
        if identity in seen:
            continue
        seen.add(identity)
        text = _words(table, row, number, draft)
        named = spelling[table.cell(row, "speaker").rstrip(":：")]
        speaker = named if named and text else speaker
        # In WeChat's export, 1 is a text message.
        is_media = "is_sender" in table.columns and table.cell(row, "kind") not in ("", "1")
        is_note = (
            not named
            and len(text) < 500
            and (STAGE_DIRECTION.fullmatch(text) or TYPISTS_NOTE.fullmatch(text))
        )
        if not text or is_media or is_note:
            reason = NOT_SPEECH if text else NO_WORDS
            draft.set_aside.append(SetAside(number, text or " ".join(row).strip(), reason))
            continue
        labels = (table.cell(row, column) for column in ("label", "strategy", "behavior"))
        label = next(filter(None, labels), None)
        draft.utterances.append(Utterance(speaker, text, label=label, line=number))
        stamps.append(_stamp(table, row))
        ends.append(table.cell(row, "end_time"))
    unit, is_numbered = table.cell(table.headings, "time"), "utterance_id" in table.columns
    add_column_times(draft, stamps, ends, unit=unit, order=order, is_in_order=is_numbered)
    return draft


def _stamp(table: Table, row: list[str]) -> str:
    day = table.cell(row, "date")
    return table.cell(row, "time") or (day if ":" in day else "")


def _in_turn_order(table: Table, rows: Numbered) -> Numbered:
    """A sheet that was sorted by another column still has its turns' numbers."""
    numbers = [table.cell(row, "turn") for _, row in rows]
    if all(x.isdecimal() and len(x) < 9 for x in numbers) and len(set(map(int, numbers))) == len(
        rows
    ):
        return [row for _, row in sorted(zip(map(int, numbers), rows, strict=True))]
    return rows


def _words(table: Table, row: list[str], number: int, draft: Draft) -> str:
    text = table.cell(row, "text")
    spill = [cell for cell in row[len(table.headings) :] if cell.strip()]
    if spill and table.columns["text"] == len(table.headings) - 1:
        # Commas that were typed without quotation marks around the cell.
        return ", ".join([text, *spill])
    if spill:
        draft.warnings.append(
            t("Row {row} has more cells than there are headings. Check its words.", row=number)
        )
    # Our own CSV guards a cell that a spreadsheet would run.
    return text[1:] if re.match("'[=+@-]", text) else text


def _headed_by_roles(rows: Rows) -> Table | None:
    """Such as "Client says" and "咨询师回应"."""
    leads = [
        re.sub(
            r"(?i)[ _]?(?:says|said|text|words|utterance|response|reply|发言|回[应复答]|话语)$",
            "",
            x.strip()[:40],
        )
        for x in (rows[0] if rows else ())
    ]
    places = {str(role): place for place, lead in enumerate(leads) if (role := role_named(lead))}
    is_heading = len(places) == 2 and leads != [x.strip() for x in rows[0]]
    return Table(rows[0], places, rows[1:], []) if is_heading else None


def _is_side_by_side(table: Table) -> bool:
    cells = [table.cell(row, "counselor") for row in table.rows[:200]]
    filled = [cell for cell in cells if cell]
    return len(set(filled)) > 0.6 * len(filled) > 0 and "score" not in table.columns


def _stacked(table: Table) -> Table:
    """A column of words for each speaker becomes one row for each turn."""
    sides = sorted(("counselor", "client"), key=table.columns.__getitem__)
    rows = [
        [side, table.cell(row, side)]
        for row in table.rows
        for side in sides
        if table.cell(row, side)
    ]
    return replace(table, headings=["", ""], columns={"speaker": 0, "text": 1}, rows=rows)


def _by_content(rows: Rows) -> Table | None:
    filled = [row for row in rows[:200] if sum(bool(cell.strip()) for cell in row) > 1]
    width = max(map(len, filled), default=0)
    cells = [
        [row[i].strip() if i < len(row) else "" for row in filled] for i in range(min(width, 60))
    ]
    for speaker, names in enumerate(cells):
        is_role = [bool(role_named(name.rstrip(":："))) for name in names]
        if len(filled) < 2 or sum(is_role) < max(2, 0.8 * (len(filled) - 1)):
            continue
        lengths = sorted(
            (sum(map(str.isalpha, "".join(c))), i) for i, c in enumerate(cells) if i != speaker
        )
        # With two wordy columns, either could be the notes.
        if len(lengths) > 1 and lengths[-2][0] > lengths[-1][0] / 2:
            return None
        start = rows.index(filled[is_role.index(True)])
        columns = {"speaker": speaker, "text": lengths[-1][1]}
        if headed := (find_table(rows[max(start - 1, 0) :], Options(), set()) if start else None):
            others = {k: i for k, i in headed.columns.items() if i not in columns.values()}
            return replace(headed, columns=others | columns, above=rows[: start - 1])
        clocks = (i for i, c in enumerate(cells) if all(re.fullmatch(times.CLOCK, x) for x in c))
        columns |= zip(("time", "end_time"), clocks, strict=False)
        return Table([""] * (min(map(len, filled))), columns, rows, [])
    return None
