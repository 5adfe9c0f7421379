"""Sequences, corrected intervals and the next session's outcome, against known answers."""

from dataclasses import replace

import numpy as np
import pytest

from analytics import lasso, measures, reactions, sequences
from analytics.caseload import Caseload
from analytics.corrected import Checks, corrected_differences
from analytics.next_session import next_session_effects, session_pairs
from analytics.transitions import cell_table, transitions
from benchmarks import research
from benchmarks.synthetic import World
from data.errors import TooLittleData
from tests.support.sessions import scripted
from workflows import correcting


def cells(counts):
    rows, columns = (list(map(str, range(n))) for n in np.shape(counts))
    return cell_table(np.array([counts]), given=rows, target=columns)


def test_adjusted_residuals_are_those_of_agrestis_worked_example():
    # An Introduction to Categorical Data Analysis, 2nd edition, table 2.5: party by gender.
    table = cells([[762, 327, 468], [484, 239, 477]])
    assert list(table.adjusted_residual[:3].round(2)) == [4.50, 0.70, -5.32]
    assert list(table.expected[:3].round(1)) == [703.7, 319.6, 533.7]


def test_yules_q_is_that_of_his_own_example():
    # Yule 1912: vaccination and recovery from smallpox in Sheffield.
    assert list(cells([[3951, 200], [278, 274]]).yules_q.round(3)) == [0.902, -0.902, -0.902, 0.902]


def test_lags_count_floors_in_both_directions_and_stay_in_their_session():
    caseload = Caseload.of([scripted("IO | GI | RF | EX | CF | DF"), scripted("CO | RS | SH")])
    table = sequences.all_lags(sequences.coded(caseload)).query("count > 0")
    found = {(x.direction[:3], x.lag, x.given[:6], x.target[:6]) for x in table.itertuples()}
    assert {x for x in found if x[1] > 1} == {
        ("cou", 2, "inquir", "extend"),
        ("cou", 2, "reflec", "defend"),
        ("cou", 3, "inquir", "defend"),
        ("cli", 2, "giving", "confro"),
    }
    assert table.groupby(["direction", "lag"])["count"].sum()[:, 1].tolist() == [3, 4]


def test_lag_one_is_the_heatmap():
    caseload = World(clients=6, sentences_each=2).caseload(0)
    counts = sequences.lag_table(sequences.coded(caseload))["count"]
    assert list(counts) == list(transitions(caseload)["count"])


def test_corrected_intervals_cover_the_truth_where_the_models_own_do_not():
    matrix, world = research.confusion(), replace(research.WORLD, sessions_each=2)
    whole = replace(world, clients=1500, sessions_each=1).caseload(99)
    truth, held = measures.label_statistics(whole).set_index("label")["share"], []
    for seed in range(20):
        guessed, checked = research.mislabelled(world.caseload(seed), matrix, seed, 300)
        fixed = (
            Checks(checked).shares().set_index("measure").reindex(truth.index).dropna(subset="low")
        )
        plain = measures.label_statistics(guessed).set_index("label").loc[fixed.index]
        held += zip(*(truth[x.index].between(x.low, x.high) for x in (fixed, plain)), strict=True)
    corrected, uncorrected = np.mean(held, axis=0)
    assert 0.92 < corrected < 0.98
    assert uncorrected < 0.7


def test_the_checks_said_to_halve_an_interval_do():
    true, matrix = World(clients=300, sessions_each=1).caseload(0), research.confusion()

    def shares(seed, checks):
        table = Checks(research.mislabelled(true, matrix, seed, checks)[1]).shares()
        return table.set_index("measure").loc["challenging_share"]

    for seed in range(3):
        before = shares(seed, 300)
        after = shares(seed, 300 + int(before.checks_to_halve))
        assert (after.high - after.low) / (before.high - before.low) == pytest.approx(0.5, abs=0.08)


def test_only_the_drawn_sample_counts_as_checked(workspace):
    for session in World(clients=2, sessions_each=1).sessions(0):
        workspace.add(session)

    def check(position):
        checks = Checks(Caseload(workspace.listing()))
        row = checks.to_check().iloc[position]
        key = checks.caseload.sessions.key[row.session]
        labels = {row["first"]: "restatement", row["last"]: "confirming"}
        correcting.review_sentences(workspace, key, workspace.session(key), labels)
        return Checks(Caseload(workspace.listing()))

    assert [check(position).size for position in (1, 0, 40)] == [0, 2, 2]
    with pytest.raises(TooLittleData, match=r"78 rounds .* and 3 are"):
        check(0).shares()


def test_a_small_group_gets_a_message():
    caseload = World(clients=6).caseload(0)
    in_a = (caseload.sessions.counselor == "counselor 0").to_numpy()
    with pytest.raises(TooLittleData, match="5 clients in each group"):
        corrected_differences(caseload, in_a, ~in_a)
    with pytest.raises(TooLittleData, match="needs 30 sessions"):
        next_session_effects(caseload, "negative_share")


def test_effects_within_and_between_clients_are_told_apart():
    caseload = research.with_next_outcome(World(80, 6).caseload(0), 0, within=-1, between=8)
    within, between = next_session_effects(caseload, "negative_share").itertuples()
    assert within.low < -1 < within.high < 0 < between.low < 8 < between.high


def test_a_missing_session_number_makes_no_pair():
    sessions = [
        scripted("IO | GI", id=str(n), client="c", score=n, variables={"session_number": float(n)})
        for n in (4, 1, 2)
    ]
    assert list(session_pairs(Caseload.of(sessions), "negative_share").outcome) == [2]


def test_a_larger_caseload_could_detect_a_weaker_link():
    small, large = (
        lasso.detectable_correlation(reactions.rated_sessions(World(n).caseload(0)))
        for n in (15, 150)
    )
    assert 1 > small > 2 * large > 0
