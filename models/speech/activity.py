"""Where a recording holds speech, and whether each speaker has a channel."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from data.errors import InputError
from data.sound import RATE, Samples, mixed

# The voice detector's step.
FRAME = 512
# From and to, in samples.
Stretch = tuple[int, int]

_SILENT_BELOW_DB, _TARGET_DB = -75.0, -20.0
# Two people before one stereo microphone differ by less, and their channels cannot be heard apart.
_APART_DB = 12.0
_SPEECH_FROM, _SPEECH_DOWN_TO = 0.5, 0.3
# The start of a note can pass for speech, but only briefly and faintly.
_BRIEF_FRAMES, _BRIEF_SPEECH_FROM = 10, 0.85
_PADDING_FRAMES, _LONGEST_FRAMES = 4, 26 * RATE // FRAME


@dataclass(frozen=True)
class Mixing:
    """How a recording's channels become tracks: one for everyone, or one for each speaker."""

    gains: tuple[float, ...]
    # With a track each: by track and frame, whether it holds more than the other's leak.
    is_own: NDArray[np.bool_] | None = None

    def tracks(self, blocks: Iterable[Samples]) -> Iterator[Samples]:
        done, gains = 0, np.array(self.gains, np.float32)[:, None]
        for block in map(_whole_frames, blocks):
            if self.is_own is None:
                yield mixed(block)[None] * gains
                continue
            frames = block.shape[1] // FRAME
            yield block * gains * self.is_own[:, done : done + frames].repeat(FRAME, axis=1)
            done += frames


def mixing_of(blocks: Iterable[Samples]) -> Mixing:
    powers = [(_whole_frames(x).reshape(len(x), -1, FRAME) ** 2).mean(axis=2) for x in blocks]
    power = np.concatenate(powers or [np.zeros((1, 1), np.float32)], axis=1)
    if _decibels(power.max()) < _SILENT_BELOW_DB:
        raise InputError("This recording is silent. Check that it plays, and the microphone.")
    if len(power) == 2 and (is_own := _own_frames(power)) is not None:
        return Mixing(tuple(_gain(x[own]) for x, own in zip(power, is_own, strict=True)), is_own)
    return Mixing((_gain(power.mean(axis=0)),))


class Detector:
    """Silero's voice detector, as faster-whisper ships it, over one track's blocks."""

    def __init__(self) -> None:
        from faster_whisper.vad import get_vad_model

        self._model = get_vad_model()
        self._chances: list[Samples] = []
        self._lead = np.zeros(32 * FRAME, np.float32)

    def take(self, block: Samples) -> None:
        # It forgets its state between calls, so each starts with the end of the last block.
        heard = np.concatenate([self._lead, block])
        self._lead = heard[-len(self._lead) :].copy()
        self._chances.append(self._model(heard).ravel()[-len(block) // FRAME :])

    def stretches(self) -> list[Stretch]:
        chances = np.concatenate(self._chances)
        is_speech = np.zeros(len(chances), bool)
        for start, end in _runs(chances >= _SPEECH_DOWN_TO):
            is_speech[start:end] = chances[start:end].max() >= (
                _SPEECH_FROM if end - start >= _BRIEF_FRAMES else _BRIEF_SPEECH_FROM
            )
        padded = maximum_filter1d(is_speech, 2 * _PADDING_FRAMES + 1)
        return [
            (start * FRAME, end * FRAME)
            for run in _runs(padded)
            for start, end in _short_enough(chances, *run)
        ]


def _runs(flags: NDArray[np.bool_]) -> list[list[int]]:
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()


def _short_enough(chances: Samples, start: int, end: int) -> Iterator[Stretch]:
    """Whisper hears thirty seconds at a time. A longer run is cut where it is least like speech."""
    cuts = [start]
    while end - cuts[-1] > _LONGEST_FRAMES:
        earliest = cuts[-1] + _LONGEST_FRAMES // 3
        latest = min(cuts[-1] + _LONGEST_FRAMES, end - _LONGEST_FRAMES // 8)
        cuts.append(earliest + int(chances[earliest:latest].argmin()))
    return pairwise([*cuts, end])


def _own_frames(power: Samples) -> NDArray[np.bool_] | None:
    levels = _decibels(uniform_filter1d(power, 5, axis=1))
    lead, louder = levels[0] - levels[1], levels.max(axis=0)
    quiet, loud = np.percentile(louder, [5, 98])
    speaking = lead[louder >= max((quiet + loud) / 2, loud - 30)]
    sides = speaking[speaking > _APART_DB], -speaking[speaking < -_APART_DB]
    if min(map(len, sides)) < 0.02 * len(speaking) or sum(map(len, sides)) < 0.7 * len(speaking):
        return None
    left, right = (min(float(np.median(side)) * 0.6, 40) for side in sides)
    return maximum_filter1d(np.stack([lead > -right, lead < left]), 3, axis=1)


def _gain(power: Samples) -> float:
    audible = power[power >= power.max() * 1e-5]
    return float(10 ** ((_TARGET_DB - _decibels(np.percentile(audible, 90))) / 20))


def _decibels(power: Samples | np.floating) -> Samples:
    return np.asarray(10 * np.log10(np.maximum(power, 1e-12)))


def _whole_frames(block: Samples) -> Samples:
    return np.pad(block, ((0, 0), (0, -block.shape[1] % FRAME)))
