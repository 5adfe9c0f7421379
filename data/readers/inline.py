"""Take out of a turn what is not its speaker's: time stamps, quoted replies, and the other's words."""

import re
from collections.abc import Iterator
from dataclasses import replace

from data.floors import is_listening_sound
from data.readers import asides, times
from data.readers.draft import QUOTED, TIME_STAMP, Draft, SetAside, Utterance
from data.readers.parts import CLOSE, OPEN, UNTIL
from data.readers.speakers import Cast, is_surely_speaker

_LONG_CLOCK = rf"(?=\d{{1,2}}:\d\d:\d\d){times.CLOCK}"
# Nobody says a time in brackets, or one with seconds. "At 3:30" is speech, and
# "[inaudible 00:01:33]" is one note.
_STAMP = re.compile(
    rf" ?(?:{OPEN}(?:at )?({times.CLOCK}){UNTIL}{CLOSE}|(?<![\w:])(?<!at )(?=0)({_LONG_CLOCK}){UNTIL}(?![\w:\])）]))"
)
# These are stamps only where most turns have one.
_LEADING = re.compile(rf"^(?:[*-] )?({times.TIME}){UNTIL}(?:\s+[-–—|] |\s+|$)", re.M)
_TRAILING = re.compile(rf"\s({times.CLOCK})$")
_PAIRS = list(zip("([（【{<", ")]）】}>", strict=True))
_BRACKETED = "|".join(rf"\{a}{{1,2}}([^\{a}\{b}]{{1,400}})\{b}{{1,2}}" for a, b in _PAIRS)
_ASIDE = re.compile(rf"{_BRACKETED}|(?<![\w:/])/{{1,2}}([^/]{{1,200}})/{{1,2}}(?!\w)")
_OPENING = re.compile(r"[(\[（【{</]")
_LABELLED = re.compile(r"\s*([^:：]{1,40}?) ?[:：]\s*(.+)", re.S)
# Where a sentence has ended, or a gap was left.
_BREAK = r"(?:(?<=[.?!…\"”’)\]—-])\s++|(?<=[。？！…”）.?!])\s*+|\t|(?<! )  ++| [/|]{1,2} |\n|^)"
_MARKED = rf"{OPEN}{times.CLOCK}{CLOSE}"
_WORD_AND_COLON = re.compile(rf"{_BREAK}(?:{_MARKED} ?)?([^\W\d]{{1,12}}(?: ?\d{{1,3}})?) ?[:：]")


def is_interjection(line: str) -> bool:
    found = _LABELLED.match(line.strip("([（【<*_"))
    return bool(found and (is_surely_speaker(found[1]) or len(found[1]) == 1))


def take_out_stamps(draft: Draft) -> None:
    said = draft.utterances
    leading, trailing = (
        sum(bool(find(u.text)) for u in said) > max(0.6 * len(said), 2)
        for find in (_LEADING.match, lambda text: _TRAILING.search(text[-20:]))
    )
    was_untimed, ended = all(u.time is None for u in said), None
    for utterance in said:
        text = utterance.text
        if utterance.time is None:
            utterance.time = ended
        ended = None
        if ":" not in text and "：" not in text:
            continue
        patterns = [_STAMP, *[_LEADING] * leading, *[_TRAILING] * trailing]
        for pattern in patterns:
            for found in pattern.finditer(text):
                time = times.seconds_in(found[found.lastindex or 0])
                if found.start() == 0:
                    utterance.time = time
                elif found.end() == len(text):
                    utterance.end_time = ended = time
                else:
                    draft.set_aside.append(SetAside(utterance.line, found[0].strip(), TIME_STAMP))
            text = pattern.sub("", text).strip()
        utterance.text = text
    if was_untimed and (next((u.time for u in said if u.time is not None), 0) > 4 * 3600):
        for utterance, time in zip(said, times.since_first([u.time for u in said]), strict=True):
            utterance.time, utterance.end_time = time, None


def take_out_quotes(draft: Draft) -> None:
    for utterance in (u for u in draft.utterances if u.text.endswith("]")):
        if found := asides.QUOTE_AT_THE_END.search(utterance.text):
            draft.set_aside.append(SetAside(utterance.line, found[0], QUOTED))
            utterance.text = utterance.text[: found.start()]
    for utterance in (u for u in draft.utterances if asides.MAY_QUOTE.search(u.text)):
        lines = utterance.text.split("\n")
        quoted = asides.quoted_lines(lines) | {n for n, x in enumerate(lines) if x.startswith("> ")}
        quoted |= {n + 1 for n in quoted if asides.NOTICE.fullmatch("".join(lines[n + 1 : n + 2]))}
        draft.set_aside += [SetAside(utterance.line, lines[n], QUOTED) for n in sorted(quoted)]
        utterance.text = "\n".join(x for n, x in enumerate(lines) if n not in quoted).strip()


def give_words_to_their_speakers(draft: Draft) -> None:
    """Two speakers on a line, and the listener's words in brackets, become turns of their own."""
    names = draft.speakers
    if len(names) > 12:
        return
    # With its line breaks lost, a file names the second speaker only in the middle of lines.
    found = (
        (x for u in draft.utterances for x in _WORD_AND_COLON.findall(u.text))
        if len(names) < 2
        else ()
    )
    cast = Cast([*names, *dict.fromkeys(x for x in found if is_surely_speaker(x))][:400])
    label = re.compile(rf"{_BREAK}((?:{_MARKED} ?)?)\**({cast.pattern})\** ?[:：]\**\s*")
    draft.utterances = [
        part
        for utterance in draft.utterances
        for turn in _cut_at_labels(utterance, label, cast)
        for part in _cut_at_interjections(turn, cast)
    ]


def _cut_at_labels(utterance: Utterance, label: re.Pattern[str], cast: Cast) -> list[Utterance]:
    if ":" not in utterance.text and "：" not in utterance.text:
        return [utterance]
    first, *rest = label.split(utterance.text)
    labelled = zip(rest[::3], rest[1::3], rest[2::3], strict=True)
    later = [(cast.named(name), stamp + words) for stamp, name, words in labelled]
    return _parts(utterance, [(utterance.speaker, first), *later])


def _cut_at_interjections(utterance: Utterance, cast: Cast) -> list[Utterance]:
    def pieces() -> Iterator[tuple[str | None, str]]:
        start = 0
        for found in _ASIDE.finditer(utterance.text):
            words = found[found.lastindex or 0]
            if labelled := _LABELLED.fullmatch(words):
                speaker, words = cast.named(labelled[1]), labelled[2]
            else:
                speaker = cast.other_than(utterance.speaker) if is_listening_sound(words) else None
            if speaker:
                yield utterance.speaker, utterance.text[start : found.start()]
                yield speaker, words
                start = found.end()
        yield utterance.speaker, utterance.text[start:]

    return _parts(utterance, list(pieces())) if _OPENING.search(utterance.text) else [utterance]


def _parts(whole: Utterance, pieces: list[tuple[str | None, str]]) -> list[Utterance]:
    if len(pieces) == 1:
        return [whole]
    parts: list[Utterance] = []
    for speaker, text in ((speaker, text.strip()) for speaker, text in pieces):
        own = next((x for x in reversed(parts[-3:]) if x.speaker == speaker), None)
        if own and not re.search(r"\w", text):
            own.text += text  # The full stop after a bracket.
        elif text:
            label = whole.label if speaker == whole.speaker else None
            parts.append(Utterance(speaker, text, label=label, line=whole.line))
    if parts:
        parts[0] = replace(parts[0], time=whole.time)
    return parts
