"""How each tool writes the line that starts a turn, and what it adds that nobody said.

A new layout is one more entry in `LAYOUTS`. Its pattern may have the groups `name`, `date`, `time`
and `text`; the lines below it, up to the next match, are the rest of the turn.
"""

import re
from dataclasses import dataclass

from data.readers.times import CLOCK, DATE, DOTTED_TIME, TIME


@dataclass(frozen=True)
class Layout:
    name: str
    pattern: str
    # Times are the time of day, not the time into a recording.
    wall_clock: bool = False
    is_captions: bool = False
    # Ordinary speech can look like this too, so each name has to prove itself.
    is_loose: bool = False
    # A match with no name is a notice of the tool's, and not the last speaker going on.
    nameless_is_notice: bool = False


_NAME = r"(?P<name>[^\s:：][^:：\t]{0,59}?)"
_TEXT = r"\s*(?P<text>.*)"
_WHEN = rf"(?:(?P<date>{DATE})[,T]? ?)?(?P<time>{TIME})"
_DATED = rf"(?P<date>{DATE})[,،]? (?:(?:à|um|at|às) )?(?P<time>{TIME}|{DOTTED_TIME})"
_DATED_AFTER = rf"(?P<time>{TIME}),? (?P<date>{DATE})"
_STAMP_FIRST = rf"(?:[\[(（【]?{_WHEN}(?: ?[-–] ?{CLOCK})?[\])）】]?[ \t]*[-–|]?[ \t]*)?"
_LIST_MARK = r"(?:(?:[-*•>]|#{1,6}|\d{1,4}[.)]?)[ \t]{1,8}|\d{1,4}[、．])?"
_BOLD = r"(?:\*\*|__|\*)?"
_CHAT = {"wall_clock": True, "nameless_is_notice": True}

# On a tie the earlier one wins, so the more particular come first.
LAYOUTS = [
    Layout("WhatsApp", rf"\[{_DATED}\] (?:~ ?)?(?:{_NAME}[:：](?: |$))?{_TEXT}", **_CHAT),
    Layout("WhatsApp", rf"\[{_DATED_AFTER}\] (?:{_NAME}[:：](?: |$))?{_TEXT}", **_CHAT),
    Layout("WhatsApp", rf"{_DATED} [-–] (?:{_NAME} ?[:：](?: |$))?{_TEXT}", **_CHAT),
    Layout(
        "Zoom chat",
        rf"{_WHEN}\s+(?:From|Von|De|来自|從|从)\s+{_NAME}"
        rf"(?:\s+(?:[Tt]o|an|à|para|对|到|至)\s+[^:：]{{1,80}}?)?\s*[:：]{_TEXT}",
        wall_clock=True,
    ),
    Layout("Zoom captions", rf"\[{_NAME}\] {_WHEN}", wall_clock=True, is_captions=True),
    Layout(
        "QQ",
        rf"{_DATED} (?:【[^】]*】)?{_NAME} ?(?:\(\d{{4,}}\)|<[^<>]+>)?",
        wall_clock=True,
    ),
    Layout("QQ", rf"{_NAME}[:：] \d\d-\d\d (?P<time>{TIME})", wall_clock=True),
    Layout("Rev or Tencent Meeting", rf"{_NAME}[:：]?\t{_WHEN}\t{_TEXT}"),
    Layout("WeChat", rf"{_NAME}:? {{1,4}}[(（]?{_DATED}[)）]?:?", wall_clock=True),
    Layout("Rev or Tencent Meeting", rf"{_NAME}? ?[(（\[]{_WHEN}[)）\]] ?(?:[:：]|$){_TEXT}"),
    Layout(
        "Name and time above the words", rf"{_BOLD}{_NAME}{_BOLD}[:：]?[ \t]{{1,8}}{_WHEN}{_BOLD}"
    ),
    Layout("Time and name above the words", rf"\[?{_WHEN}\]?[ \t]{{1,8}}{_NAME}", is_loose=True),
    Layout(
        "Speaker: text",
        rf"{_STAMP_FIRST}{_LIST_MARK}{_BOLD}{_NAME}{_BOLD} ?[:：](?!//)(?:\*\*|__|\*(?= ))?{_TEXT}",
        is_loose=True,
    ),
    Layout("[Speaker] text", rf"{_STAMP_FIRST}[\[【<]{_NAME}[\]】>]{_TEXT}", is_loose=True),
    Layout("Bold speaker", rf"{_STAMP_FIRST}\*\*{_NAME}\.?\*\*[ .–—-]*{_TEXT}", is_loose=True),
    Layout(
        "Speaker - text",
        rf"(?P<name>(?:T|Th|C|CO|CL|P|[咨访訪师師])\d{{1,4}})[.、 ]{_TEXT}",
        is_loose=True,
    ),
    Layout("Speaker - text", rf"{_STAMP_FIRST}{_NAME}(?:\t| [-–—>] |—){_TEXT}", is_loose=True),
    Layout("Speaker on its own line", rf"(?:#{{1,6}} )?{_NAME}(?<![.,…])", is_loose=True),
]

