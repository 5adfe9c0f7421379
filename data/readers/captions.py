"""Read timed cues: WebVTT, SRT, and their looser relatives from Teams, Whisper and YouTube."""

import html
import re
from collections import Counter
from dataclasses import dataclass

from data.readers.asides import STAGE_DIRECTION
from data.readers.draft import (
    BEFORE_SPEECH,
    NOT_SPEECH,
    REPEATED,
    Draft,
    SetAside,
    Utterance,
    check_turn_count,
)
from data.readers.parts import clean_line, join_pieces
from data.readers.repeats import carried_lines
from data.readers.speakers import (
    could_be_name,
    is_surely_speaker,
    real_speakers,
    slips_among,
    tidy_names,
)
from data.readers.times import CLOCK, seconds_in

_TIMING = re.compile(
    rf"\[?({CLOCK})(?:\s*(?:--?|[–—])>\s*|,(?=\d+:\d\d:\d\d\.))({CLOCK})(?:\](.*)|\s.*)?"
)
# SubStation Alpha: a layer, two times, a style, a name, three margins, an effect and the words.
_EVENT = re.compile(rf"Dialogue: ?[^,]*,({CLOCK}),({CLOCK}),[^,]*,([^,]*),(?:[^,]*,){{4}}(.*)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,80})?\s([^<>]{1,80})>")
_MARKUP = re.compile(
    r"</?(?:[vcibu]|font|lang|ruby|span|em|strong)(?:[ .][^<>]{0,120})?>|<rt>[^<>]*</rt>|<[\d:.]+>|\{\\[^{}]{0,200}\}",
    re.I,
)
_PREFIX = re.compile(
    r"(?:>> ?|- ?)?(?:[\[(【（]([^\[\]()]{1,40})[\])】）][:：]?|([^:：]{1,60})[:：](?!\d\d))\s*"
)
_IDENTIFIER = re.compile(r"\d+|[0-9a-f-]{30,}(?:/[\d-]+)?")
# Webex's.
_NAMED_IDENTIFIER = re.compile(r'\d+ "([^"<>]{1,80})" \(\d+\)')
_COMMENT = re.compile(r"(?:NOTE|STYLE|REGION)\b")


@dataclass(slots=True)
class _Cue:
    line: int
    time: float | None
    end_time: float | None
    lines: list[str]


def has_cues(lines: list[str]) -> bool:
    return any(_TIMING.fullmatch(x.strip()[:400]) or _EVENT.match(x[:400]) for x in lines[:60])


