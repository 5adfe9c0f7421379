"""Tell the voices of one track apart.

Voice prints of 1.6 s are clustered. They are too long for a "yes", so each cluster then trains a
Gaussian mixture on this recording's own 10 ms spectra, and every word is scored by both.
"""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy.fft import dct
from scipy.special import softmax

from data.heard import SENTENCE_END, Word
from data.sound import RATE, Samples
from models.speech.activity import Stretch
from models.speech.voice_encoder import HOP, mel_powers, voice_prints

_PER_SECOND = RATE // HOP
_PRINT_FRAMES, _PRINT_STEP, _SHORTEST_PRINT = 160, 80, 60
_COEFFICIENTS, _MOST_TRAINING_FRAMES = 24, 12_000
# The mean prints of two people are less alike than this.
_ONE_VOICE_ABOVE = 0.84
# How far each kind of evidence is trusted, and the chance of a new speaker at each kind of gap.
_PRINT_WEIGHT, _SPECTRUM_WEIGHT, _MOST_PER_FRAME = 30.0, 0.1, 3.0
_CHANGE_AFTER_SENTENCE, _CHANGE_AFTER_COMMA, _CHANGE_ELSEWHERE = 0.25, 0.02, 0.0005
_PAUSE_SECONDS, _UNSURE_BELOW = 0.2, 0.9
_COMMA = re.compile(r"[,;，；、]\W*$")


class Sampler:
    """Keeps what it needs of each stretch of speech: about 20 MB for an hour."""

    def __init__(self) -> None:
        self.frames: list[NDArray[np.int32]] = []
        self.cepstra: list[NDArray[np.float16]] = []
        # For each print, its first frame and the one after its last.
        self.spans: list[tuple[int, int]] = []
        self._prints: list[Samples] = []
        self._waiting: list[Samples] = []

    def take(self, stretch: Stretch, samples: Samples) -> None:
        mels, first = mel_powers(samples), stretch[0] // HOP
        loudness = mels.sum(axis=1)
        voiced = np.flatnonzero(loudness > np.percentile(loudness, 90) / 300)
        logs = np.log(mels[voiced] + loudness[voiced, None] * 1e-6 + 1e-12)
        self.frames.append((first + voiced).astype(np.int32))
        self.cepstra.append(dct(logs, norm="ortho")[:, :_COEFFICIENTS].astype(np.float16))
        if len(mels) < _SHORTEST_PRINT:
            return
        spare = max(len(mels) - _PRINT_FRAMES, 0)
        for start in np.linspace(0, spare, round(spare / _PRINT_STEP) + 1, dtype=int):
            piece = mels[start : start + _PRINT_FRAMES]
            self.spans.append((first + start, first + start + len(piece)))
            self._waiting.append(np.resize(piece, (_PRINT_FRAMES, piece.shape[1])))
        if len(self._waiting) >= 32:
            self._embed()

    def prints(self) -> Samples:
        self._embed()
        return np.concatenate(self._prints) if self._prints else np.zeros((0, 256), np.float32)

    def _embed(self) -> None:
        if self._waiting:
            self._prints.append(voice_prints(np.stack(self._waiting)))
            self._waiting = []


@dataclass(frozen=True)
class Voices:
    frames: NDArray[np.int32]
    # By frame and speaker: the evidence so far, in natural logarithms.
    evidence: NDArray[np.float64]
    # Of the two voices that are least alike.
    likeness: float

    @property
    def seem_one(self) -> bool:
        return self.likeness > _ONE_VOICE_ABOVE

    def attributed(self, words: Sequence[Word]) -> list[Word]:
        times = np.array([(word.time, word.end_time) for word in words]) * _PER_SECOND
        first, last = np.searchsorted(self.frames, times).T
        changes = [_chance_of_change(*pair) for pair in pairwise(words)]
        chances = _posteriors(self.evidence[last] - self.evidence[first], changes)
        return [
            replace(
                word, speaker=int(row.argmax()), is_speaker_unsure=bool(row.max() < _UNSURE_BELOW)
            )
            for word, row in zip(words, chances, strict=True)
        ]


