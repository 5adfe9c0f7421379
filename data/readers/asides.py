"""What stands in a transcript and was said by nobody: notices, headings, notes and quoted replies."""

import re
from collections.abc import Sequence

from data.readers.parts import ANY_WHEN, HEAD, NEAR_DAY, WEEKDAY, letters_of
from data.readers.times import DATE

_MEDIA = (
    "图片|圖片|照片|表情|动画表情|動畫表情|贴图|貼圖|语音|語音|视频|視頻|影片|文件|檔案|链接|位置|红包|转账|名片"
    "|语音通话|视频通话|語音訊息|语音消息|スタンプ|写真|動画|Photo|Image|Sticker|Voice(?: message)?|Video|File|Album"
)
_SILENCE = (
    "silence|pause|laugh|cr(?:y|ies)|sigh|sob|nod|inaudible|crosstalk|music|noise|recording|blank_audio"
    "|end of|session (?:ends|begins)|沉默|停[顿頓]|笑|哭|[叹嘆][气氣]|[点點][头頭]|[结結]束|音[乐樂]"
)
# A line that is only a note on the sound, like "[silence, 10 seconds]".
STAGE_DIRECTION = re.compile(
    rf"[*_]?[\[(（【](?=.{{0,30}}?(?:{_SILENCE}))[^\])）】]{{1,60}}[\])）】][*_]?", re.I
)
# Whole lines that a tool wrote.
NOTICE = re.compile(
    "|".join(
        [
            rf"\[ ?(?:{_MEDIA})(?:[:： ][^\]]*)?\]|\[(?:in reply to|forwarded from) [^\]]*\]",
            r"<[^<>]{0,30}(?:omitted|omitido|omis|omessi|ausgeschlossen|weggelaten|oculta|省略|忽略"
            r"|略去)[^<>]{0,12}>|<(?:attached|附件)[:：][^<>]*>",
            r"(?:image|video|audio|sticker|gif|document|contact card) omitted",
            r"\S+\.\w{3,4} \(file attached\)|missed (?:voice|video) call|☎.{0,40}",
            r"(?:this message was deleted|you deleted this message|diese nachricht wurde gelöscht"
            r"|se eliminó este mensaje|ce message a été supprimé|此消息已删除|[这這]条消息已删除|此訊息已刪除)[.。]?",
            r"messages (?:and calls|to this chat) are .*end-to-end encrypt.*",
            r".{0,30}(?:撤回了一[条則][消訊]息|已收回訊息| unsent a message\.?| sent an attachment\.)",
            r"(?:reacted to|removed a .{1,8} reaction from) [\"“].*|(?:reacted .{1,4} to your|liked a) message ?",
            r"(?:liked|loved|laughed at|emphasized|disliked|questioned) “.*”|\(edited\)|\d+ repl(?:y|ies)",
            r"(?:like|heart|laugh) \d+|\d+ \w+ reactions?\.?|(?:tapbacks|reactions):|(?:liked|loved|laughed) by \S+",
            r"(?:chatgpt|claude|gemini)(?: can make mistakes\..{0,60}| ?也可能会犯错.{0,30})",
            r".{1,60}\s(?:started|stopped) transcription",
            r"transcribed by https?://\S+",
            r"(?:transcription|meeting) ended after [\d:]+.{0,4}",
            r"this editable transcript was computer generated.*",
            r"(?:[-—=_*~`] ?){3,}|>|(?:\d\d:\d\d )?-!- .*|--- Log (?:opened|closed) .*",
            r"(?:[\[(][\d:]{4,8}[\])] )?[-*=—]{2,4}.{1,40} (?:joined|left|ended) the (?:chat|conversation|meeting)\W{0,5}",
            r".{1,40} has (?:joined|left) the chat\.?",
            r"page \d+(?: of \d+)?|第 ?\d+ ?页(?:.{0,3}共 ?\d+ ?页)?|- \d+ -",
            r"end of (?:transcript|session|recording)\.?|消息(?:分组|对象):.*",
        ]
    ),
    re.I,
)
EDITED_MARK = re.compile(
    r"(?:<(?:This message was edited|此消息已编辑|这条消息已经过编辑)\.?>| \(edited\))$"
)
STAMP_LINE = re.compile(rf"(?:#+ |TC +)?{ANY_WHEN}(?: \(Read by .*\))?")
_FRAME = r"[-—=_*#\[\]【】 ]*"
DAY_LINE = re.compile(
    rf"{_FRAME}(?:(?:{WEEKDAY},? )?(?P<date>{DATE}),? ?(?:{WEEKDAY})?|{NEAR_DAY}){_FRAME}"
)
# Whole lines that a typist adds. In a chat, people write such things themselves.
TYPISTS_NOTE = re.compile(
    "|".join(
        [
            r"[*_]{0,2}(?:\[[^\[\]]+\]|【[^【】]+】|\([^()]+\)|（[^（）]+）|\(\(.+\)\)|<[^<>]+>)[*_]{0,2}",
            r"(?-i:[A-Z][A-Z &/]{5,40})|#{1,6} .+|[-—=*_~]{2,}.{1,80}[-—=*_~]{2,}",
            r"(?:part|section|phase|segment|tape) (?:\d+|[ivx]+|one|two|three)(?: ?[-–—:.] ?[^.?!]{0,60})?",
            r"(?:第.{1,2}(?:部分|[阶階]段)|[一二三四五六]、)[^。？！，]{0,16}",
            r"(?:(?:\w+(?:['’]s)? )?(?:notes?|comments?)|[备備]?[注註]|[批旁][注註])[:：].+",
            r".{0,60}\b(?:page \d+(?: of \d+)?|\(continued\))",
        ]
    ),
    re.I,
)