def read_captions(raw_lines: list[str]) -> Draft:
    draft = Draft("Captions", is_captions=True, is_typed=True)
    cues = _cues([clean_line(line) for line in raw_lines], draft)
    check_turn_count(len(cues) // 5)
    lines_of = [_without_markup(cue.lines) for cue in cues]
    texts = [[text for _, text in lines if text] for lines in lines_of]
    for cue, lines, count in zip(cues, lines_of, carried_lines(texts), strict=False):
        for place in [n for n, (_, text) in enumerate(lines) if text][:count]:
            draft.set_aside.append(SetAside(cue.line, lines[place][1], REPEATED))
            lines[place] = (None, "")
    if any(voice for lines in lines_of for voice, _ in lines):
        said = lines_of
    else:
        texts = [[text for _, text in lines if text] for lines in lines_of]
        said = _names_above(texts) or _names_in_front(texts)
    speaker, spelling = None, tidy_names([name for lines in said for name, _ in lines if name] * 2)
    for cue, lines in zip(cues, said, strict=True):
        for name, text in lines:
            speaker = spelling[name] if name else speaker
            if STAGE_DIRECTION.fullmatch(text[:200]):
                draft.set_aside.append(SetAside(cue.line, text, NOT_SPEECH))
            elif text:
                draft.utterances.append(
                    Utterance(speaker, text, cue.time, None, cue.end_time, cue.line)
                )
    if not draft.speakers:
        draft.utterances = [
            Utterance(None, text, cue.time, None, cue.end_time, cue.line)
            for cue, lines in zip(cues, said, strict=True)
            if (text := join_pieces([words for _, words in lines]))
        ]
    return draft


def _cues(lines: list[str], draft: Draft) -> list[_Cue]:
    cues: list[_Cue] = []
    in_comment = False
    for index, line in enumerate(lines):
        after_gap = index == 0 or not lines[index - 1]
        in_comment = bool(line) and (in_comment or (after_gap and bool(_COMMENT.match(line))))
        if timing := _TIMING.fullmatch(line):
            in_comment = False
            start, end = seconds_in(timing[1]), seconds_in(timing[2])
            named = _NAMED_IDENTIFIER.fullmatch(lines[index - 1]) if index else None
            words = [f"<v {named[1]}>"] if named else [timing[3]] if timing[3] else []
            cues.append(_Cue(index + 1, start, end, words))
        elif event := _EVENT.fullmatch(line):
            text = f"<v {event[3]}>" * bool(event[3].strip()) + re.sub(r"\\[Nnh]", " ", event[4])
            cues.append(_Cue(index + 1, seconds_in(event[1]), seconds_in(event[2]), [text]))
        elif line and not _is_identifier(lines, index) and line != "WEBVTT":
            if cues and not in_comment and not line.startswith(("Comment: 0,", "Comment: 1,")):
                cues[-1].lines.append(line)
            else:
                draft.set_aside.append(
                    SetAside(index + 1, line, NOT_SPEECH if cues else BEFORE_SPEECH)
                )
    return cues


def _is_identifier(lines: list[str], index: int) -> bool:
    before = lines[index - 1] if index else ""
    following = next((line for line in lines[index + 1 : index + 3] if line), "")
    if not _TIMING.fullmatch(following) or _TIMING.fullmatch(before):
        return False
    return bool(_IDENTIFIER.fullmatch(lines[index])) or (not before and bool(lines[index + 1]))


Said = list[list[tuple[str | None, str]]]


def _without_markup(lines: list[str]) -> list[tuple[str | None, str]]:
    pieces: list[tuple[str | None, str]] = []
    for line in lines:
        parts = _VOICE.split(line)
        for voice, text in zip([None, *parts[1::2]], parts[::2], strict=True):
            pieces.append((voice and html.unescape(voice).strip(), _plain(text)))
    return pieces


def _plain(text: str) -> str:
    # Only whole entities: "R&D" and "&nothing" are things that people write.
    return re.sub(r"&#?\w{1,8};", lambda m: html.unescape(m[0]), _MARKUP.sub("", text)).strip()


def _names_above(cues: list[list[str]]) -> Said | None:
    """Old Teams documents give the name a line of its own in each cue."""
    tops = Counter(lines[0] for lines in cues if len(lines) > 1)
    names = {name for name in tops if could_be_name(name) and not re.search("[:：]", name)}
    named = sum(tops[name] for name in names)
    if named < 0.8 * len(cues) or len(names) > max(2, named / 3):
        return None
    return [
        [(lines[0], text) for text in lines[1:]] if lines and lines[0] in names
        else [(None, text) for text in lines]
        for lines in cues
    ]  # fmt: skip


def _names_in_front(cues: list[list[str]]) -> Said:
    def prefix_of(text: str) -> str:
        found = _PREFIX.match(text)
        is_name = found and not STAGE_DIRECTION.match(text)
        return (found[1] or found[2]).strip() if found and is_name else ""

    firsts = [prefix_of(lines[0]) for lines in cues if lines]
    spelling = tidy_names([prefix_of(text) for lines in cues for text in lines])
    speakers = real_speakers(
        [spelling[prefix] for prefix in firsts if prefix],
        "\n".join(text for lines in cues for text in lines),
        all_lines_prefixed=all(firsts),
    )
    slips = slips_among([spelling[prefix] for prefix in firsts if prefix])
    spelling = {typed: slips.get(name, name) for typed, name in spelling.items()}
    speakers |= {name for name in spelling.values() if is_surely_speaker(name)}
    return [
        [
            (name, _PREFIX.sub("", text, count=1))
            if (name := spelling[prefix_of(text)]) in speakers
            else (None, text)
            for text in lines
        ]
        for lines in cues
    ]
