"""The intervals and tests, against published values and against simulated data whose truth is known."""

from math import sqrt

import numpy as np
import pytest
from scipy import stats

from shogun_rules.lab import statistics
from shogun_rules.lab.measures import MEASURES, WIN
from shogun_rules.lab.tally import Products, Sums
from support.settings import budget

SHARE, COUNT, MEAN = MEASURES["outcome"], MEASURES["event"], MEASURES["score"]
RUNS = budget(600, 10_000)
SLACK = 3 * sqrt(0.05 * 0.95 / RUNS)


def sums(x, d=None):
    x = np.array(x)
    d = np.ones_like(x) if d is None else d
    return Sums(*(int(v.sum()) for v in (d > 0, x, d, x * x, x * d, d * d)))


def paired(x, d, y, e):
    return sums(x, d), sums(y, e), Products(*(int(v.sum()) for v in (x * y, x * e, d * y, d * e)))


def change(measure, *totals):
    return statistics.change(measure, *(statistics.estimate(measure, side) for side in totals[:2]), *totals)


def once(draw):
    return lambda rng, n: (draw(rng, n), np.ones(n, int))


def clustered(rng, n):
    """Each game has its own number of choices, and its own leaning."""
    choices = rng.poisson(rng.gamma(2, 3, n))
    return rng.binomial(choices, rng.beta(0.6, 1.4, n)), choices


KINDS = {
    "wins": (SHARE, 0.25, once(lambda rng, n: rng.binomial(1, 0.25, n))),
    "rare wins": (SHARE, 0.02, once(lambda rng, n: rng.binomial(1, 0.02, n))),
    "choices that hang together": (SHARE, 0.3, clustered),
    "a count": (COUNT, 5, once(lambda rng, n: rng.poisson(5, n))),
    "a rare count": (COUNT, 0.03, once(lambda rng, n: rng.poisson(0.03, n))),
    "a count in bursts": (COUNT, 0.2, once(lambda rng, n: rng.poisson(rng.gamma(0.1, 2, n)))),
    "a score": (MEAN, 4.5, once(lambda rng, n: rng.integers(-20, 30, n))),
}


@pytest.mark.parametrize("games", [20, 200])
@pytest.mark.parametrize("kind", KINDS)
def test_an_interval_holds_the_truth_about_95_times_in_100(kind, games):
    (measure, truth, draw), rng = KINDS[kind], np.random.default_rng(1)
    found = [statistics.estimate(measure, sums(*draw(rng, games))) for _ in range(RUNS)]
    covered = np.mean([e.low <= truth <= e.high for e in found])
    assert covered >= 0.925 - SLACK
    assert games < 200 or covered <= 0.965 + SLACK


@pytest.mark.parametrize("in_step", [0, 0.9])
@pytest.mark.parametrize("kind", KINDS)
def test_no_change_is_seldom_taken_for_one(kind, in_step):
    (measure, _, draw), rng = KINDS[kind], np.random.default_rng(2)
    covered = alarms = 0
    for _ in range(RUNS):
        base, same = draw(rng, 200), rng.random(200) < in_step
        totals = paired(*base, *np.where(same, base, draw(rng, 200)))
        interval = change(measure, *totals)
        covered += interval.low <= 0 <= interval.high
        alarms += statistics.p_value(*totals) <= 0.05
    assert covered / RUNS >= 0.935 - SLACK
    assert alarms / RUNS <= 0.055 + SLACK


@pytest.mark.parametrize(("games", "gained", "lost"), [(20, 0.03, 0), (200, 0.01, 0), (200, 0.2, 0.1)])
def test_a_change_is_covered_even_where_few_pairs_differ(games, gained, lost):
    rng, ones, covered = np.random.default_rng(3), np.ones(games, int), 0
    for _ in range(RUNS):
        luck = rng.random(games)
        before, after = 1 * (luck < 0.25), 1 * ((lost <= luck) & (luck < 0.25 + gained))
        interval = change(SHARE, *paired(before, ones, after, ones))
        covered += interval.low <= gained - lost <= interval.high
    assert covered / RUNS >= 0.94 - SLACK


def test_a_mean_has_students_interval():
    scores = [3, -1, 4, 1, -5, 9, 2, 6]
    found = statistics.estimate(MEAN, sums(scores))
    assert (found.low, found.high) == pytest.approx(stats.ttest_1samp(scores, 0).confidence_interval())


@pytest.mark.parametrize("wins", [0, 7, 300, 1000])
def test_a_share_has_wilsons_interval(wins):
    found = statistics.estimate(SHARE, sums([1] * wins + [0] * (1000 - wins)))
    expected = stats.binomtest(wins, 1000).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-4)


def test_one_game_gives_no_interval_and_none_no_figure():
    found = statistics.estimate(MEAN, sums([4]))
    assert (found.value, found.low, found.high) == (4, None, None)
    assert statistics.estimate(MEAN, Sums()) is None


def test_wins_and_losses_get_mcnemars_test():
    before, after = np.array([[1, 1]] * 40 + [[0, 0]] * 30 + [[0, 1]] * 21 + [[1, 0]] * 9).T
    ones = np.ones(100, int)
    expected = stats.chi2.sf((21 - 9) ** 2 / (21 + 9), 1)
    assert statistics.p_value(*paired(before, ones, after, ones)) == pytest.approx(expected)


def test_one_huge_difference_is_not_certain():
    ones = np.ones(1000, int)
    assert statistics.p_value(*paired(0 * ones, ones, np.array([10**6] + [0] * 999), ones)) > 0.3


def test_holm_steps_down_within_its_share():
    p = {"a": 0.01, "b": 0.04, "c": 0.03, "d": 0.005}
    assert statistics.holm(p, 1) == pytest.approx({"d": 0.02, "a": 0.03, "c": 0.06, "b": 0.06})
    assert statistics.holm(p, 0.05) == pytest.approx({"d": 0.4, "a": 0.6, "c": 1, "b": 1})


@pytest.mark.parametrize("seats", [2, 4, 6])
def test_even_seats_are_seldom_called_uneven(seats):
    runs = np.random.default_rng(4).multinomial(200, [1 / seats] * seats, RUNS)
    alarms = [bool(statistics.uneven({str(s): int(w) * WIN for s, w in enumerate(run)})) for run in runs]
    assert 0.01 < np.mean(alarms) <= 0.05 + SLACK


def test_uneven_seats_are_named():
    assert statistics.uneven({"a": 80 * WIN, "b": 50 * WIN, "c": 50 * WIN, "d": 20 * WIN}) == ("a", "d")
    assert statistics.uneven({"a": 5 * WIN, "b": 0}) == ()  # 2 in 32 by luck.
    assert statistics.uneven({"a": 6 * WIN, "b": 0}) == ("a", "b")
    assert statistics.uneven({"a": 0, "b": 0}) == ()


@pytest.mark.parametrize("games", [2, 3, 4, 10])
def test_a_change_in_a_share_stays_within_one_whole(games):
    ones = np.ones(games, int)
    for before in range(games + 1):
        for after in range(games + 1):
            won = [(np.arange(games) < count).astype(int) for count in (before, after)]
            interval = change(SHARE, *paired(won[0], ones, won[1][::-1], ones))
            assert -1 <= interval.low <= interval.value <= interval.high <= 1
