"""The definitions, on cases small enough to count by eye, and against the paper's own tables."""

import numpy as np
import pandas as pd
import pytest

from analytics import distances, measures, reactions, trajectories, transitions
from analytics.before_challenge import challenges
from analytics.caseload import Caseload
from analytics.within_session import running_balance
from benchmarks import plain_pandas
from benchmarks.synthetic import World
from data.reference import paper
from data.transcript import Review
from tests.support.sessions import scripted, with_sentence


def counts(caseload, make=transitions.transitions):
    table = make(caseload).query("count > 0")
    return {tuple(row[:2]): row[2] for row in table.to_numpy()}


def test_an_act_is_a_run_of_one_label_within_a_floor():
    acts = Caseload.of([scripted("IO IO | IO RS IO | GI GI | IO")]).acts
    assert list(zip(acts["first"], acts["last"], strict=True)) == [
        (0, 2),
        (3, 3),
        (4, 4),
        (5, 6),
        (7, 7),
    ]


def test_fillers_take_part_only_alone_and_sessions_do_not_run_together():
    caseload = Caseload.of(
        [scripted("GI | ME RS IO RS | GI CO GI | ME | EX | NA"), scripted("DF | OT")]
    )
    assert counts(caseload) == {
        ("restatement", "giving_information"): 1,
        ("restatement", "confirming"): 1,
        ("inquiring_objective", "giving_information"): 1,
        ("inquiring_objective", "confirming"): 1,
        ("minimal_encouragement", "extending"): 1,
    }


def test_the_reverse_direction_includes_a_sessions_first_and_last_floors():
    caseload = Caseload.of([scripted("GI | RS | DF | ME NA"), scripted("IO | CO")])
    assert counts(caseload, transitions.reverse_transitions) == {
        ("giving_information", "restatement"): 1,
        ("defending", "invite_new_actions"): 1,
    }
    places = transitions.exchanges_with(
        caseload, ["invite_new_actions"], ["defending"], reverse=True
    )
    assert places[["first", "last"]].to_numpy().tolist() == [[2, 4]]


def test_the_fast_counts_match_a_plain_loop():
    caseload = World(clients=6, sentences_each=3).caseload(1)
    assert counts(caseload) == plain_pandas.transition_counts(caseload).to_dict()


def test_a_correction_wins_and_can_be_selected_alone():
    session = scripted("IO | GI | RS | CO")
    for place, label in enumerate(["confrontation", "defending"]):
        session = with_sentence(session, place, review=Review(label))
    checked = Caseload(Caseload.of([session]).sessions, reviewed_only=True)
    assert counts(checked) == {("confrontation", "defending"): 1}


def test_fifths():
    table = trajectories.stage_table(
        Caseload.of([scripted("IO | GI | IN RS | EX | CF | DF EX | RS | GI | NA | CO")])
    )
    np.testing.assert_array_equal(table.challenging_share, [0, 0.5, 1, 0, 1])
    np.testing.assert_array_equal(table.extending_after_challenge, [np.nan, 1, 0.5, np.nan, 0])
    np.testing.assert_array_equal(table.defending_after_challenge, [np.nan, 0, 0.5, np.nan, 0])


def test_only_earlier_patterns_precede_a_challenge():
    answered = challenges(
        Caseload.of([scripted("IN | EX | OT | CX | RS | DF | CF | EX DF | NA | DF")])
    )
    assert answered.iloc[:, :5].to_numpy().tolist() == [[0, 1 / 3, 1 / 3, 1 / 3, False]]


def test_headline_figures():
    table = measures.headlines(
        Caseload.of([scripted("RS IO | GI DF | RF IN | EX GI")]), Caseload.of([scripted("IO | GI")])
    )
    assert table.value.tolist() == [0.5, 2, 3, 0.25, 0.25]
    assert table.earlier[1] == 0


def test_an_estimate_waits_for_some_acts_and_has_a_wide_interval():
    running = running_balance(Caseload.of([scripted(" | ".join(["IO | GI"] * 9 + ["CF | DF"]))]))
    last = running.iloc[-1]
    assert running.estimate.isna().sum() == 7
    assert (last.balance, last.estimate) == (-1, pytest.approx(16.83 - 2.015, abs=0.01))
    assert last.estimate - last.estimate_low > 7


def test_table_10_from_figure_3():
    bands = reactions.score_by_band(reactions.paper_sessions())
    assert bands.n.tolist() == [181, 37, 47, 39, 35, 42, 38]
    assert bands["mean"].round(2).tolist() == [16.62, 16.76, 16.81, 16.33, 15.74, 14.74, 14.16]
    assert bands.sd.round(2).tolist() == [3.62, 3.60, 3.72, 3.65, 3.19, 4.48, 5.07]


def test_table_3_and_the_line_from_figure_3():
    means = reactions.score_where(reactions.paper_sessions())
    assert means[["n", "mean"]].round(2).to_numpy().tolist() == [[239, 15.79], [419, 16.14]]
    line = reactions.correlation(reactions.paper_sessions())
    assert (round(line.r, 3), round(line.intercept, 2), round(line.slope, 2)) == (
        -0.225,
        16.83,
        -20.15,
    )


def test_table_12_from_figure_7():
    printed = pd.read_csv(paper.TABLE_12, index_col=0)
    errors = (distances.strategy_distances(transitions.paper_matrix()) - printed).abs()
    between = errors.loc[printed.index, printed.index].to_numpy()[np.triu_indices(len(printed), 1)]
    assert round(np.median(between), 3) <= 0.008
    assert round(errors.max(axis=None), 3) <= 0.065
