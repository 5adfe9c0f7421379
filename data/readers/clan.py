"""Read CHAT, the format of CLAN and TalkBank."""

import re

from data.readers.draft import NOT_SPEECH, Draft, SetAside, Utterance
from data.readers.parts import clean_line, join_pieces

_TIER = re.compile(r"\*(\w{1,12}):\s*(.*)", re.S)
_BULLET = re.compile(r"[\x15•](\d{1,9})_(\d{1,9})[\x15•]")
# Notes in brackets, pauses, events, and the marks for overlap, fillers and broken-off speech.
_CODES = re.compile(
    r"\[[^\[\]]{0,200}\]|\(\.{1,3}\)|&=\S+|&[-+~]|[<>⌈⌉⌊⌋]|(?<!\S)\+[/\",^+<]*|@\w+"
)


def is_clan(lines: list[str]) -> bool:
    return any(line.startswith(("@Begin", "@Participants:")) for line in lines[:8])


def read_clan(lines: list[str]) -> Draft:
    draft, tiers = Draft("CLAN"), list[tuple[int, list[str]]]()
    for number, line in enumerate(lines, 1):
        if not tiers or line.startswith(("*", "%", "@")):
            tiers.append((number, []))
        tiers[-1][1].append(clean_line(line))
    for number, text in ((number, join_pieces(pieces)) for number, pieces in tiers):
        if not (tier := _TIER.fullmatch(text)):
            draft.set_aside += [SetAside(number, text, NOT_SPEECH)] * bool(text)
            continue
        marks = [int(ms) / 1000 for pair in _BULLET.findall(text) for ms in pair]
        words = _BULLET.sub("", tier[2])
        notes = (x for x in _CODES.findall(words) if re.search(r"\w", x))
        draft.set_aside += [SetAside(number, note, NOT_SPEECH) for note in notes]
        words = join_pieces(_CODES.sub("", words).split())
        start, end = (marks[0], marks[-1]) if marks else (None, None)
        draft.utterances.append(Utterance(tier[1], words, start, end_time=end, line=number))
    return draft