# How a quoted message opens, and how it closes if it can run over several lines.
_QUOTES = [
    (re.compile(r"Replying to [\"“]|回复 ?[\"“]"), re.compile(r"[\"”]:?$")),
    (re.compile(r"「[^「」:：]{1,40}[:：]"), re.compile(r"」$")),
    (re.compile(r"[\[【(（]?(?:引用|回复|回覆) ?[^:：，。]{0,30}[:：]|[↪↩╭┌]"), None),
]
# "> Name:" alone starts a message in Telegram's copies.
_ANGLE = re.compile(r"> .*[^:：]$")
# WeChat's, below a quotation.
_DASHES = "- - - - -"
QUOTE_AT_THE_END = re.compile(r"\[引用[ :：].{1,400}\]$")
MAY_QUOTE = re.compile(r"^(?:> |- - -|Replying to|「|.?引用|.?回[复覆]|[↪↩╭┌])", re.M)
_LONGEST_QUOTE = 12


def quoted_lines(lines: Sequence[str]) -> set[int]:
    """The lines of earlier messages that replies repeat, by index."""
    found, marked = set[int](), []
    for index in (n for n, line in enumerate(lines) if MAY_QUOTE.match(line)):
        if _ANGLE.match(lines[index]):
            marked.append(index)
        if lines[index].startswith(_DASHES) and index and lines[index - 1].endswith(('"', "”")):
            above = range(index - 1, max(index - _LONGEST_QUOTE, -1), -1)
            found.update(
                range(next((n for n in above if lines[n].startswith(('"', "“"))), index), index)
            )
        for opening, closing in _QUOTES:
            if opening.match(lines[index]):
                below = range(index, min(index + _LONGEST_QUOTE, len(lines)))
                ends = (n for n in below if closing is None or closing.search(lines[n][-3:]))
                found.update(range(index, next(ends, index - 1) + 1))
    # Some set all of the speech in Markdown's quotation marks, so these have to be repeats.
    return found | {n for n in marked if _repeats(lines, n) or len(marked) <= len(lines) / 10}


def _repeats(lines: Sequence[str], index: int) -> bool:
    parts = re.split("[:：] ?", lines[index][:HEAD])
    words = letters_of(max(parts, key=len))[:12]
    return len(words) > 3 and any(
        words in letters_of(x[:2000]) for x in lines[max(index - 40, 0) : index]
    )
