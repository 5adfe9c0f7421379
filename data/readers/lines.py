"""Read running text: assemble each session's turns from the lines that start them."""

import re
from dataclasses import dataclass, field, replace

from data.i18n import t
from data.readers import asides, sections
from data.readers.draft import (
    AFTER_SPEECH,
    BEFORE_SPEECH,
    NO_WORDS,
    NOT_SPEECH,
    QUOTED,
    Draft,
    Options,
    SetAside,
    Utterance,
    check_length,
    check_turn_count,
)
from data.readers.headers import (
    Header,
    best_layout,
    find_headers,
    with_slipped_colons,
    without_title_block,
)
from data.readers.inline import is_interjection
from data.readers.layouts import Layout
from data.readers.parts import HEAD, clean_line, join_pieces, with_plain_spaces
from data.readers.times import CLOCK
from data.readers.timing import add_stated_times

_PLAIN_CLOCK = re.compile(r"\d\d?[:：]\d\d(?: ?[AaPp][Mm])?")


def read_lines(raw_lines: list[str], options: Options, *, is_wrapped: bool = False) -> Draft:
    """As one session. `is_wrapped` says that lines end at the margin, and not with the thought."""
    return read_sessions(raw_lines, options, is_wrapped=is_wrapped, may_be_several=False)[0]


