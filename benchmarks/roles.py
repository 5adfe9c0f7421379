"""How often the counselor is guessed right, in transcripts whose roles are known and then hidden."""

from pathlib import Path

import click

from cli.reading import Batch
from data.readers.assembly import propose_roles
from data.readers.draft import Draft, Utterance


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(files: tuple[Path, ...]) -> None:
    names = {"counselor": "Ash", "client": "Lee"}
    for file in files:
        drafts = (
            Draft("", [Utterance(names[turn.role], turn.text) for turn in s.turns])
            for _, s in Batch((file,))
        )
        right = [propose_roles(draft).roles["Ash"] == "counselor" for draft in drafts]
        print(f"{file.name}: {sum(right)} of {len(right)}")


if __name__ == "__main__":
    main()
