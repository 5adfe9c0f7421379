"""Signs that a file was misread, whatever its kind. Each warning names lines and a cause."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from data.i18n import t, translatable
from data.readers import times
from data.readers.draft import (
    AFTER_SPEECH,
    BEFORE_SPEECH,
    NOT_SPEECH,
    Draft,
    Utterance,
    speaker_changes,
)
from data.readers.parts import letters_of
from data.readers.speakers import Cast, could_be_name, is_close, is_surely_speaker

_LINES_NAMED = 8
_LEAST_REPEAT, _LOOK_BACK = 24, 6
_STAMP = re.compile(
    rf"\d:\d\d:\d\d(?![\])）])|\n(?:{times.TIME}|{times.DATE})$|^{times.TIME}\n|\d ?-+> ?\d|\d{{3,}}_\d{{3,}}|[\[(]\d+(?:['′m]\d+[\"″s]|\.\d+s?[-, ]+\d+\.\d+s?)[\])]",
    re.M,
)
_CODE = re.compile(
    r"(?:=[0-9A-F]{2}){2}|</?[a-z]{1,6}[ >/.]|\{\\|\\[a-z]{1,4}\d|&(?:[a-z]{2,6}|#\d+);|\ufffd|Ã[\x80-\xbf]|â[€\x80]|[\x00-\x08\x0e-\x1f]"
)
_LABEL = re.compile(r"^([^\s:：\d]{1,15}(?: [A-Z]\w{0,14}| \d)?) ?[:：](?!//)", re.M)
_NUMBERED = re.compile(r"(\d{1,4})[.)]?\s")

_CAUSES = {
    "name": translatable("Line {lines}: a speaker's name and a colon stand inside another's turn. If someone else speaks there, start a new line."),
    "label": translatable("Line {lines} starts like a new speaker, but was read as the last one going on."),
    "stamp": translatable("Line {lines}: a time or a date stands among the words, and was read as speech."),
    "code": translatable("Line {lines}: tags or garbled characters were read as speech. Check the encoding, or export the file again as plain text."),
    "repeat": translatable("Line {lines} repeats earlier words. If it is a quotation or a rolling caption, it is counted twice."),
    "number": translatable("Line {lines}: most turns start with a number, which was read as speech."),
    "once": translatable("Line {lines}: a speaker appears only here, with a name close to another's. If it is a slip, give both the same role."),
    "run": translatable("From line {lines} on, one speaker has nearly all the turns in a row. The rows may be out of order, or names may be missing."),
    "aside": translatable("Much of the file was set aside as not speech, from line {lines} on. Check that none of it was said."),
}  # fmt: skip


def doubts_about(draft: Draft) -> list[str]:
    said = draft.utterances
    found = {
        "name": _names_inside(draft),
        "label": _labels_inside(draft) if draft.is_typed and draft.speakers else [],
        "stamp": _matching(said, _STAMP) if draft.is_typed else _clock_lines(said),
        "code": _matching(said, _CODE),
        "repeat": _repeats(said),
        "number": _counting(said),
        "once": _near_namesakes(said),
        "run": [] if draft.is_captions else _long_run(said),
        "aside": _much_set_aside(draft),
    }
    listed = {cause: list(dict.fromkeys(lines)) for cause, lines in found.items()}
    return [
        t(_CAUSES[cause], lines=", ".join(str(n or "?") for n in lines[:_LINES_NAMED]))
        for cause, lines in listed.items()
        if lines
    ]


Lines = Iterable[int | None]


def _matching(said: list[Utterance], pattern: re.Pattern[str]) -> Lines:
    return (u.line for u in said if pattern.search(u.text))


def _clock_lines(said: list[Utterance]) -> Lines:
    """In a chat, people do answer with a time alone."""
    return _matching([u for u in said if "\n" in u.text], _STAMP)


def _counting(said: list[Utterance]) -> Lines:
    found = [(int(x[1]), u.line) for u in said if (x := _NUMBERED.match(u.text))]
    rising = [line for (before, _), (number, line) in pairwise(found) if number > before]
    return rising if len(rising) > max(3, len(said) / 2) else []


def _names_inside(draft: Draft) -> Lines:
    names = [name for name in draft.speakers[:40] if not name.isdigit()]
    if not names:
        return []
    pattern = re.compile(rf"(?<![A-Za-z])(?:{Cast(names).pattern}) ?[:：](?![/\\])")
    return _matching([u for u in draft.utterances if ":" in u.text or "：" in u.text], pattern)


def _labels_inside(draft: Draft) -> Iterator[int | None]:
    for utterance in (u for u in draft.utterances if "\n" in u.text):
        for found in _LABEL.finditer(utterance.text, utterance.text.index("\n")):
            if could_be_name(found[1]):
                yield utterance.line and utterance.line + utterance.text.count(
                    "\n", 0, found.start()
                )
                break


def _repeats(said: list[Utterance]) -> Iterator[int | None]:
    recent: list[str] = []
    for utterance in said:
        for line in utterance.text[:2000].split("\n"):
            letters = letters_of(line)
            least = _LEAST_REPEAT if letters.isascii() else _LEAST_REPEAT // 2
            # A counselor echoes a phrase, but not a whole long line to the letter.
            if len(letters) >= least:
                if any(x in letters or letters in x for x in recent[-_LOOK_BACK:]):
                    yield utterance.line
                recent.append(letters)


def _near_namesakes(said: list[Utterance]) -> Lines:
    counts = Counter(u.speaker for u in said if u.speaker)
    usual = [name for name, count in counts.most_common(12) if count > 2]
    rare = {
        name
        for name, count in counts.items()
        if count == 1 and not is_surely_speaker(name) and any(is_close(name, x) for x in usual)
    }
    return (u.line for u in said if u.speaker in rare)


def _long_run(said: list[Utterance]) -> Lines:
    return [said[0].line] if speaker_changes(said) == 1 and len(said) >= 8 else []


def _much_set_aside(draft: Draft) -> Lines:
    aside = [x for x in draft.set_aside if x.reason in (BEFORE_SPEECH, AFTER_SPEECH, NOT_SPEECH)]
    size, kept = sum(len(x.text) for x in aside), sum(len(u.text) for u in draft.utterances)
    return [aside[0].line] if size > max(kept / 2, 600) else []
