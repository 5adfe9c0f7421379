"""From the words that were heard in a recording to a draft like any transcript's."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from data.heard import DOUBTFUL_BELOW, SENTENCE_END, Heard, Timing, Word
from data.i18n import t, translatable
from data.readers.draft import Draft, Utterance

LAYOUT = translatable("a recording")
_PAUSE_SECONDS = 0.6
_UNSURE_TURN_FROM = 0.3


def draft_of(heard: Heard, source: str) -> Draft:
    words = [word for word in heard.words if word.text.strip()]
    if heard.by_channel:
        phrases = sorted(_phrases(words), key=lambda phrase: phrase[0].time)
        words = [word for phrase in phrases for word in phrase]
    speakers = list(dict.fromkeys(word.speaker for word in words))
    utterances = [
        _utterance(f"Speaker {speakers.index(speaker) + 1}", list(run))
        for speaker, run in groupby(words, lambda word: word.speaker)
    ]
    draft = Draft(LAYOUT, utterances, details={"heard_with": heard.model}, source=source)
    draft.notes.append(
        t(
            "Of {count:,} words, {doubtful:,} are marked as doubtful, and so is the speaker of {unsure:,} turns. Others can be wrong too.",
            count=len(words),
            doubtful=sum(word.confidence < DOUBTFUL_BELOW for word in words),
            unsure=sum(x.is_speaker_unsure for x in utterances),
        )
    )
    if heard.by_channel:
        draft.notes.append(t("Each speaker was taken from a channel of their own."))
    if heard.seconds_unheard >= 5:
        draft.warnings.append(
            t(
                "About {seconds:.0f} s sounded like speech, but gave no words. Something that was said may be missing.",
                seconds=heard.seconds_unheard,
            )
        )
    if heard.tracks > 1:
        draft.warnings.append(t("The file has several sound tracks. Only the first was heard."))
    return draft


def _phrases(words: Sequence[Word]) -> Iterator[list[Word]]:
    """One channel's sentence stays whole while the other's says "mm-hm"."""
    phrase: list[Word] = []
    for word in sorted(words, key=lambda word: word.speaker):
        if phrase and (
            word.speaker != phrase[-1].speaker
            or SENTENCE_END.search(phrase[-1].text)
            or word.time - phrase[-1].end_time > _PAUSE_SECONDS
        ):
            yield phrase
            phrase = []
        phrase.append(word)
    yield from filter(None, [phrase])


def _utterance(speaker: str, words: Sequence[Word]) -> Utterance:
    text, timings = "", []
    for word in words:
        said = word.text.strip()
        text += " " * bool(text and re.match(r"\s", word.text)) + said
        timings.append(
            Timing(len(text) - len(said), len(text), word.time, word.end_time, word.confidence)
        )
    unsure = sum(word.is_speaker_unsure for word in words)
    return Utterance(
        speaker,
        text,
        words[0].time,
        end_time=max(word.end_time for word in words),
        timings=tuple(timings),
        is_speaker_unsure=unsure >= min(_UNSURE_TURN_FROM * len(words), 4),
    )
