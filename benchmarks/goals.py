"""How often a skill is called clearly changed when the sessions were only shuffled."""

from pathlib import Path

import click
import numpy as np

from analytics.caseload import Caseload
from analytics.skills import MEASURED_SKILLS, change_between, rate_of
from data import native


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path))
def main(file: Path) -> None:
    """FILE holds labelled sessions of many counselors, in the native format."""
    caseload, chance = Caseload.of(native.read_files([file])), np.random.default_rng(0)
    groups = [x for x in caseload.sessions.groupby("counselor").indices.values() if len(x) >= 6]
    print(f"{len(groups)} counselors with six sessions or more; 20 draws each")
    for name, skill in MEASURED_SKILLS.items():
        occasions, shares = skill.occasions(caseload), []
        for before, after in ((3, 1), (3, 3)):
            draws = (chance.permutation(own) for own in groups for _ in range(20))
            changes = (
                change_between(
                    *(
                        rate_of(occasions[occasions.session.isin(x)])
                        for x in (own[:before], own[before : before + after])
                    )
                )
                for own in draws
            )
            called = [bool(x.direction) for x in changes if x.before.n and x.after.n]
            shares.append(f"{np.mean(called):.1%} for {after} against {before}")
        print(f"{name}: {', '.join(shares)}")


if __name__ == "__main__":
    main()
