"""The labeler's speed against the paper's way, its memory, and what the fast path costs."""

import os
import time
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np

from benchmarks.memory import memory_of
from data import native
from data.progress import quietly
from data.sentences import with_sentences
from data.transcript import Session
from models.annotation import annotate
from models.bases import fetch_base
from models.evaluation.scores import predict
from models.labeler import Labeler
from models.manifest import SHIPPED, load_manifest

_HISTORY, _LONGEST = 10, 512


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return float(np.median([once() for _ in range(repeats)]))


def the_papers_way(base: Path, sessions: list[Session]) -> float:
    """Stock transformers in fp32: a pass for each message, with ten messages of history."""
    import torch
    import transformers

    device = "cuda" if torch.cuda.is_available() else "cpu"
    tokenizer = transformers.AutoTokenizer.from_pretrained(base, truncation_side="left")
    model = transformers.AutoModel.from_pretrained(base, dtype=torch.float32).eval().to(device)

    @torch.inference_mode()
    def run() -> None:
        for session in sessions:
            messages = [f"{turn.role}: {turn.text}" for turn in session.turns]
            for end in range(1, len(messages) + 1):
                text = " ".join(messages[max(0, end - 1 - _HISTORY) : end])
                model(
                    **tokenizer(text, truncation=True, max_length=_LONGEST, return_tensors="pt").to(
                        device
                    )
                ).last_hidden_state.cpu()

    return seconds(run, 1)


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--sessions", "count", default=3, help="How many of the native file's sessions to time."
)
def main(file: Path, count: int) -> None:
    sessions = native.read_files([file])[:count]
    labeler = Labeler(load_manifest(SHIPPED))
    start = time.perf_counter()
    for key in labeler.manifest.encoders:
        labeler.load(key)
    print(f"{labeler.device}; both encoders loaded in {time.perf_counter() - start:.1f} s")
    fast = seconds(lambda: [labeler.label(with_sentences(session)) for session in sessions], 5)
    print(
        f"Labelling: {fast / count:.2f} s a session of {np.mean([len(s.turns) for s in sessions]):.0f} messages"
    )
    one_session = with_sentences(sessions[0])
    spec, logits = labeler.logits(one_session)
    reading = seconds(lambda: annotate(one_session, logits, spec, "", again=True))
    print(f"Of that, decoding every head and running the phrase list: {reading * count / fast:.1%}")
    long = Session(sessions[0].turns * 10)
    one, ten = (seconds(lambda s=s: labeler.label(with_sentences(s))) for s in (sessions[0], long))  # type: ignore[misc]
    print(
        f"Ten times the length: {ten / one:.1f} times as long. Peak memory: {memory_of(os.getpid()):.2f} GB"
    )

    slow = the_papers_way(fetch_base(spec.base, spec.revision), sessions)
    print(f"The paper's way: {slow / count:.1f} s a session, so {slow / fast:.1f} times as long")
    os.environ["COUNSELSCOPE_DEVICE"] = "cpu"
    labels = [
        [s.label for _, guess in predict(x, sessions, quietly) for _, s in guess.sentences()]
        for x in (labeler, Labeler(labeler.manifest, exact=True))
    ]
    print(
        f"Labels that match fp32's: {np.mean([a == b for a, b in zip(*labels, strict=True)]):.1%} of {len(labels[0])}"
    )


if __name__ == "__main__":
    main()