_MEDIA = (
    "图片|圖片|照片|表情|动画表情|動畫表情|贴图|貼圖|语音|語音|视频|視頻|影片|文件|檔案|链接|位置|红包|转账|名片"
    "|语音通话|视频通话|Photo|Image|Sticker|Voice|Video|File"
)
_SILENCE = (
    "silence|pause|laugh|cr(?:y|ies)|sigh|sob|nod|inaudible|crosstalk|music|noise|recording"
    "|end of|session (?:ends|begins)|沉默|停[顿頓]|笑|哭|[叹嘆][气氣]|[点點][头頭]|[结結]束"
)
# A line that is only a note on the sound, like "[silence, 10 seconds]".
STAGE_DIRECTION = re.compile(
    rf"[*_]?[\[(（【](?=.{{0,30}}?(?:{_SILENCE}))[^\])）】]{{1,60}}[\])）】][*_]?", re.I
)
# Whole lines that a tool wrote.
NOTICE = re.compile(
    "|".join(
        [
            rf"\[(?:{_MEDIA})(?:[:： ][^\]]*)?\]",
            r"<[^<>]{0,30}(?:omitted|omitido|omis|omessi|ausgeschlossen|weggelaten|oculta|省略|忽略"
            r"|略去)[^<>]{0,12}>|<(?:attached|附件)[:：][^<>]*>",
            r"(?:image|video|audio|sticker|gif|document|contact card) omitted",
            r"\S+\.\w{3,4} \(file attached\)|missed (?:voice|video) call",
            r"(?:this message was deleted|you deleted this message|diese nachricht wurde gelöscht"
            r"|se eliminó este mensaje|ce message a été supprimé|此消息已删除|[这這]条消息已删除|此訊息已刪除)[.。]?",
            r"messages (?:and calls|to this chat) are .*end-to-end encrypt.*",
            r".{0,30}撤回了一[条則][消訊]息",
            r"(?:replying to|reacted to|removed a .{1,8} reaction from) [\"“].*",
            r".{1,60}\s(?:started|stopped) transcription",
            r"transcribed by https?://otter\.ai",
            r"(?:transcription|meeting) ended after [\d:]+.{0,4}",
            r"this editable transcript was computer generated.*",
            rf"[-—=_*]{{3,}}(?: *{DATE} *[-—=_]{{3,}})?",
            r"page \d+(?: of \d+)?|第 ?\d+ ?页(?:.{0,3}共 ?\d+ ?页)?",
            r"end of (?:transcript|session|recording)\.?|消息(?:分组|对象):.*",
        ]
    ),
    re.I,
)
DATED_STAMP = re.compile(_DATED)
EDITED_MARK = re.compile(r"<(?:This message was edited|此消息已编辑|这条消息已经过编辑)\.?>$")
