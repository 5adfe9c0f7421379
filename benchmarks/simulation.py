"""Do intervals cover, is noise left alone, and are planted effects found? By seeded simulation."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import click
import numpy as np

from analytics import before_challenge, drift, lasso, reactions, trajectories, transitions, trends
from analytics.caseload import Caseload
from analytics.comparison import compare
from analytics.resampling import LEVEL, mean_with_interval
from benchmarks.synthetic import World
from data.errors import TooLittleData

NOISE = World(is_linked=False)
PLANTED = World(negative_effect=-35, monthly_drift=-0.3)
SHIFTED = World(shift=-3)
# Table 4's regression needs many more challenges than the rest.
LARGE = World(clients=120)


def estimates(caseload: Caseload) -> Iterator[tuple[Any, ...]]:
    """A name, an estimate and its interval."""
    cells = transitions.transitions(caseload).set_index(["strategy", "behavior"])
    for name, cell in (
        ("a common cell", ("restatement", "confirming")),
        ("a rare cell", ("interpretation", "defending")),
    ):
        yield f"share, {name}", *cells.loc[cell, ["share", "low", "high"]]
    yield (
        "trajectory point",
        *trajectories.trajectory(caseload, "challenging_share").loc[2, ["share", "low", "high"]],
    )
    rated = reactions.rated_sessions(caseload)
    found, mean = (
        reactions.correlation(rated),
        mean_with_interval(rated.score.to_numpy(), rated.client.to_numpy()),
    )
    yield "correlation", found.r, found.low, found.high
    yield "mean rating", mean["mean"], mean["low"], mean["high"]
    slope = trends.trend(trends.dated_series(caseload, caseload.sessions.score.to_numpy()))
    yield "trend", slope.slope, slope.low, slope.high
    yield (
        "group difference",
        *compare(caseload, *_halves(caseload)).loc[0, ["difference", "low", "high"]],
    )


def regression(caseload: Caseload) -> Iterator[tuple[Any, ...]]:
    with suppress(TooLittleData):
        table = before_challenge.before_challenge(before_challenge.challenges(caseload))
        yield "before a challenge", *table.loc[2, ["coefficient", "low", "high"]]


def findings(caseload: Caseload) -> dict[str, float]:
    rated, series = (
        reactions.rated_sessions(caseload),
        trends.dated_series(caseload, caseload.sessions.score.to_numpy()),
    )
    chart, ratings = trends.control_chart(series), drift.client_series(caseload)
    return {
        "any starred cell (5%)": (transitions.transitions(caseload).q < LEVEL).any(),
        "correlation (5%)": reactions.correlation(rated).p_by_client < LEVEL,
        "lasso beats the mean (5%)": lasso.fit_lasso(rated).beats_mean,
        "trend (5%)": trends.trend(series).p < LEVEL,
        "any change point (5%)": chart.is_change.any(),
        "sessions outside the limits (5%)": chart.is_outside.mean(),
        "reliable changes (5%)": (ratings.mark[ratings.change.notna()] != 0).mean(),
        "clients listed as falling (2.5%)": drift.client_trends(caseload).is_falling.mean(),
        "any group difference (5%)": (compare(caseload, *_halves(caseload)).q < LEVEL).any(),
    }


def _halves(caseload: Caseload) -> tuple[np.ndarray, np.ndarray]:
    return caseload.clients % 2 == 0, caseload.clients % 2 == 1


def _with_group_effect(caseload: Caseload) -> Caseload:
    return Caseload(
        caseload.sessions.assign(score=caseload.sessions.score + 3 * _halves(caseload)[1])
    )


@click.command()
@click.option("--runs", default=1000)
def main(runs: int) -> None:
    print(f"Coverage of 95% intervals over {runs} caseloads")
    for world, measured in ((PLANTED, estimates), (LARGE, regression)):
        truths = {
            name: value
            for name, value, _, _ in measured(replace(world, clients=20_000).caseload(runs))
        }
        covered = defaultdict(list)
        for seed in range(runs):
            for name, _, low, high in measured(world.caseload(seed)):
                covered[name].append(low <= truths[name] <= high)
        for name, hits in covered.items():
            print(f"  {name}: {np.mean(hits):.1%} of {len(hits)}")
    scenes = {
        "Pure noise, with the stated rate": (NOISE.caseload, runs),
        "Planted: linked behaviors, negative reactions, a falling trend": (
            PLANTED.caseload,
            runs // 10,
        ),
        "Planted: a drop of 3 points in mid-year": (SHIFTED.caseload, runs // 10),
        "Planted: 3 points between the groups": (
            lambda seed: _with_group_effect(NOISE.caseload(seed)),
            runs // 10,
        ),
    }
    for title, (make, count) in scenes.items():
        results = [findings(make(seed)) for seed in range(count)]
        print(f"{title} ({count} caseloads)")
        for name in results[0]:
            print(f"  {name}: {np.mean([result[name] for result in results]):.1%}")


if __name__ == "__main__":
    main()
