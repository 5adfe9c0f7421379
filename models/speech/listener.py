"""From a sound file to its words and speakers. The file is read in blocks, several times over."""

import os
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np

from data.errors import InputError
from data.heard import Heard, Hints, Word
from data.home import write_privately
from data.i18n import t
from data.progress import Progress, quietly
from data.sound import BLOCK, RATE, Sound, Watch
from models.speech.activity import Detector, Mixing, Stretch, mixing_of
from models.speech.recognizer import LONGEST_WINDOW, Piece, Recognizer, Window, default_model
from models.speech.voices import Sampler, Voices, voices_in

# A track, and a stretch of it.
Place = tuple[int, Stretch]
# Of the whole work.
_SURVEY_SHARE = 0.1
_SKIPPED_FROM, _LONGEST_WORD_SECONDS = RATE, 0.7
# A gap may be a laugh or a sob, so its words count only with this mean confidence.
_SECOND_TRY_FROM = 0.6


@dataclass(frozen=True)
class Survey:
    sound: Sound
    mixing: Mixing
    # In the order of their ends, in which they are complete.
    places: list[Place]
    voices: Voices | None = None

    def pieces(self, places: Iterable[Place], watch: Watch | None = None) -> Iterator[Piece]:
        wanted, end = deque(places), 0
        # No stretch is longer than a block, so it lies within the last two.
        held = np.zeros((len(self.mixing.gains), 0), np.float32)
        for block in self.mixing.tracks(self.sound.blocks(watch)):
            held, end = np.concatenate([held[:, -BLOCK:], block], axis=1), end + block.shape[1]
            while wanted and wanted[0][1][1] <= end:
                track, (first, last) = wanted.popleft()
                yield Piece(track, (first, last), held[track, first - end :][: last - first].copy())
            if not wanted:
                return


class _Checkpoint(msgspec.Struct):
    model: str
    language: str | None
    # By the name of a place. A skipped one is heard a second time under another name.
    words: dict[str, list[Word]] = {}


def hear(
    sound: Sound, hints: Hints, progress: Progress = quietly, checkpoint: Path | None = None
) -> Heard:
    """With a `checkpoint`, a later call goes on from where this one stopped."""
    found = survey(sound, hints.speakers, lambda doing, x: progress(doing, x * _SURVEY_SHARE))
    words, unheard, model = transcribe(found, hints, progress, checkpoint)
    if not words:
        raise _no_speech()
    words = found.voices.attributed(words) if found.voices else words
    return Heard(words, sound.seconds, model, found.voices is None, unheard, sound.tracks)


def survey(sound: Sound, speakers: int | None, progress: Progress = quietly) -> Survey:
    """Everything that can refuse a recording, before the slow part and before any download."""

    def stage(doing: str, start: float, end: float) -> Watch:
        return lambda share: progress(doing, start + share * (end - start))

    # ONNX Runtime reads this as it is imported, which faster-whisper may do first.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    mixing = mixing_of(sound.blocks(stage(t("Checking the sound"), 0, 0.1)))
    if len(mixing.gains) > 1 and (speakers or 2) != 2:
        mixing = Mixing((min(mixing.gains),))
    detectors = [Detector() for _ in mixing.gains]
    for block in mixing.tracks(sound.blocks(stage(t("Finding the speech"), 0.1, 0.4))):
        for detector, samples in zip(detectors, block, strict=True):
            detector.take(samples)
    places = [(n, x) for n, detector in enumerate(detectors) for x in detector.stretches()]
    found = Survey(sound, mixing, sorted(places, key=lambda place: place[1][1]))
    if not places:
        raise _no_speech()
    if len({track for track, _ in places}) > 1:
        return found
    sampler = Sampler()
    for piece in found.pieces(found.places, stage(t("Telling the voices apart"), 0.4, 1)):
        sampler.take(piece.stretch, piece.samples)
    voices = voices_in(sampler, speakers or 2)
    if voices is None or (voices.seem_one and not speakers):
        raise InputError(
            "Only one voice was heard, and a session needs a counselor and a client. If two people do speak, say that there are 2 speakers."
        ).with_option("--speakers 2")
    return Survey(sound, mixing, found.places, voices)


