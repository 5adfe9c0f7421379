"""Resemblyzer's speaker encoder (Wan et al. 2018), and the spectra that it reads.

Its own package needs a C compiler and librosa, so its weights are shipped here.
"""

from functools import cache
from pathlib import Path

import numpy as np
from scipy.fft import rfft
from scipy.signal import get_window

from data.sound import RATE, Samples
from models.runtimes import OnnxRuntime

# A spectrum every 10 ms.
HOP, BANDS = 160, 40
_WINDOW = 400


def mel_powers(samples: Samples) -> Samples:
    padded = np.pad(samples, _WINDOW // 2)
    frames = np.lib.stride_tricks.sliding_window_view(padded, _WINDOW)[: len(samples) : HOP]
    spectra = rfft(frames * get_window("hann", _WINDOW).astype(np.float32))
    return np.asarray((spectra.real**2 + spectra.imag**2) @ _filters().T, np.float32)


def voice_prints(pieces: Samples) -> Samples:
    """A unit vector for each piece of mel powers. The pieces are of one length."""
    # The loudness that it was trained on.
    level = pieces.sum(axis=2).mean(axis=1)[:, None, None] + 1e-9
    prints = _encoder()({"mels": np.ascontiguousarray((pieces * (0.7 / level)).swapaxes(0, 1))})
    return prints / (np.linalg.norm(prints, axis=1, keepdims=True) + 1e-9)


@cache
def _filters() -> Samples:
    from faster_whisper.feature_extractor import FeatureExtractor

    return FeatureExtractor.get_mel_filters(RATE, _WINDOW, BANDS).astype(np.float32)


@cache
def _encoder() -> OnnxRuntime:
    from onnx import TensorProto
    from safetensors.numpy import load_file

    from models.onnx_graph import Graph

    stored = load_file(Path(__file__).with_suffix(".safetensors"))
    weights = {name: x.astype(np.float32) for name, x in stored.items()}

    def gates(name: str) -> Samples:
        entry, forget, cell, output = np.split(weights[f"lstm.{name}"], 4)
        return np.concatenate([entry, output, forget, cell])[None]

    graph, states, last = Graph(), "mels", ""
    for n in range(3):
        biases = np.concatenate([gates(f"bias_ih_l{n}"), gates(f"bias_hh_l{n}")], axis=1)
        inputs = (states, gates(f"weight_ih_l{n}"), gates(f"weight_hh_l{n}"), biases)
        states, last = graph.many("LSTM", 2, *inputs, hidden_size=256)
        states = graph.add("Squeeze", states, [1])
    linear = graph.add("MatMul", graph.add("Squeeze", last, [0]), weights["linear.weight"].T)
    result = graph.add("Relu", graph.add("Add", linear, weights["linear.bias"]))
    shape: list[int | str] = ["frames", "pieces", BANDS]
    return OnnxRuntime(graph.serialised({"mels": (TensorProto.FLOAT, shape)}, result), 1)
