"""Recordings for tests. Two of Piper's synthetic voices read an invented dialogue, a channel each."""

import json
from functools import cache

import av
import numpy as np

from benchmarks.spoken import Said
from data.sound import RATE, checked_sound
from tests.support.sessions import ROOT

TINY = "openai/whisper-tiny"
TWO_CHANNELS = ROOT / "tests" / "recordings" / "two_channels.ogg"
TRUTH = [Said(*row) for row in json.loads(TWO_CHANNELS.with_suffix(".json").read_bytes())]
CODECS = {
    "wav": "pcm_s16le",
    "mp3": "mp3",
    "m4a": "aac",
    "flac": "flac",
    "ogg": "libopus",
    "mp4": "aac",
    "webm": "libopus",
}


@cache
def channels():
    return np.concatenate(list(checked_sound(TWO_CHANNELS).blocks()), axis=1)


def written(path, samples=None, *, with_sound=True):
    """In the format that its suffix names, and with a picture if that is mp4."""
    rows = np.atleast_2d(channels().sum(axis=0) if samples is None else samples).astype(np.float32)
    layout = "mono" if len(rows) == 1 else "stereo"
    with av.open(str(path), "w") as file:
        streams = []
        if path.suffix == ".mp4":
            video = file.add_stream("mpeg4", 1, width=32, height=32)
            streams.append((video, av.VideoFrame(32, 32, "yuv420p")))
        if with_sound:
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(rows), "fltp", layout)
            frame.sample_rate, frame.pts = RATE, 0
            streams.append((file.add_stream(CODECS[path.suffix[1:]], RATE, layout=layout), frame))
        for stream, frame in streams:
            file.mux(stream.encode(frame))
            file.mux(stream.encode(None))
    return path


def music(seconds):
    """Plucked notes with overtones."""
    beat = np.arange(RATE // 4) / RATE
    pitches = 220 * 2 ** (np.random.default_rng(0).choice([0, 2, 4, 7, 9, 12], seconds * 4) / 12)
    notes = (sum(np.sin(2 * np.pi * x * n * beat) / n for n in range(1, 6)) for x in pitches)
    return np.concatenate([0.1 * note * np.exp(-6 * beat) for note in notes])
