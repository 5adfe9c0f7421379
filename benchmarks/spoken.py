"""Synthetic recordings: the project's own dialogues, read by Piper's voices. Needs `pip install piper-tts`."""

import hashlib
import wave
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.signal import butter, fftconvolve, lfilter, resample_poly, sosfilt

from data.home import home_folder
from data.sound import RATE, Samples, checked_sound
from data.taxonomy import CLIENT
from data.transcript import Session

VOICES = {
    "woman": "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "man": "en/en_US/john/medium/en_US-john-medium",
    "other woman": "en/en_GB/cori/high/en_GB-cori-high",
}


@dataclass(frozen=True)
class Said:
    speaker: int
    start: float
    end: float
    text: str = ""


@dataclass(frozen=True)
class Scene:
    # A row for each speaker.
    tracks: Samples
    truth: list[Said]


def read_aloud(session: Session, voices: tuple[str, str], overlap: float = 0.0) -> Scene:
    """`overlap` is the share of turns that begin before the last has ended."""
    lines = [(int(turn.role == CLIENT), turn.text) for turn in session.turns]
    return spliced([(who, _speech(voices[who], text), text) for who, text in lines], overlap)


def spliced(clips: list[tuple[int, Samples, str]], overlap: float = 0.0) -> Scene:
    random, truth = np.random.default_rng(0), list[Said]()
    for who, samples, text in clips:
        gap = -random.uniform(0.2, 0.6) if random.random() < overlap else random.uniform(0.15, 1.0)
        start = max(truth[-1].end + gap, truth[-1].start + 0.3) if truth else 1.0
        truth.append(Said(who, start, start + len(samples) / RATE, text))
    tracks = np.zeros((2, int((max(x.end for x in truth) + 1) * RATE)), np.float32)
    for said, (_, samples, _) in zip(truth, clips, strict=True):
        tracks[said.speaker, int(said.start * RATE) :][: len(samples)] += samples / samples.std()
    return Scene(tracks * 0.05, truth)


def in_a_room(samples: Samples, noise_db: float, echo_seconds: float = 0.0) -> Samples:
    """With noise that many decibels below the speech."""
    random = np.random.default_rng(1)
    if length := int(echo_seconds * RATE):
        echo = random.normal(size=length) * 0.03 * 10 ** (-3 * np.arange(length) / length)
        samples = samples + fftconvolve(samples, echo)[: len(samples)]
    noise = lfilter([1], [1, -0.9], random.normal(size=len(samples)))
    return np.float32(1) * (samples + noise * samples.std() / noise.std() / 10 ** (noise_db / 20))


def by_telephone(samples: Samples) -> Samples:
    return sosfilt(butter(6, (300, 3400), "bandpass", fs=RATE, output="sos"), samples)


def save(path: Path, samples: Samples) -> Path:
    rows = np.atleast_2d(samples)
    with wave.open(str(path), "wb") as file:
        file.setparams((len(rows), 2, RATE, 0, "NONE", ""))
        file.writeframes((rows.T.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return path


def samples_of(path: Path) -> Samples:
    return np.concatenate([block.mean(axis=0) for block in checked_sound(path).blocks()])


def _speech(voice: str, text: str) -> Samples:
    """Kept, since Piper draws at random and takes no seed."""
    name = hashlib.sha256(f"{voice} {text}".encode()).hexdigest()[:20]
    if not (kept := home_folder("cache", "spoken") / f"{name}.npy").exists():
        pause = np.zeros(22_050 // 5, np.float32)
        parts = [x for c in _voice(voice).synthesize(text) for x in (c.audio_float_array, pause)]
        np.save(kept, resample_poly(np.concatenate(parts[:-1]), 320, 441).astype(np.float16))
    return np.load(kept).astype(np.float32)


@cache
def _voice(name: str) -> Any:
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    model, settings = (
        hf_hub_download("rhasspy/piper-voices", VOICES[name] + x) for x in (".onnx", ".onnx.json")
    )
    return PiperVoice.load(model, settings)