def read_sessions(
    raw_lines: list[str], options: Options, *, is_wrapped: bool = False, may_be_several: bool = True
) -> list[Draft]:
    # Names and stamps aside, this is past the limit already, so it is refused unread.
    check_length(sum(map(len, raw_lines)) // 4)
    lines = sections.without_line_numbers([clean_line(line) for line in raw_lines])
    quoted = asides.quoted_lines(lines)
    unquoted = ["" if index in quoted else line for index, line in enumerate(lines)]
    if (layout := best_layout(unquoted)) is None:
        said = [Utterance(None, line, line=n) for n, line in enumerate(lines, 1) if line]
        return [Draft("No speakers", said)]
    headers = find_headers(unquoted, layout)
    check_turn_count(len(headers))
    is_typed = not (layout.wall_clock or any(_is_time_of_day(x) for x in headers.values()))
    if is_typed and layout.is_loose:
        headers = with_slipped_colons(headers, unquoted)
    stamps = {
        n: x for n, line in enumerate(unquoted) if (x := asides.STAMP_LINE.fullmatch(line[:80]))
    }
    if len(stamps) < max(2, len(headers) / 4):
        stamps = {n: x for n, x in stamps.items() if not _PLAIN_CLOCK.fullmatch(x[0])}
    is_wrapped = is_wrapped or _looks_wrapped(lines, headers)
    text = _Text(raw_lines, lines, layout, quoted, stamps, is_typed, is_wrapped)
    starts = sections.session_starts(lines, headers) if is_typed and may_be_several else {0: None}
    drafts = []
    for (start, heading), stop in zip(starts.items(), [*list(starts)[1:], len(lines)], strict=True):
        own = {n: headers[n] for n in range(start, stop) if n in headers}
        drafts.append(text.session(range(start, stop), own, options))
        if len(starts) > 1:
            drafts[-1].details["title"] = (heading or "").strip("#*=-_[]【】 ") or str(len(drafts))
    return drafts


@dataclass
class _Text:
    raw_lines: list[str]
    lines: list[str]
    layout: Layout
    quoted: set[int]
    # The lines that hold only a time.
    stamps: dict[int, re.Match[str]]
    # By a person, or by a tool from speech. In a chat every line is somebody's own.
    is_typed: bool
    is_wrapped: bool
    # From lines of their own, for the turns below.
    day: str | None = None
    stamp: re.Match[str] | None = None
    titles: set[str] = field(default_factory=set)

    def session(self, span: range, headers: dict[int, Header], options: Options) -> Draft:
        layout, lines = self.layout, self.lines
        draft = Draft(layout.name, is_captions=layout.is_captions, is_typed=self.is_typed)
        headers = without_title_block(headers, lines) if self.is_typed else headers
        stop = sections.notes_start(lines, headers, span) if self.is_typed else span.stop
        first = min((n for n, header in headers.items() if header.name), default=stop)
        for index in (n for n in range(span.start, first) if lines[n]):
            if not self._is_time(index):
                draft.set_aside.append(SetAside(index + 1, lines[index], BEFORE_SPEECH))
                self.titles.add(lines[index])
        starts = [index for index in headers if first <= index < stop]
        kept, speaker = [], None
        for start, end in zip(starts, [*starts[1:], stop], strict=False):
            speaker = headers[start].name or speaker
            if header := self._add_turn(draft, speaker, headers[start], range(start, end)):
                kept.append(header)
        notes = (n for n in range(stop, span.stop) if lines[n])
        draft.set_aside += [SetAside(n + 1, lines[n], AFTER_SPEECH) for n in notes]
        add_stated_times(draft, kept, layout, options, lines[span.start : first])
        if self.is_typed and starts:
            self._doubt_the_ending(draft, starts, stop)
        return draft

    def _add_turn(
        self, draft: Draft, speaker: str | None, header: Header, span: range
    ) -> Header | None:
        """Gives the header with all that is known of its time, if anything was said."""
        header = self._timed(header)
        is_notice = self.layout.nameless_is_notice and (
            not header.name or _is_marked(self.raw_lines[span.start], header)
        )
        said, listed = list[str](), len(draft.set_aside)
        for index in span:
            is_first = index == span.start
            if not (line := header.text if is_first else self.lines[index]):
                continue
            # A date alone can be the answer to a question.
            if not is_first and (said or index in self.stamps) and self._is_time(index):
                # ELAN writes a turn's time below it.
                if line.startswith("TC") or not (said or header.time):
                    header = self._timed(replace(header, date=None, time=None))
            elif index in self.quoted:
                draft.set_aside.append(SetAside(index + 1, line, QUOTED))
            elif is_notice or self._is_aside(line, is_own_line=not is_first):
                draft.set_aside.append(SetAside(index + 1, line, NOT_SPEECH))
            else:
                said.append(asides.EDITED_MARK.sub("", line.removeprefix("> ")).strip())
        if not said:
            if len(draft.set_aside) == listed:
                draft.set_aside.append(SetAside(span.start + 1, self.lines[span.start], NO_WORDS))
            return None
        text = join_pieces(said) if self.is_wrapped else "\n".join(said)
        if self.layout.quotes_long_messages and len(said) > 1 and text[0] == text[-1] == '"':
            text = text[1:-1].replace('""', '"')
        draft.utterances.append(Utterance(speaker, text, line=span.start + 1))
        if header.slip:
            draft.notes.append(
                t('Line {line}: "{slip}" was read as the speaker "{name}".', line=span.start + 1, slip=header.slip, name=speaker)
            )  # fmt: skip
        return header

    def _timed(self, header: Header) -> Header:
        stamp, self.stamp = self.stamp, None
        if stamp and not header.time:
            header = replace(header, date=stamp["date"], time=stamp["time"])
        return replace(header, date=self.day) if self.day and not header.date else header

    def _is_time(self, index: int) -> bool:
        """Remembers it, if so."""
        if index in self.stamps:
            self.stamp = self.stamps[index]
            return True
        day = None if self.is_typed else asides.DAY_LINE.fullmatch(self.lines[index][:80])
        if day and (day["date"] or not self.lines[index - 1]):
            self.day = day["date"] or self.day
            return True
        return False

    def _is_aside(self, line: str, *, is_own_line: bool) -> bool:
        if len(line) > 2 * HEAD:
            return False
        if asides.NOTICE.fullmatch(line):
            return True
        if not is_own_line:
            return False
        # "(T: mm-hm)" on a line of its own is still somebody's.
        is_note = (
            self.is_typed and asides.TYPISTS_NOTE.fullmatch(line) and not is_interjection(line)
        )
        is_running_head = self.is_typed and line in self.titles
        return bool(is_note or is_running_head or asides.STAGE_DIRECTION.fullmatch(line))

    def _doubt_the_ending(self, draft: Draft, starts: list[int], stop: int) -> None:
        breaks = {u.text.count("\n") for u in draft.utterances[:-1]}
        below = [n for n in range(starts[-1] + 2, stop) if self.lines[n] and not self.lines[n - 1]]
        unlisted = sorted(
            set(below) - {(x.line or 0) - 1 for x in draft.set_aside} - set(self.stamps)
        )
        if unlisted and len(starts) > 3 and breaks == {0} and draft.utterances[-1].text.count("\n"):
            draft.warnings.append(
                t("From line {line} on, the text was read as part of the last turn. If it is a note, put [End of recording] above it.", line=unlisted[0] + 1)
            )  # fmt: skip


def _is_time_of_day(header: Header) -> bool:
    return bool(header.date or (header.time and not re.fullmatch(rf"{CLOCK}|[\d.]+", header.time)))


def _is_marked(raw_line: str, header: Header) -> bool:
    """WhatsApp on iOS puts U+200E before its own words, in every language."""
    return "\u200e" in raw_line and f"{header.name}: \u200e" in with_plain_spaces(raw_line)


def _looks_wrapped(lines: list[str], headers: dict[int, Header]) -> bool:
    """Hard-wrapped text has no line much longer than those that run on to the next."""
    running_on = [
        len(lines[i - 1])
        for i in range(1, len(lines))
        if lines[i] and lines[i - 1] and i not in headers and lines[i - 1][-1] not in ".?!。？！…"
        and (i - 1 not in headers or headers[i - 1].text)
    ]  # fmt: skip
    widest = max(map(len, lines))
    return widest >= 30 and sum(n > 0.7 * widest for n in running_on) > 0.6 * len(running_on) > 0
