"""How well and how fast recordings are heard: `accuracy VOICES`, or `speed [MINUTES]`.

VOICES holds `librispeech/READER-*.ogg`, and `ami/` with its clips and `speakers.rttm`.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import spoken
from benchmarks.dashboard import COMMAND, ROOT
from benchmarks.hearing_scores import same_labels, same_moments, scores
from benchmarks.memory import memory_of
from benchmarks.spoken import Said, by_telephone, in_a_room, read_aloud, samples_of
from data.heard import DOUBTFUL_BELOW, Hints
from data.native import read_files
from data.readers.assembly import assemble, propose_roles
from data.readers.recordings import draft_of
from data.sound import RATE, Samples, checked_sound
from data.transcript import Session, Turn
from models.speech.listener import hear
from workflows.labelling import label

Case = tuple[str, Samples, list[Said], Session | None]
_STOCK = """
import sys, transformers
from benchmarks.spoken import Path, samples_of
listen = transformers.pipeline("automatic-speech-recognition", "openai/whisper-small")
listen(samples_of(Path(sys.argv[1])), return_timestamps=True)
"""


def dialogue(name: str, number: int, turns: int | None = None) -> Session:
    session = read_files([ROOT / "corpus" / "sessions" / f"{name}.jsonl"])[number]
    return Session(tuple(Turn(x.role, x.text) for x in session.turns[:turns]))


def cases(voices: Path) -> Iterator[Case]:
    def scene(
        name: str, number: int, pair: tuple[str, str], overlap: float = 0.0
    ) -> tuple[spoken.Scene, Session]:
        session = dialogue(name, number, 40 if "spoken" in name else None)
        return read_aloud(session, pair, overlap), session

    for number in range(2):
        x, session = scene("chat-en-b", number, ("woman", "man"))
        yield "clean", in_a_room(x.tracks.sum(0), 30), x.truth, session
    x, session = scene("test-spoken-en", 0, ("woman", "man"))
    yield "clean, halting speech", in_a_room(x.tracks.sum(0), 30), x.truth, session
    x, session = scene("chat-en-b", 2, ("woman", "other woman"), 0.2)
    yield "two women, noise, echo, overlap", in_a_room(x.tracks.sum(0), 15, 0.4), x.truth, session
    x, session = scene("chat-en-b", 3, ("man", "woman"), 0.2)
    yield "telephone, overlap", by_telephone(in_a_room(x.tracks.sum(0), 20)), x.truth, session
    leaking = np.stack([in_a_room(row, 30) for row in x.tracks + 0.05 * x.tracks[::-1]])
    yield "a channel each, overlap", leaking, x.truth, session
    for pair in ((1688, 2414), (2033, 2414), (1998, 367), (3080, 367)):
        clips = zip(*(sorted(voices.glob(f"librispeech/{x}-*")) for x in pair), strict=True)
        x = spoken.spliced([(n, samples_of(f), "") for both in clips for n, f in enumerate(both)])
        yield "LibriSpeech, one sex", x.tracks.sum(0), x.truth, None
    rows = [line.split() for line in (voices / "ami" / "speakers.rttm").read_text().splitlines()]
    for clip in sorted(voices.glob("ami/*.ogg")):
        truth = [
            Said(int(x[7] == rows[0][7]), float(x[3]), float(x[3]) + float(x[4]))
            for x in rows
            if x[1] == clip.stem
        ]
        yield "AMI", samples_of(clip), truth, None


def accuracy(voices: Path, folder: Path) -> None:
    for name, samples, truth, session in cases(voices):
        heard = hear(checked_sound(spoken.save(folder / "case.wav", samples)), Hints())
        draft = draft_of(heard, name)
        found = scores(
            truth, heard.words, " ".join(x.text for x in draft.utterances), DOUBTFUL_BELOW
        )
        print(f"{name}: {heard.seconds:.0f} s, {len(heard.words)} words; {found}", flush=True)
        if session:
            true, made = label(session), label(assemble(draft, propose_roles(draft).roles))
            timed = true.with_turns(
                replace(turn, time=x.start, end_time=x.end)
                for turn, x in zip(true.turns, truth, strict=True)
            )
            kept, before, after = same_moments(timed, made)
            print(
                f"  same label {same_labels(true, made):.1%}; moments {before} -> {after}, {kept} the same"
            )


def speed(minutes: int, folder: Path) -> None:
    """Each in a process of its own, loading included. The stock pipeline gives no speakers or word times."""
    scene = read_aloud(dialogue("chat-en-b", 0), ("woman", "man"))
    short = spoken.save(folder / "short.wav", samples := in_a_room(scene.tracks.sum(0), 30))
    long = spoken.save(folder / "long.wav", np.resize(samples, minutes * 60 * RATE))
    for name, command, file in (
        ("convert", [*COMMAND, "convert"], short),
        ("stock transformers", [sys.executable, "-c", _STOCK], short),
        ("convert", [*COMMAND, "convert"], long),
    ):
        start, seconds = time.perf_counter(), checked_sound(file).seconds
        child = subprocess.Popen(
            [*command, str(file)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd=ROOT
        )
        peak = 0.0
        while child.poll() is None:
            with suppress(OSError, StopIteration):
                peak = memory_of(child.pid)
            time.sleep(0.2)
        taken = time.perf_counter() - start
        assert child.returncode == 0
        print(
            f"{name}: {seconds:.0f} s in {taken:.0f} s, {60 * taken / seconds:.1f} min an hour, {peak:.2f} GB",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1] == "accuracy":
            accuracy(Path(sys.argv[2]), Path(scratch))
        else:
            speed(int(sys.argv[2]) if sys.argv[2:] else 60, Path(scratch))
