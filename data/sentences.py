"""Cut a turn into sentences, in English and Chinese, punctuated or not."""

import re
from collections.abc import Iterator
from dataclasses import replace

from data.boundaries import sentence_starts
from data.language import HAN, count_han
from data.transcript import Sentence, Session, Turn

Span = tuple[int, int]

_CLOSERS = "\"'”’)）」』】\\]"
_BOUNDARY = re.compile(
    rf"[。！？]+[。！？!?…]*[{_CLOSERS}]*"
    rf"|(?<![.!?…])[.!?…]++[{_CLOSERS}]*+(?=\s|$)"
    rf"|(?<=[{HAN}])[!?]++[{_CLOSERS}]*"
    rf"|(?<=[{HAN}])\.(?=[{HAN}])"
    r"|[\n\r\u2028\u2029]"
)
_ABBREVIATION = re.compile(
    r"(?:^|[\s(])(?:(?i:mr|mrs|ms|mx|dr|prof|st|vs|e\.g|i\.e|approx|cf)|[B-HJ-Z])\.$"
)
# These end a sentence only when a capital follows.
_MAY_CONTINUE = re.compile(r"(?:\.\.|…|\b(?:etc|[A-Za-z]\.[A-Za-z])\.|[.!?][\"'”’])$")
_NEXT_LETTER = re.compile(r"\s{0,20}(\S?)")
_QUOTED = re.compile(r"“[^“”\n]{1,80}”(?=[^\s“])|「[^「」\n]{1,80}」(?=[^\s「])")
_WORD = re.compile(r"[^\W_]")
_MARKS = re.compile(
    r"\s*+(?:(?:(?<!\d)[.,:]|[.,:](?!\d)|[!?;…\"“”。，！？；：、—–]|-(?!\w))\s*+)++"
)
_PUNCTUATED = re.compile(r"(?<!\d)[.,]|[.,](?!\d)|[!?。，！？]")

# Past this many characters a run of speech is cut. A Chinese character says three times as much.
_LONGEST = 300
_LONGEST_UNPUNCTUATED = 160
_PAUSES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"[;；]\s*|……",
        rf"[,，]\s*(?=and |but |so |但|可是|不过|所以|然后)|(?<=[{HAN}]) +",
        r"[,，、]\s*",
        r" (?=(?:but|so|and then|and i|because|i mean|you know|anyway|what|how|do you) )"
        r"|(?=但是|可是|不过|所以|然后|因为|其实|而且|後來|后来)|(?<=[吗嗎呢吧啊])",
        r"\s+",
    )
]


def split_sentences(text: str) -> list[Span]:
    """Spans that together hold every character of `text` but its white space."""
    spans: list[Span] = []
    start = 0
    for end in (*(_sentence_ends if is_punctuated(text) else _likely_ends)(text), len(text)):
        for piece in _cut_long(text, start, end):
            left, right = _trimmed(text, *piece)
            if left == right:
                continue
            # Stray punctuation or an emoji belongs to the sentence before it.
            if spans and not _WORD.search(text, left, right) and right - spans[-1][0] < _LONGEST:
                left = spans.pop()[0]
            spans.append((left, right))
        start = end
    return spans


def marked_ends(text: str) -> list[int]:
    """Only where a mark or a line break says so, for text that is still being written."""
    return list(_sentence_ends(text))


def is_punctuated(text: str) -> bool:
    return bool(_PUNCTUATED.search(text))


def unpunctuated(text: str, gap: str = " ") -> str:
    """As a transcriber who types no punctuation would have it, with `gap` where a mark stood."""
    return _MARKS.sub(gap, text).strip()


def with_sentences(session: Session) -> Session:
    """Keep the sentences that came with the session, and split whatever they leave uncovered."""
    return replace(session, turns=tuple(_complete(turn) for turn in session.turns))


def _complete(turn: Turn) -> Turn:
    sentences: list[Sentence] = []
    reached = 0
    for given in (*turn.sentences, None):
        gap = turn.text[reached : given.start if given else None]
        if not turn.sentences or _WORD.search(gap):
            sentences += [Sentence(reached + a, reached + b) for a, b in split_sentences(gap)]
        if given:
            sentences.append(given)
            reached = given.end
    return replace(turn, sentences=tuple(sentences))


def _sentence_ends(text: str) -> Iterator[int]:
    quoted = {i for quote in _QUOTED.finditer(text) for i in range(*quote.span())}
    for match in _BOUNDARY.finditer(text):
        end = match.end()
        tail = text[max(0, end - 10) : end]
        following = _NEXT_LETTER.match(text, end)
        letter = following[1] if following else ""
        closes_quote = text[end - 1] in "”」" and letter not in "，,、的这這之"
        if match.start() in quoted and not closes_quote:
            continue
        if _ABBREVIATION.search(tail) or (letter.islower() and _MAY_CONTINUE.search(tail)):
            continue
        yield end


def _likely_ends(text: str) -> Iterator[int]:
    start = 0
    for end in (*_sentence_ends(text), len(text)):
        yield from (start + at for at in sentence_starts(text[start:end]))
        yield (start := end)


def _cut_long(text: str, start: int, end: int) -> Iterator[Span]:
    while end - start > _LONGEST_UNPUNCTUATED // 3:
        ahead = text[start : min(end, start + _LONGEST + 1)]
        limit = _LONGEST if re.search("[,，.。?？]", ahead) else _LONGEST_UNPUNCTUATED
        if count_han(ahead) * 2 > len(ahead):
            limit //= 3
        if len(ahead) <= limit:
            break
        cut = start + _best_pause(ahead[:limit])
        yield start, cut
        start = cut
    yield start, end


def _best_pause(run: str) -> int:
    for pause in _PAUSES:
        cuts = [m.end() for m in pause.finditer(run, len(run) // 4, len(run) * 9 // 10)]
        if cuts:
            return min(cuts, key=lambda cut: abs(cut - len(run) * 0.6))
    return len(run) * 2 // 3


def _trimmed(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    left = start + len(piece) - len(piece.lstrip())
    return left, left + len(piece.strip())
