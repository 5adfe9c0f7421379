"""By seeded simulation: corrected intervals, the next-session model, and what the lasso can detect."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import click
import numpy as np
import pandas as pd

from analytics import lasso, measures, next_session, reactions, transitions
from analytics.caseload import Array, Caseload
from analytics.comparison import compare
from analytics.corrected import SHARES, Checks, corrected_differences
from benchmarks.synthetic import World
from data.errors import TooLittleData
from data.taxonomy import LABEL_IDS
from models.card import EVALUATION
from models.manifest import SHIPPED

WORLD = World(sentences_each=2)


def confusion() -> Array:
    """The model card's, for English: the chance of each label, given the true one."""
    scores = json.loads((SHIPPED / EVALUATION).read_bytes())["sets"][0]
    names = list(scores["labels"])
    counts = pd.DataFrame(scores["confusion"], names, names).reindex(
        index=LABEL_IDS, columns=LABEL_IDS, fill_value=0
    )
    matrix = counts.to_numpy() + 1e-9 * np.eye(len(LABEL_IDS))
    return np.asarray(matrix / matrix.sum(axis=1, keepdims=True))


def with_tracks(caseload: Caseload, sentences: Array, **columns: object) -> Caseload:
    cuts = np.cumsum([len(x) for x in caseload.sessions.track])[:-1]
    return Caseload(caseload.sessions.assign(track=np.split(sentences, cuts), **columns))


def mislabelled(true: Caseload, matrix: Array, seed: int, checks: int) -> tuple[Caseload, Caseload]:
    """As the model would label it, and the same after the first `checks` rounds were put right."""
    chance, sentences = np.random.default_rng([seed, 1]), true.sentences.copy()
    guesses = (
        chance.random((len(sentences), 1)) > matrix.cumsum(axis=1)[sentences["label"], :-1]
    ).sum(axis=1)
    sentences["label"] = sentences["model_label"] = guesses
    guessed = with_tracks(true, sentences.copy(), lot=chance.integers(2**32, size=len(true)))
    offsets = np.searchsorted(true.session_of, np.arange(len(true)))
    for session, first, last in (
        Checks(guessed).to_check().head(checks)[["session", "first", "last"]].to_numpy()
    ):
        span = slice(offsets[session] + first, offsets[session] + last + 1)
        sentences["label"][span], sentences["is_reviewed"][span] = (
            true.sentences["label"][span],
            True,
        )
    return guessed, with_tracks(guessed, sentences)


def _plain(caseload: Caseload) -> dict[str, pd.DataFrame]:
    halves = (caseload.sessions.counselor == "counselor 0").to_numpy()
    return {
        "shares": measures.label_statistics(caseload).set_index("label"),
        "transitions": transitions.transitions(caseload).set_index(["strategy", "behavior"]),
        "differences": compare(caseload, halves, ~halves).set_index("measure"),
    }


def covered(runs: int, checks: int) -> Iterator[tuple[str, str, object, bool]]:
    """The kind of figure, the method, the figure, and whether its interval held the truth."""
    whole, matrix = replace(WORLD, clients=6000, sessions_each=1).caseload(10**6), confusion()
    truths = {name: x["share"] for name, x in _plain(whole).items() if "share" in x}
    truths["differences"] = pd.Series(0.0, SHARES)
    for seed in range(runs):
        guessed, checked = mislabelled(WORLD.caseload(seed), matrix, seed, checks)
        halves, sample = (checked.sessions.counselor == "counselor 0").to_numpy(), Checks(checked)
        corrected = {
            "shares": sample.shares().set_index("measure"),
            "transitions": sample.transitions().set_index(["strategy", "behavior"]),
        }
        with suppress(TooLittleData):
            corrected["differences"] = corrected_differences(checked, halves, ~halves).set_index(
                "measure"
            )
        plain = _plain(guessed)
        for kind, table in corrected.items():
            shown = table.dropna(subset="low").index.intersection(plain[kind].index)
            for method, found in (
                ("corrected", table.loc[shown]),
                ("uncorrected", plain[kind].loc[shown]),
            ):
                truth = truths[kind][shown]
                for figure, holds in ((found.low <= truth) & (truth <= found.high)).items():
                    yield kind, method, figure, holds


def with_next_outcome(caseload: Caseload, seed: int, within: float, between: float) -> Caseload:
    """The effects are for ten points of the negative share in the session before."""
    chance, clients = np.random.default_rng(seed), caseload.clients
    shares = pd.Series(measures.per_session(caseload, "negative_share")) * 10
    before = shares.groupby(clients).shift()
    usual = before.groupby(clients).transform("mean")
    noise = chance.normal(0, 2, clients.max() + 1)[clients] + chance.normal(0, 2, len(clients))
    return caseload.with_details(
        score=(15 + within * (before - usual) + between * usual + noise).fillna(15)
    )


def lasso_power(clients: int, runs: int) -> tuple[float, float]:
    """The correlation that is said to be detectable, and how often one of that size is found."""
    found, stated = [], []
    for seed in range(runs):
        rated = reactions.rated_sessions(World(clients=clients).caseload(seed))
        stated.append(r := lasso.detectable_correlation(rated))
        planted = rated[("defending", "extending", "confirming")[seed % 3]]
        effect = (
            (planted - planted.mean()) / planted.std() * rated.score.std() * r / np.sqrt(1 - r * r)
        )
        found.append(lasso.fit_lasso(rated.assign(score=rated.score + effect)).beats_mean)
    return float(np.mean(stated)), float(np.mean(found))


@click.command()
@click.option("--runs", default=500)
@click.option("--checks", default=300, help="Rounds that are checked, of 4,680.")
def main(runs: int, checks: int) -> None:
    table = pd.DataFrame(covered(runs, checks), columns=["kind", "method", "figure", "holds"])
    print(table.groupby(["kind", "method"]).holds.agg(["mean", "size"]).round(3))
    each = table.groupby(["kind", "method", "figure"]).holds.agg(["mean", "size"])
    print(
        each[each["size"] > runs / 2]["mean"]
        .groupby(["kind", "method"])
        .agg(["min", "max", "size"])
        .round(3),
        flush=True,
    )
    holds = defaultdict(list)
    for seed in range(runs // 2):
        caseload = with_next_outcome(World(sessions_each=6).caseload(seed), seed, -1, 2)
        for row, truth in zip(
            next_session.next_session_effects(caseload, "negative_share").itertuples(),
            (-1, 2),
            strict=True,
        ):
            holds[row.effect].append(row.low <= truth <= row.high)
    print({effect: round(float(np.mean(x)), 3) for effect, x in holds.items()})
    for clients in (15, 40, 150):
        print(
            "{} clients: r = {:.2f} is found in {:.0%}".format(
                clients, *lasso_power(clients, runs // 5)
            )
        )


if __name__ == "__main__":
    main()
