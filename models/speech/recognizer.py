"""Whisper, through faster-whisper: timed words for windows of speech with the silences cut out."""

import os
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from data.errors import ModelError
from data.heard import MODEL_VARIABLE, Word
from data.language import MEASURED
from data.progress import Progress
from data.sound import RATE, Samples
from models.converted import converted, engine_device
from models.devices import usable_cores
from models.speech.activity import Stretch

DEFAULTS = {"cpu": "openai/whisper-small", "cuda": "openai/whisper-large-v3-turbo"}
LONGEST_WINDOW = 29 * RATE
# Whisper copies the style of what came before. Without one, Chinese often has no punctuation.
_STYLES = {"zh": "好的，我们开始吧。你最近怎么样？"}
_MOST_TOKENS = 220
# Whisper's own signs of a decoding that loops, and of a window with no speech.
_LOOPS_ABOVE, _NO_SPEECH_ABOVE, _GUESSWORK_BELOW = 2.4, 0.6, -1.0


@dataclass(frozen=True)
class Piece:
    """A stretch of one track."""

    track: int
    stretch: Stretch
    samples: Samples


Window = Sequence[Piece]


def default_model() -> str:
    return os.environ.get(MODEL_VARIABLE) or DEFAULTS[engine_device()]


class Recognizer:
    def __init__(self, name: str, progress: Progress) -> None:
        from faster_whisper import WhisperModel

        folder, device = converted(name, progress), engine_device()
        # On a CPU, two windows side by side are a third faster than two threads on one.
        self.workers = min(usable_cores(), 2) if device == "cpu" else 1
        self.batch_size = 2 if device == "cpu" else 8
        threads = usable_cores() // self.workers
        try:
            # Without its own tokenizer, the library would ask the hub for one.
            (folder / "tokenizer.json").stat()
            self._model = WhisperModel(
                str(folder), device, 0, "int8", cpu_threads=threads, num_workers=self.workers
            )
        except (RuntimeError, ValueError, OSError) as error:
            raise ModelError(
                "{name} cannot be loaded as a Whisper model. Name another, or delete {folder} to have it prepared again.",
                name=name,
                folder=folder,
            ) from error

    def language_of(self, window: Window) -> str:
        """English or Chinese, unless it is plainly another."""
        if not self._model.model.is_multilingual:
            return "en"
        best, chance, chances = self._model.detect_language(_joined(window))
        return best if chance > 0.9 else max(MEASURED, key=dict(chances).__getitem__)

    def words(self, windows: Sequence[Window], language: str) -> list[list[list[Word]]]:
        """By window and piece. What the model loops on, or only guesses at, is left out."""
        from faster_whisper import BatchedInferencePipeline

        # Half a second on, so that rounding cannot move a window into the slot before its own.
        offsets = [30 * n + 0.5 for n in range(len(windows))]
        audio = np.zeros(30 * RATE * len(windows), np.float32)
        clips = []
        for offset, samples in zip(offsets, map(_joined, windows), strict=True):
            audio[int(offset * RATE) :][: len(samples)] = samples
            clips.append({"start": offset, "end": offset + len(samples) / RATE})
        segments, _ = BatchedInferencePipeline(self._model).transcribe(
            audio,
            language=language,
            beam_size=1,
            word_timestamps=True,
            # Without its own time stamps, Whisper skips whole passages.
            without_timestamps=False,
            clip_timestamps=clips,
            batch_size=len(windows),
            initial_prompt=_STYLES.get(language),
            max_new_tokens=_MOST_TOKENS,
        )
        found: list[list[list[Word]]] = [[[] for _ in window] for window in windows]
        for segment in filter(_is_believable, segments):
            n = segment.seek // 3000
            for index, word in _placed(segment.words, windows[n], offsets[n]):
                found[n][index].append(word)
        return found


def _joined(window: Window) -> Samples:
    return np.concatenate([piece.samples for piece in window])


def _is_believable(segment: Any) -> bool:
    is_silence = (
        segment.no_speech_prob > _NO_SPEECH_ABOVE and segment.avg_logprob < _GUESSWORK_BELOW
    )
    return not is_silence and segment.compression_ratio <= _LOOPS_ABOVE


def _placed(words: Sequence[Any], window: Window, offset: float) -> Iterator[tuple[int, Word]]:
    """Back on the recording's clock. A word's start reaches into the pause before it, so its end counts."""
    starts = [0, *accumulate(len(piece.samples) / RATE for piece in window)]
    for word in words:
        start, end = float(word.start) - offset, float(word.end) - offset
        index = bisect_right(starts, max(end - 0.15, (start + end) / 2), 1, len(window)) - 1
        first, last = (x / RATE for x in window[index].stretch)
        start, end = (
            round(min(max(first + x - starts[index], first), last), 2) for x in (start, end)
        )
        yield (
            index,
            Word(word.word, start, end, round(float(word.probability), 2), window[index].track),
        )
