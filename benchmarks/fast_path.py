"""What the default engine costs in accuracy against fp32, on the whole KokoroChat test set."""

import os
from pathlib import Path

import click
import numpy as np

from data.progress import quietly
from models.card import HEADLINES
from models.evaluation.scores import Pair, by_language, predict, score
from models.labeler import Labeler
from models.manifest import SHIPPED, load_manifest
from models.training.corpus import load_corpus

_CORPUS = Path(__file__).parent.parent / "corpus"


def labels_in(pairs: list[Pair]) -> list[str]:
    return [str(sentence.label) for _, guess in pairs for _, sentence in guess.sentences()]


@click.command()
@click.argument("public", type=click.Path(exists=True, path_type=Path))
def main(public: Path) -> None:
    sessions = load_corpus(_CORPUS, "labels/kokorochat-test", public)
    fast = by_language(predict(Labeler(load_manifest(SHIPPED)), sessions, quietly))
    os.environ["COUNSELSCOPE_DEVICE"] = "cpu"
    exact = by_language(predict(Labeler(load_manifest(SHIPPED), exact=True), sessions, quietly))
    for language in fast:
        same = np.equal(labels_in(fast[language]), labels_in(exact[language]))
        ours, theirs = score(fast[language]), score(exact[language])
        changes = ", ".join(f"{key} {ours[key] - theirs[key]:+.3f}" for key in HEADLINES)
        print(f"{language}: {same.mean():.1%} of {len(same):,} labels match. F1: {changes}")


if __name__ == "__main__":
    main()
