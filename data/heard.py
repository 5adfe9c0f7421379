"""What was heard in a recording."""

import re

import msgspec

# A word that the recogniser gives less than this is marked as doubtful.
DOUBTFUL_BELOW = 0.5
MOST_SPEAKERS = 6
MODEL_VARIABLE = "COUNSELSCOPE_SPEECH_MODEL"
SENTENCE_END = re.compile(r"[.!?…。！？—-]\W*$")


class Hints(msgspec.Struct, frozen=True):
    """What the user has said of a recording. Whatever is None is found out."""

    model: str | None = None
    speakers: int | None = None
    language: str | None = None


class Word(msgspec.Struct, frozen=True, array_like=True):
    # With the space before it, if any.
    text: str
    # In seconds.
    time: float
    end_time: float
    confidence: float
    speaker: int = 0
    is_speaker_unsure: bool = False


class Timing(msgspec.Struct, frozen=True, array_like=True):
    """When a span of a turn's text, in code points, was said."""

    start: int
    end: int
    time: float
    end_time: float
    confidence: float = 1.0


class Heard(msgspec.Struct, frozen=True):
    # Each speaker's are in order. Those of separate channels can overlap.
    words: list[Word]
    seconds: float
    model: str
    by_channel: bool = False
    # Speech that the detector found and the recogniser made nothing of.
    seconds_unheard: float = 0.0
    tracks: int = 1
