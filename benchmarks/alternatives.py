"""How often a match under "How else it can go" is usable, by how near in meaning it is."""

import json
from pathlib import Path

import click

from models.labeler import Labeler
from models.manifest import SHIPPED, load_manifest
from models.training.readings import load_readings
from workflows.alternatives import BARS, opening_of
from workflows.bundled import bundled_sessions
from workflows.excerpts import Excerpt

_CORPUS = Path(__file__).parent.parent / "corpus"


@click.command()
@click.argument("public", type=click.Path(exists=True, path_type=Path))
def main(public: Path) -> None:
    """A judgement names a passage of a session in review/dev, and one of a bundled scene."""
    sessions = {x.id: x for x, _ in load_readings(_CORPUS, "review/dev", public)}
    sessions |= {x.id: x for x in bundled_sessions("scenes")}
    labeler, rows = Labeler(load_manifest(SHIPPED)), []
    for line in (_CORPUS / "dev" / "alternatives.jsonl").read_bytes().splitlines():
        judged = json.loads(line)
        pair = [Excerpt(None, sessions[name], *span) for name, *span in judged["pair"]]
        vectors = labeler.meanings(judged["language"], list(map(opening_of, pair)))
        assert vectors is not None
        rows.append((judged["language"], float(vectors[0] @ vectors[1]), judged["usable"]))
    for language, chosen in BARS.items():
        for bar in sorted({0, chosen - 0.1, chosen, chosen + 0.1}):
            shown = [
                usable for own, likeness, usable in rows if own == language and likeness >= bar
            ]
            print(f"{language}, from {bar:.2f}: {sum(shown)} of {len(shown)} usable")


if __name__ == "__main__":
    main()
