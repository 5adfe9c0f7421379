"""Which sentences bear on the questionnaire items that the labeler has no topic for.

Its heads belong to the shipped encoders. `python -m models.symptom_items FOLDER` trains them anew.
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from data.questionnaires import FURTHER_ITEMS
from data.taxonomy import CLIENT, ROLES
from data.transcript import Sentence, Session, Turn
from models.heads import Head, fit_each
from models.labeler import Labeler
from models.manifest import SHIPPED, load_manifest
from models.outputs import Floats

_WEIGHTS = Path(__file__).with_suffix(".safetensors")
# Low, since a clinician reads every sentence that is found.
_FOUND_FROM = 0.3


def items_in(labeler: Labeler, session: Session) -> dict[str, list[int]] | None:
    """The numbers of the client's sentences. None for a model that these heads were not trained on."""
    with safe_open(_WEIGHTS, "numpy") as file:
        if file.metadata()["model"] != labeler.manifest.version:
            return None
        key, _, vectors = labeler.encoded(session)
        head = Head(file.get_tensor(key))
    is_client = np.array([turn.role == CLIENT for turn, _ in session.sentences()], bool)
    found = head.chances_of_each(vectors) >= _FOUND_FROM if len(vectors) else np.zeros((0, 1), bool)
    return {
        x: np.flatnonzero(column & is_client).tolist()
        for x, column in zip(FURTHER_ITEMS, found.T, strict=False)
    }


def _conversation(exchanges: Sequence[dict[str, Any]]) -> Session:
    texts = enumerate(x[key] for x in exchanges for key in ("asked", "said"))
    return Session(tuple(Turn(ROLES[n % 2], x, sentences=(Sentence(0, len(x)),)) for n, x in texts))


def _targets(exchanges: Sequence[dict[str, Any]]) -> Any:
    return np.array([[item in x["items"] for item in FURTHER_ITEMS] for x in exchanges])


def _train(folder: Path) -> None:
    """Each example is read alone, and again after others, as it would be in a session."""
    labeler, heads = Labeler(load_manifest(SHIPPED)), dict[str, Floats]()

    def read(name: str) -> list[dict[str, Any]]:
        return [json.loads(x) for x in (folder / f"{name}.jsonl").read_bytes().splitlines()]

    for language in ("en", "zh"):
        rows = read(language)
        shuffled = [rows[n] for n in np.random.default_rng(0).permutation(len(rows))]
        groups = [*([x] for x in rows), *(shuffled[n : n + 20] for n in range(0, len(rows), 20))]
        vectors = np.concatenate([labeler.encoded(_conversation(x))[2][1::2] for x in groups])
        heads[labeler.manifest.key_for(language)] = fit_each(
            vectors, _targets(rows + shuffled)
        ).weights
    _WEIGHTS.write_bytes(
        save(
            {k: np.ascontiguousarray(x) for k, x in heads.items()},
            {"model": labeler.manifest.version},
        )
    )
    for language in ("en", "zh"):
        right = found = true = 0
        for test in (x["exchanges"] for x in read("test") if x["language"] == language):
            for item, places in (items_in(labeler, _conversation(test)) or {}).items():
                right += sum(item in test[place // 2]["items"] for place in places)
                found, true = found + len(places), true + sum(item in x["items"] for x in test)
        print(f"{language}: {right} right of {found} found and of {true} there")


if __name__ == "__main__":
    _train(Path(sys.argv[1]))