def transcribe(
    found: Survey, hints: Hints, progress: Progress, checkpoint: Path | None
) -> tuple[list[Word], float, str]:
    """The words, the seconds of speech that gave none, and the model."""
    state = _Checkpoint(hints.model or default_model(), hints.language)
    if checkpoint and checkpoint.exists():
        state = msgspec.json.decode(checkpoint.read_bytes(), type=_Checkpoint)
    recognizer = Recognizer(state.model, lambda doing, _: progress(doing, _SURVEY_SHARE))
    if not state.language:
        # From the middle, since the start is often chairs and greetings.
        sample = found.pieces(found.places[len(found.places) // 2 * (len(found.places) > 40) :])
        state.language = recognizer.language_of(next(_windows(sample, LONGEST_WINDOW)))

    def words_of(places: Sequence[Place], longest: int, *, is_first: bool) -> list[Word]:
        left = [place for place in places if _name(place, is_first) not in state.words]
        meter = _Meter(progress, sum(map(_length, places)) * is_first, sum(map(_length, left)))
        windows = _windows(found.pieces(left), longest)
        for piece, words in _recognized(recognizer, windows, str(state.language), meter):
            is_kept = is_first or sum(x.confidence - _SECOND_TRY_FROM for x in words) > 0
            state.words[_name((piece.track, piece.stretch), is_first)] = words * is_kept
            if meter.take(len(piece.samples)) and checkpoint:
                write_privately(checkpoint, msgspec.json.encode(state))
        return [word for place in places for word in state.words[_name(place, is_first)]]

    words = words_of(found.places, LONGEST_WINDOW, is_first=True)
    # Whisper now and then skips a sentence, and hears it well enough when given it alone.
    gaps = [x for place in found.places for x in _gaps(place, state.words[_name(place, True)])]
    gaps.sort(key=lambda place: place[1][1])
    words += words_of(gaps, LONGEST_WINDOW // 2, is_first=False)
    unheard = sum(_length(x) for x in gaps if not state.words[_name(x, False)])
    return sorted(words, key=lambda word: word.end_time), unheard / RATE, state.model


def _gaps(place: Place, words: Sequence[Word]) -> Iterator[Place]:
    """A word's start reaches back over what was skipped before it."""
    track, (first, last) = place
    ends = (first, *(int(x.end_time * RATE) for x in words))
    starts = (*(int(max(x.time, x.end_time - _LONGEST_WORD_SECONDS) * RATE) for x in words), last)
    return (
        (track, gap) for gap in zip(ends, starts, strict=True) if gap[1] - gap[0] >= _SKIPPED_FROM
    )


class _Meter:
    """Progress, with the time that is left at the pace so far."""

    def __init__(self, progress: Progress, total: int, left: int) -> None:
        self._progress, self._total, self._left, self._done = progress, total, left, 0
        self._started = self._due = self._latest = time.monotonic()

    def take(self, samples: int) -> bool:
        """Whether it is time for a checkpoint."""
        self._done, self._left, self._latest = (
            self._done + samples,
            self._left - samples,
            time.monotonic(),
        )
        if is_due := self._latest >= self._due or not self._left:
            self._due = self._latest + 5
        return is_due

    def show(self) -> None:
        doing = t("Transcribing")
        if self._done and self._total:
            seconds = self._left * (self._latest - self._started) / self._done
            doing = t("Transcribing, about {minutes} min left", minutes=max(round(seconds / 60), 1))
        share = 1 - self._left / self._total if self._total else 1.0
        self._progress(doing, _SURVEY_SHARE + (0.99 - _SURVEY_SHARE) * share)


def _recognized(
    recognizer: Recognizer, windows: Iterator[Window], language: str, meter: _Meter
) -> Iterator[tuple[Piece, list[Word]]]:
    """Only as many windows as are being worked on are in memory."""
    running: deque[tuple[list[Window], Future[list[list[list[Word]]]]]] = deque()
    with ThreadPoolExecutor(recognizer.workers) as pool:
        try:
            while True:
                while len(running) <= recognizer.workers and (
                    batch := list(islice(windows, recognizer.batch_size))
                ):
                    running.append((batch, pool.submit(recognizer.words, batch, language)))
                if not running:
                    return
                batch, result = running.popleft()
                meter.show()
                while not wait([result], 0.5).done:
                    meter.show()
                for window, words in zip(batch, result.result(), strict=True):
                    yield from zip(window, words, strict=True)
        finally:
            pool.shutdown(cancel_futures=True)


def _windows(pieces: Iterable[Piece], longest: int) -> Iterator[Window]:
    """Each of one track, so that a sentence is not broken by the other channel's words."""
    filling: dict[int, list[Piece]] = {}
    for piece in pieces:
        window = filling.setdefault(piece.track, [])
        if window and sum(len(x.samples) for x in (*window, piece)) > longest:
            yield filling.pop(piece.track)
        filling.setdefault(piece.track, []).append(piece)
    yield from filling.values()


def _name(place: Place, is_first: bool) -> str:
    return f"{is_first} {place[0]} {place[1][0]}"


def _length(place: Place) -> int:
    return place[1][1] - place[1][0]


def _no_speech() -> InputError:
    return InputError("No speech was found in this recording. Check that it is the right file.")
