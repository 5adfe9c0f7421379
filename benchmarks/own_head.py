"""The time to train a head on 500 coded sentences, with the corpus's strategies standing in as codes."""

import tempfile
import time
from dataclasses import replace
from itertools import count
from pathlib import Path

from benchmarks.dashboard import ROOT
from data.native import read_files
from data.own_scheme import Code, OwnScheme
from data.store.database import file_url
from data.store.opening import Store
from data.taxonomy import COUNSELOR, STRATEGIES
from data.transcript import OwnCode, Sentence
from workflows import own_heads
from workflows.workspace import Workspace, own_workspace

SCHEME = OwnScheme("strategies", dict.fromkeys(STRATEGIES, Code(role=COUNSELOR)))
_CODED = 500


def add_coded(workspace: Workspace) -> None:
    numbers = count()

    def coded(sentence: Sentence) -> Sentence:
        if sentence.label not in SCHEME.codes or next(numbers) >= _CODED:
            return sentence
        return replace(sentence, own_codes=(OwnCode(SCHEME.name, str(sentence.label)),))

    for session in read_files(sorted((ROOT / "corpus" / "sessions").glob("chat-en-*.jsonl"))):
        turns = (replace(x, sentences=tuple(map(coded, x.sentences))) for x in session.turns)
        workspace.add(session.with_turns(turns))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        own = Workspace(Store(file_url(Path(folder, "a.db"))), own_workspace().viewer)
        add_coded(own)
        start = time.perf_counter()
        head = own_heads.train_head(own, own.listing(), SCHEME)
        print(f"{time.perf_counter() - start:.0f} s, loading included: {head.accuracies}")
