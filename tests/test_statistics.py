"""Planted effects are found, libraries agree, and too little data gives a sentence."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr
from sklearn.linear_model import Lasso
from statsmodels.discrete.discrete_model import Logit
from statsmodels.stats.contingency_tables import Table

from analytics import (
    agreement,
    before_challenge,
    drift,
    lasso,
    reactions,
    resampling,
    transitions,
    trends,
)
from analytics.caseload import Caseload
from analytics.comparison import compare
from analytics.scales import PAPER
from benchmarks.synthetic import World
from data.errors import TooLittleData
from data.reference.paper import SD_SCORE
from data.transcript import Review
from tests.support.sessions import scripted, with_sentence

PLANTED = World(clients=60, negative_effect=-45)


def changed(caseload, **columns):
    return Caseload(caseload.sessions.assign(**columns))


def ratings_of(caseload):
    return trends.dated_series(caseload, caseload.sessions.score.to_numpy())


def test_the_correlation_is_pearsons():
    rated = reactions.rated_sessions(PLANTED.caseload(0))
    found, expected = reactions.correlation(rated), pearsonr(rated.negative_share, rated.score)
    assert (found.r, found.p) == pytest.approx((expected.statistic, expected.pvalue))
    assert found.low < found.r < found.high < 0


def test_the_lasso_is_scikit_learns_and_finds_the_planted_behavior():
    rated = reactions.rated_sessions(PLANTED.caseload(0))
    fit, shares = lasso.fit_lasso(rated), rated[lasso.PREDICTORS]
    direct = Lasso(fit.penalty, tol=1e-10).fit(
        ((shares - shares.mean()) / shares.std(ddof=0)).fillna(0), rated.score
    )
    np.testing.assert_allclose(fit.table.coefficient, direct.coef_, atol=0.01)
    assert fit.beats_mean
    assert fit.table.nsmallest(1, "coefficient").iloc[0][
        ["behavior", "selection_frequency"]
    ].tolist() == ["defending", 1]


def test_noise_is_called_no_better_than_the_mean():
    assert not lasso.fit_lasso(reactions.rated_sessions(World().caseload(0))).beats_mean


@pytest.mark.parametrize(
    "analysis",
    [
        lambda c: reactions.correlation(reactions.rated_sessions(c)),
        lambda c: lasso.fit_lasso(reactions.rated_sessions(c)),
    ],
)
@pytest.mark.parametrize(
    ("columns", "sentence"),
    [
        ({"score": np.nan}, "There are 0"),
        ({"score": lambda s: s.score.where(s.index < 4)}, "There are 4"),
        ({"score": 17.0}, "same value"),
        ({"client": "one"}, "different clients"),
        ({"score_max": lambda s: np.where(s.index % 2, 20, 100)}, "different scales"),
    ],
)
def test_a_sentence_stands_in_for_a_meaningless_figure(analysis, columns, sentence):
    with pytest.raises(TooLittleData, match=sentence):
        analysis(changed(World().caseload(0), **columns))


def test_one_client_gets_no_interval_and_no_star():
    table = transitions.transitions(World(clients=1, sessions_each=50).caseload(0))
    assert table[["low", "high", "q"]].isna().all(axis=None)


def test_repeating_each_clients_sessions_does_not_narrow_an_interval():
    once = World(exchanges=200).caseload(0)
    widths = [
        (table.high - table.low)[0]
        for table in map(transitions.transitions, (once, Caseload(pd.concat([once.sessions] * 9))))
    ]
    assert widths[1] == pytest.approx(widths[0], rel=0.01)


def test_separation_is_detected_and_a_planted_pattern_found():
    chance = np.random.default_rng(0)
    answered = pd.DataFrame(
        chance.dirichlet([1] * 4, 600), columns=before_challenge.PATTERNS
    ).assign(client=np.arange(600) % 50)
    pull = 4 * (answered.supporting_positive - answered.supporting_negative)
    with pytest.raises(TooLittleData, match="separate"):
        before_challenge.before_challenge(answered.assign(extending=pull > 0))
    answered["extending"] = pull > chance.logistic(size=600)
    table = before_challenge.before_challenge(answered)
    assert np.sign(table.coefficient).where(table.p < 0.05, 0).tolist() == [1, -1, 0, 0]
    robust = Logit(answered.extending, answered[table.pattern]).fit(
        disp=False, cov_type="cluster", cov_kwds={"groups": answered.client}
    )
    np.testing.assert_allclose(table.high - table.low, 4 * robust.bse, rtol=0.1)


def test_a_trend_and_a_change_point_are_found():
    falling = trends.trend(ratings_of(replace(PLANTED, monthly_drift=-0.5).caseload(0)))
    assert falling.low < -0.5 < falling.high < 0
    [day] = trends.control_chart(ratings_of(World(shift=-5).caseload(0))).query("is_change").date
    assert abs(day - pd.Timestamp("2026-07-02")).days < 20


@pytest.mark.parametrize(
    ("lower_is_better", "falling", "marks"),
    [(False, "client 0", [0, 0, -1]), (True, "client 1", [0, 0, 1])],
)
def test_falling_ratings_follow_the_scales_direction(lower_is_better, falling, marks):
    caseload = changed(
        World(clients=2).caseload(0),
        score=[19.0, 18, 9, 8, 12, 16],
        score_min=4.0,
        score_max=20.0,
        lower_is_better=lower_is_better,
    )
    assert drift.client_trends(caseload).query("is_falling").client.tolist() == [falling]
    assert drift.client_series(caseload).query("client == 'client 0'").mark.tolist() == marks


@pytest.mark.parametrize("by_period", [False, True])
def test_a_group_difference_is_found_between_and_within_clients(by_period):
    caseload = World().caseload(0)
    in_b = np.arange(len(caseload)) % 3 == 2 if by_period else caseload.clients % 2 == 1
    table = compare(changed(caseload, score=caseload.sessions.score + 4 * in_b), ~in_b, in_b)
    assert table.query("q < 0.05").measure.tolist() == ["score"]
    assert table.low[0] < 4 < table.high[0]


def test_a_p_value_is_two_sided():
    assert resampling.p_value(-2.228, 10) == pytest.approx(0.05, abs=1e-4)


def test_hedges_g_by_hand_without_the_sessions_that_are_in_both_groups():
    scores = [1, 2, 3, 4, 3, 4, 5, 6, 100]
    sessions = [scripted("IO | GI", client=str(n), score=x) for n, x in enumerate(scores)]
    place = np.arange(9)
    row = compare(Caseload.of(sessions), (place < 4) | (place == 8), place >= 4).iloc[0]
    assert (row.measure, row.clients_b, row.difference) == ("score", 4, 2)
    assert row.hedges_g == pytest.approx(2 / np.sqrt(5 / 3) * (1 - 3 / 23))


def test_reliable_change_is_jacobson_and_truaxs_until_it_can_be_measured():
    error = SD_SCORE * np.sqrt(1 - 0.8)
    found = drift.reliable_change(pd.DataFrame({"change": [1.0]}), PAPER)
    assert found == (pytest.approx(1.96 * np.sqrt(2 * error**2)), False)


def test_control_limits_lie_at_three_standard_deviations():
    series = ratings_of(PLANTED.caseload(0))
    chart = trends.control_chart(series).iloc[0]
    assert chart.upper_limit - chart.lower_limit == pytest.approx(6 * series.value.std())


def test_a_trend_is_not_made_of_which_clients_came_later():
    client, visit = np.divmod(np.arange(48), 6)
    noise = np.random.default_rng(0).normal(0, 0.1, 48)
    days = pd.Timestamp("2026-01-01") + pd.to_timedelta(client * 60 + visit * 30, "D")
    found = trends.trend(
        pd.DataFrame({"date": days, "client": client, "value": client * 5 + noise})
    )
    assert abs(found.slope) < 0.05


def test_adjusted_residuals_are_statsmodels():
    session = scripted("IO | GI | " * 5 + "IO | DF | " * 2 + "CF | DF | " * 4 + "CF | GI")
    table = transitions.transitions(Caseload.of([session])).query("count > 0")
    expected = Table(table["count"].to_numpy().reshape(2, 2)).standardized_resids
    assert table.residual.to_numpy() == pytest.approx(expected.ravel())


@pytest.mark.parametrize(
    ("votes", "majority"), [("AB", None), ("AABB", None), ("AAB", "confrontation"), ("A", None)]
)
def test_a_tie_or_a_lone_coder_is_no_majority(votes, majority):
    labels = {"A": "confrontation", "B": "answer"}
    codings = tuple(Review(labels[vote], str(n)) for n, vote in enumerate(votes))
    session = with_sentence(scripted("IO | GI"), 0, codings=codings)
    assert agreement.disagreements(session) == {0: majority}
