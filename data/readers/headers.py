"""Find the layout that explains most of a text, and the lines that start its turns."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from data.readers.layouts import LAYOUTS, Layout
from data.readers.parts import HEAD
from data.readers.speakers import (
    could_be_name,
    is_surely_speaker,
    real_speakers,
    role_named,
    slips_among,
    tidy_names,
)

_SAMPLE_LINES = 400
_DETAIL_BELOW = re.compile(r"(?:date|session|time|duration|日期|.{0,2}时间)[^:：]{0,8}[:：]", re.I)
# Short and capitalised like a name, but said.
_TALK = re.compile(
    r"\b(?:hello|hi|hiya|hey|good|morning|afternoon|evening|welcome|thanks?|yes|yeah|no|ok|okay"
    r"|sorry|fine|well|so|right|sure|please|come|mm+|I)\b|[你您我好嗯请請谢謝吗嗎吧呢啊了]",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Header:
    name: str | None
    text: str
    date: str | None = None
    time: str | None = None
    # The name as it was mistyped, if it was.
    slip: str | None = None


def best_layout(lines: list[str]) -> Layout | None:
    def changes_of_speaker(layout: Layout, sample: list[str]) -> float:
        names = [h.name for h in find_headers(sample, layout).values() if h.name]
        # Some weight for every match, so that a one-speaker file is still known for what it is.
        changes = sum(a != b for a, b in pairwise(names)) + 0.1 * len(names)
        crowd = max(1.0, len(set(names)) / 8)
        return changes / crowd * (0.45 if layout.is_loose else 1)

    filled = [line for line in lines[: 20 * _SAMPLE_LINES] if line]
    # A long cover can fill the first sample.
    for size in (_SAMPLE_LINES, 5 * _SAMPLE_LINES):
        scored = ((changes_of_speaker(x, filled[:size]), x) for x in LAYOUTS)
        score, layout = max(scored, key=lambda pair: pair[0])
        if score > 5 or len(filled) <= size:
            break
    return layout if score else None


def find_headers(lines: list[str], layout: Layout) -> dict[int, Header]:
    """The lines that start a turn in this layout, by index."""
    pattern = re.compile(layout.pattern, re.DOTALL)
    found = {}
    for index, line in enumerate(lines):
        match = pattern.fullmatch(line[:HEAD]) if line else None
        if match is None:
            continue
        parts = match.groupdict()
        name, text = parts["name"], line[match.start("text") :] if "text" in parts else ""
        # "I woke at 3:30" has a colon, but no speaker.
        is_clock = (
            name and name[-1].isdigit() and re.match(r"[:：]\d", line[match.end("name") :][:2])
        )
        if is_clock and (re.search(r"[(（\[]\d+$", name) or not is_surely_speaker(name)):
            continue
        # An interjection that the margin has put first on its line.
        if name and name[0] in "[(（【" and not re.search(r"[\])）】]", name):
            continue
        found[index] = (name, text, parts.get("date"), parts.get("time"))
    spelling = tidy_names([name for name, *_ in found.values() if name])
    slips = slips_among([spelling[name] for name, *_ in found.values() if name])
    headers = {}
    for index, (name, text, date, time) in found.items():
        typed = spelling.get(name)
        slip = typed if typed in slips else None
        headers[index] = Header(slips[slip] if slip else typed, text, date, time, slip)
    if layout.nameless_is_notice:
        return headers
    speakers = _speakers(headers, lines, layout)
    return {i: h for i, h in headers.items() if h.name is None or h.name in speakers}


def _speakers(headers: dict[int, Header], lines: list[str], layout: Layout) -> set[str]:
    names = [header.name for header in headers.values() if header.name]
    counts = Counter(names)
    if layout.needs_role_words:
        return {x for x in counts if is_surely_speaker(x) and counts[x] > 1 and not x.islower()}
    if "<text>" not in layout.pattern:
        # Alone on a line, "Yes" or "See you at 3:30" must not pass for a name.
        speakers = real_speakers(names, "", all_lines_prefixed=not layout.is_loose)
        if "<time>" in layout.pattern:
            return speakers
        return {x for x in speakers if is_surely_speaker(x) or counts[x] > len(names) / 8}
    if layout.is_loose:
        spoken = sum(bool(line) for line in lines[min(headers, default=0) :])
        return real_speakers(names, "\n".join(lines), all_lines_prefixed=spoken == len(headers))
    if layout.wall_clock:
        return {name for name in counts if could_be_name(name)}
    return real_speakers(names, "", all_lines_prefixed=True)


def with_slipped_colons(headers: dict[int, Header], lines: list[str]) -> dict[int, Header]:
    """Also the lines on which a known speaker's colon was mistyped or left out."""
    names = {x for x, count in Counter(h.name for h in headers.values()).items() if x and count > 1}
    if not names or len(names) > 12:
        return headers
    roles = {x for x in names if role_named(x) and len(x) > 2}
    label = re.compile(
        rf"({'|'.join(map(re.escape, names))})\d{{0,3}} ?[;；]\s*"
        rf"|({'|'.join(map(re.escape, roles)) or '(?!)'})\d{{0,3}}(?: ?[.,，。\-–—]\s*|\s+(?=[^a-z(\[]))"
    )
    first = min(headers)
    slipped = {
        index: Header(found[1] or found[2], line[found.end() :], slip=found[0].strip())
        for index, line in enumerate(lines)
        if index not in headers and index > first and (found := label.match(line))
    }
    return dict(sorted((headers | slipped).items()))


def without_title_block(headers: dict[int, Header], lines: list[str]) -> dict[int, Header]:
    """ "Counselor: Mira Vantol" over "Date: ..." names a person; it is not her first turn."""
    if lines[0] == "---" and "---" in lines[1:30]:
        front_matter = range(lines.index("---", 1))
        if all(lines[n][:1].islower() for n in front_matter if n in headers):
            headers = {index: x for index, x in headers.items() if index not in front_matter}
    order = list(headers)
    counts = Counter(header.name for header in headers.values())
    block: list[int] = []
    for index in order[:4]:
        header = headers[index]
        # A block names each person once.
        if not _is_name(header) or header.name in (headers[n].name for n in block):
            break
        block.append(index)
    if not block or len({headers[index].name for index in order[len(block) :]}) < 2:
        return headers
    around = lines[max(0, block[0] - 2) : order[len(block)]]
    is_cast = len(block) > 1 and all(len(headers[i].text.split()) > 1 for i in block)
    never_speak = all(counts[headers[index].name] == 1 for index in block)
    below = lines[block[0] : order[len(block)]]
    has_details = any(_DETAIL_BELOW.match(x) for x in (around if len(block) > 1 else below))
    is_of_roles = all(is_surely_speaker(headers[i].name or "") for i in block)
    if never_speak or (is_of_roles and (is_cast or has_details)):
        return {index: header for index, header in headers.items() if index not in block}
    return headers


def _is_name(header: Header) -> bool:
    text = re.sub(r" ?[(（,，].*", "", header.text[:HEAD])
    return (
        0 < len(text.split()) <= 4
        and text[0].isalnum()
        and len(text) < 30
        and len(header.text) < 60
        and (
            header.text[-1].isalnum()
            or header.text[-1] in ")）"
            or bool(re.search(r"\b[A-Z]\.$", text))
        )
        and not (header.time or _TALK.search(text) or any(x[0].islower() for x in text.split()))
    )
