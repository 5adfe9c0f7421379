"""Find a table's heading row, and what each column holds."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from data.errors import InputError
from data.ratings import checked_rating, require_usable
from data.readers import times
from data.readers.draft import MAX_FILE_BYTES, MAX_LINES, DateOrder, Options

Rows = list[list[str]]

# In order of preference, with case, spaces and punctuation taken out.
_HEADINGS = {
    "speaker": "role speakerrole interlocutor speaker speakername speakerlabel who 角色 身份 说话人 說話人 "
    "说话者 发言人 發言人 发言者 讲话人 remark nickname sendername sender from author participant person "
    "发送人 发送者 昵称 speakerid name 姓名",
    "text": "text utterance utterancetext verbatim transcript content strcontent message messagetext "
    "sentence speech dialogue dialog statement said whatwassaid words quote body 内容 內容 文本 对话内容 "
    "對話內容 发言内容 發言內容 谈话内容 咨询内容 逐字稿 对话 對話 发言 發言 话语 句子 消息 消息内容 原文 文字 line",
    "time": "time start starttime timestamp timecode strtime begin begintime startms starttimems timems onset datetime seconds sentat createdat 时间 時間 "
    "开始时间 開始時間 时间戳 发送时间",
    "end_time": "end endtime endms endtimems stop 结束时间 結束時間",
    "id": "sessionid transcriptid conversationid dialogueid dialogid chatid session conversation "
    "sessionno sessionnumber sessionnr sessionnum sessioncode convid interview interviewid interviewno "
    "咨询次数 次数 场次 会谈次数 会话id 会话编号 會話編號 对话id 对话编号 咨询编号 会谈编号 会话 会谈",
    "row_id": "id 编号 編號",
    "turn": "turn turnno turnnumber turnid turnindex order seq sequence 序号 序號 话轮",
    "label": "label labels code category skill skillused 标签 標籤 编码 編碼 类别",
    "strategy": "strategy counselorstrategy 策略 咨询师策略",
    "behavior": "behavior behaviour clientbehavior 行为 行為 来访者行为",
    "counselor": "counselor counsellor therapist counselorid counsellorid therapistid counselorname "
    "therapistname clinician 咨询师 諮商師 咨询师编号 咨询师姓名 治疗师",
    "client": "client patient clientid patientid clientname patientname 来访者 來訪者 来访者编号 来访者姓名 个案 個案",
    "date": "sessiondate dateofsession date day 日期 咨询日期 会谈日期",
    "score": "score rating clientrating clientscore sessionrating totalscore total srs wai 评分 評分 得分 分数 总分",
    "score_min": "scoremin ratingmin scalemin min minimum 最低分",
    "score_max": "scoremax ratingmax scalemax max maximum outof 最高分 满分",
    "lower_is_better": "lowerisbetter",
    "tags": "tags tag miquality",
    "title": "title videotitle 标题 標題",
    "utterance_id": "utteranceid",
    "kind": "type",
    "is_sender": "issender",
}
_SEARCHED_ROWS = 30
MISSING = ("", "na", "n/a", "nan", "null", "none", "-", "—", "?", "#n/a")


@dataclass(frozen=True)
class Table:
    headings: list[str]
    columns: dict[str, int]
    rows: Rows
    # The rows above the headings.
    above: Rows

    def cell(self, row: Sequence[str], column: str) -> str:
        index = self.columns.get(column, len(row))
        return row[index].strip() if index < len(row) else ""

    def line_of(self, row_index: int) -> int:
        return len(self.above) + 2 + row_index

    def date_order(self, options: Options) -> DateOrder | None:
        cells = (self.cell(row, column) for row in self.rows for column in ("date", "time"))
        return options.date_order or times.order_shown_by(
            c for c in cells if re.match(times.DATE, c)
        )


def find_table(rows: Rows, options: Options, *needed: set[str]) -> Table | None:
    """The first row that names all the columns of one of the `needed` sets is the heading."""
    for index, row in enumerate(rows[:_SEARCHED_ROWS]):
        headings = [_squash(cell) for cell in row]
        columns = {
            column: headings.index(_squash(heading))
            for column, heading in options.columns.items()
            if _squash(heading) in headings
        }
        for column, names in _HEADINGS.items():
            free = [headings.index(name) for name in names.split() if name in headings]
            free = [place for place in free if place not in columns.values()]
            filled = [
                p
                for p in free
                if any(r[p : p + 1] not in ([], [""]) for r in rows[index + 1 : index + 200])
            ]
            if free and column not in columns:
                columns[column] = (filled or free)[0]
        if any(wanted <= columns.keys() for wanted in needed):
            return Table([cell.strip() for cell in row], columns, rows[index + 1 :], rows[:index])
    return None


def _squash(heading: str) -> str:
    """ "Start time (s)" and "start_time" are one heading."""
    return re.sub(r"[\W_]+", "", re.sub(r"(?s)(?<=\w)\s*[(（\[].*", "", heading[:80].casefold()))


def _range_in(heading: str) -> tuple[str, str]:
    """The scale in "Score (4-20)"."""
    found = re.search(
        r"[(（\[]\s*(\d{1,2})\s*(?:[-–—~～至到]|to)\s*(\d{1,3})\s*分?\s*[)）\]]", heading
    )
    return (found[1], found[2]) if found else ("", "")


def delimiters_by_likelihood(lines: list[str]) -> list[str]:
    sample = [line[:2000] for line in lines[:200]]
    marks = [mark for mark in "\t;,|" if any(mark in line for line in sample)]
    return sorted(marks, key=lambda mark: -sum(mark in line for line in sample))


def delimited_rows(lines: list[str], delimiter: str) -> Rows:
    if delimiter == "|":
        rows = [
            re.sub(r"^\|(.*)\|$", r"\1", line.strip()).replace("<br>", "\n").split("|")
            for line in lines
        ]
        return [
            [] if re.fullmatch(r"[ :-]*", "".join(r)) else [c.strip(" *") for c in r] for r in rows
        ]
    csv.field_size_limit(MAX_FILE_BYTES)
    if sum(line.count(delimiter) for line in lines) > 10 * MAX_LINES:
        raise InputError(
            "It has over {limit:,} cells. Split it into smaller files.", limit=10 * MAX_LINES
        )
    text = "\n".join(lines)

    def parsed(**style: Any) -> Rows:
        return list(
            csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, **style)
        )

    try:
        return parsed(strict=True)
    except csv.Error:
        # A tab-separated file is seldom quoted, so there a quotation mark is the speaker's own.
        if delimiter == "\t":
            return parsed(quoting=csv.QUOTE_NONE)
    rows = parsed()
    if any(
        cell.count("\n") and cell.count(delimiter) >= cell.count("\n") and text.count('"') % 2
        for row in rows
        for cell in row
    ):
        raise InputError(
            "A quotation mark is never closed, so rows run together. Save the file again from a spreadsheet."
        )
    return rows


def session_details(table: Table, rows: Rows, order: DateOrder | None) -> dict[str, Any]:
    """The fields of `Session` that these rows state, each from the first row that has it."""

    def first(column: str) -> str:
        return next(filter(None, (table.cell(row, column) for row in rows)), "")

    def number(column: str, spelling: str) -> float | None:
        if spelling.lower() in MISSING:
            return None
        if (value := times.parse_number(spelling)) is None:
            raise InputError('The "{column}" cell is not a number.', column=column)
        return value

    details: dict[str, Any] = {key: first(key) for key in ("counselor", "client", "title")}
    if stated := first("date") or (first("time") if re.match(times.DATE, first("time")) else ""):
        details["date"] = times.parse_date(stated, order)
    score, _, out_of = ("" if first("score").lower() == "n/a" else first("score")).partition("/")
    low, high = _range_in(table.cell(table.headings, "score")) if score else ("", "")
    rating = (
        number("score", score),
        number("score_min", first("score_min") or low),
        number("score_max", first("score_max") or out_of or high),
    )
    require_usable(*rating)
    details["score"], details["score_min"], details["score_max"] = checked_rating(*rating)
    details["tags"] = tuple(
        tag.strip() for tag in re.split("[,;，；]", first("tags")) if tag.strip()
    )
    if first("lower_is_better"):
        details["lower_is_better"] = first("lower_is_better").lower() in ("1", "true", "yes", "是")
    return {key: value for key, value in details.items() if value not in (None, "", ())}
