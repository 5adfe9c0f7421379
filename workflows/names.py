"""The ways in which one person's name is said."""

import re

from data.language import count_han
from data.pseudonyms import is_pseudonym
from data.readers.speakers import is_surely_speaker

_TITLES = (
    "老师",
    "老師",
    "医生",
    "醫生",
    "先生",
    "女士",
    "小姐",
    "太太",
    "同学",
    "同學",
    "教授",
    "主任",
    "阿姨",
    "叔叔",
    "大夫",
    "妈妈",
    "爸爸",
)
_NOT_A_NAME = re.compile(
    r"(?i)dr|mr|mrs|ms|mx|miss|prof|the|and|van|von|der|del|bin|phd|lcsw|iphone|ipad|she|her|him|they|them"
    rf"|me|you|guest|host|teacher|student|speaker|person|client|patient|counsell?or|therapist|{'|'.join(_TITLES)}|学生|學生|对方|自己"
)


def is_a_name(name: str) -> bool:
    """A speaker's "A", "甲", "Teacher" or "Client 2" is not, and in speech means something else."""
    name = name.strip(" .")
    return len(name) > 1 and not (
        _NOT_A_NAME.fullmatch(name) or is_surely_speaker(name) or is_pseudonym(name)
    )


def own_forms(name: str) -> list[str]:
    """The whole name, and the parts of it that are not the family's."""
    name = name.strip()
    if _is_chinese(name):
        has_given_name = len(name) == 3 and not name.endswith(_TITLES)
        return [name, name[1:]] if has_given_name else [name]
    return list(dict.fromkeys([name, *(_parts(name)[:-1] or _parts(name)[: not _is_titled(name)])]))


def surname_forms(name: str) -> list[str]:
    name = name.strip()
    if _is_chinese(name):
        if len(name) > 3 or (name[0] in "小老阿" and len(name) > 2):
            return []
        surname = name[1:] if name[0] in "小老阿" else name[0]
        forms = [f"小{surname}", f"老{surname}", *(surname + title for title in _TITLES[:6])]
        return [
            form
            for form in forms
            if form != name and name[0] != "阿" and not _NOT_A_NAME.fullmatch(form)
        ]
    return _parts(name)[-1:] if len(_parts(name)) > 1 or _is_titled(name) else []


def is_same_name(found: str, speaker: str) -> bool:
    """ "Odell Quince" is the speaker who signs as "Odell". "Tom Quince" is not "Odell Quince"."""
    if _is_chinese(found.strip()) or _is_chinese(speaker.strip()):
        return found in own_forms(speaker) or speaker in own_forms(found)
    ours, theirs = ([part.casefold() for part in _parts(name)] for name in (found, speaker))
    shorter, longer = sorted((ours, theirs), key=len)
    is_titled = _is_titled(found) or _is_titled(speaker)
    return (
        bool(shorter) and not is_titled and shorter[0] == longer[0] and set(shorter) <= set(longer)
    )


def _is_chinese(name: str) -> bool:
    return 0 < count_han(name) == len(name)


def _is_titled(name: str) -> bool:
    return bool(re.match(r"(?i)(?:dr|mrs?|ms|mx|miss|prof)\b", name.strip()))


def _parts(name: str) -> list[str]:
    """The surname last, also in "Quince, Odell"."""
    ordered = " ".join(reversed(name.split(",", 1)))
    words = re.findall(r"[^\W\d_][^\W\d_]+(?:['’-][^\W\d_]{2,})*", ordered)
    return [word for word in words if not _NOT_A_NAME.fullmatch(word)]