def voices_in(sampler: Sampler, count: int) -> Voices | None:
    """None if there is too little speech for so many."""
    from sklearn.cluster import KMeans

    prints, spans = sampler.prints(), np.array(sampler.spans)
    if len(np.unique(prints, axis=0)) < count:
        return None
    lengths = np.diff(spans).ravel() / _PRINT_FRAMES
    clusters = KMeans(count, n_init=10, random_state=0).fit(prints, sample_weight=lengths**2)
    centres = clusters.cluster_centers_ / np.linalg.norm(clusters.cluster_centers_, axis=1)[:, None]
    frames, cepstra = np.concatenate(sampler.frames), np.concatenate(sampler.cepstra)
    nearness = (prints @ centres.T) * lengths[:, None]
    by_print = _spread(
        nearness - nearness.max(axis=1)[:, None], np.searchsorted(frames, spans), len(frames)
    )
    by_spectrum = _spectral_evidence(cepstra, by_print)
    evidence = by_print * _PRINT_WEIGHT / _PER_SECOND + by_spectrum * _SPECTRUM_WEIGHT
    total = np.concatenate([np.zeros((1, count)), evidence.cumsum(axis=0)])
    return Voices(frames, total, float((centres @ centres.T).min()))


def _spread(scores: Samples, spans: NDArray[np.intp], length: int) -> NDArray[np.float64]:
    """For each frame, the mean over the prints that hold it, each counting most at its middle."""
    sums, weights = np.zeros((length, scores.shape[1])), np.full((length, 1), 1e-9)
    for score, (first, last) in zip(scores, spans, strict=True):
        taper = np.hanning(last - first + 2)[1:-1, None]
        sums[first:last] += taper * score
        weights[first:last] += taper
    return sums / weights


def _spectral_evidence(cepstra: NDArray[np.float16], by_print: NDArray[np.float64]) -> Samples:
    from sklearn.mixture import GaussianMixture

    margins, random = -np.sort(by_print, axis=1)[:, -2], np.random.default_rng(0)
    clear = []
    for speaker in range(by_print.shape[1]):
        own = np.flatnonzero((by_print.argmax(axis=1) == speaker) & (margins > 0))
        if len(own) < 4 * _COEFFICIENTS:
            return np.zeros(by_print.shape, np.float32)
        clear.append(random.permutation(own[margins[own] >= np.quantile(margins[own], 0.2)]))
    size = int(np.clip(min(map(len, clear)) // 600, 1, 12))
    columns = []
    for own in clear:
        mixture = GaussianMixture(size, reg_covar=0.02, max_iter=20, random_state=0)
        with warnings.catch_warnings(action="ignore"):
            mixture.fit(cepstra[own[:_MOST_TRAINING_FRAMES]].astype(float))
        parts = np.array_split(cepstra, len(cepstra) // 20_000 + 1)
        columns.append(np.concatenate([mixture.score_samples(x.astype(float)) for x in parts]))
    scores = np.stack(columns, axis=1)
    return np.maximum(scores - scores.max(axis=1)[:, None], -_MOST_PER_FRAME)


def _chance_of_change(word: Word, following: Word) -> float:
    is_paused = following.time - word.end_time >= _PAUSE_SECONDS
    if SENTENCE_END.search(word.text):
        return _CHANGE_AFTER_SENTENCE
    if _COMMA.search(word.text):
        return _CHANGE_AFTER_SENTENCE / 2 if is_paused else _CHANGE_AFTER_COMMA
    return _CHANGE_AFTER_COMMA if is_paused else _CHANGE_ELSEWHERE


def _posteriors(scores: NDArray[np.float64], changes: Sequence[float]) -> NDArray[np.float64]:
    """Each word's speaker, given every word: the forward-backward algorithm."""
    count = scores.shape[1]
    steps = [np.log(np.where(np.eye(count), 1 - x, x / (count - 1))) for x in changes]
    forward, backward = scores.copy(), np.zeros_like(scores)
    for n, step in enumerate(steps):
        forward[n + 1] += np.logaddexp.reduce(forward[n] + step, axis=1)
    for n, step in reversed(list(enumerate(steps))):
        backward[n] = np.logaddexp.reduce(backward[n + 1] + scores[n + 1] + step, axis=1)
    return softmax(forward + backward, axis=1)
