"""Intervals and tests. Every figure is a ratio of two totals, and the game is the independent unit.

The sums of squares are worked out in whole numbers, so nothing cancels and nothing depends on order.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from math import erfc, inf, sqrt
from typing import TypeVar

from shogun_rules.lab.measures import WIN, Measure
from shogun_rules.lab.results import Estimate
from shogun_rules.lab.tally import Products, Sums

FALSE_ALARMS = 0.05
"""The most often that a comparison may call anything real when the variant changes nothing."""
MAIN_SHARE = 0.8
"""How much of that goes to the main figures."""

_Key = TypeVar("_Key")


@lru_cache(maxsize=1024)
def _t_quantile(games: int) -> float:
    from scipy.special import stdtrit  # Slow to import, and of no use to workers.

    return float(stdtrit(games - 1, 0.975))


def _squares(sums: Sums, x: int, d: int) -> int:
    """The sum over the games of their squared residuals from the ratio `x / d`, each times `d`."""
    return sums.xx * d * d - 2 * sums.xd * x * d + sums.dd * x * x


def _cross(products: Products, x1: int, d1: int, x2: int, d2: int) -> int:
    """The same sum for the base's residual from `x1 / d1` times the variant's from `x2 / d2`."""
    return products.xx * d1 * d2 - products.xd * d1 * x2 - products.dx * x1 * d2 + products.dd * x1 * x2


def estimate(measure: Measure, sums: Sums) -> Estimate | None:
    """A figure with its 95% interval, or `None` if no game bears on it."""
    if not sums.d:
        return None
    games, unit = sums.games, WIN if measure.kind == "win_share" else 1
    value = sums.x / (sums.d * unit)
    if games < 2:
        return Estimate(value, None, None, games)
    variance = _squares(sums, sums.x, sums.d) * games / ((games - 1) * sums.d**4 * unit**2)
    t = _t_quantile(games)
    if measure.percent:
        # Choices within a game hang together, so they are worth fewer independent trials than their number.
        low, high = wilson(value, min(value * (1 - value) / variance, sums.d) if variance else games, t)
    elif measure.signed:
        low, high = value - t * sqrt(variance), value + t * sqrt(variance)
    else:
        low, high = _count_interval(value, variance / value if value else 1 / games, t)
    return Estimate(value, min(low, value), max(high, value), games)


def wilson(share: float, trials: float, t: float) -> tuple[float, float]:
    centre = (share + t * t / (2 * trials)) / (1 + t * t / trials)
    reach = t * sqrt(share * (1 - share) / trials + (t / (2 * trials)) ** 2) / (1 + t * t / trials)
    return max(centre - reach, 0.0), min(centre + reach, 1.0)


def _count_interval(mean: float, dispersion: float, t: float) -> tuple[float, float]:
    """The score interval for a variance in proportion to the mean. For common things it is Student's."""
    shift = t * t * dispersion / 2
    reach = sqrt(2 * shift * mean + shift * shift)
    return max(mean + shift - reach, 0.0), mean + shift + reach


def identical(base: Sums, variant: Sums, products: Products) -> bool:
    """Whether every pair of games gave the same numerator and the same denominator."""
    return base.xx + variant.xx == 2 * products.xx and base.dd + variant.dd == 2 * products.dd


def change(
    measure: Measure, before: Estimate, after: Estimate, base: Sums, variant: Sums, products: Products
) -> Estimate:
    """The variant less the base. The intervals are combined with their correlation, as Newcombe does."""
    value, games = after.value - before.value, min(before.games, after.games)
    if before.low is None or before.high is None or after.low is None or after.high is None:
        return Estimate(value, None, None, games)
    spread = _squares(base, base.x, base.d) * _squares(variant, variant.x, variant.d)
    cross = _cross(products, base.x, base.d, variant.x, variant.d)
    correlation = sqrt(cross * cross / spread) * (1 if cross > 0 else -1) if spread else 0.0
    # Pairs that nearly all agree show no spread, yet a few in so many games could differ and not be met.
    unseen = (_t_quantile(games) ** 2 / games) ** 2 * (max(correlation, 0.0) ** 2 if spread else 1.0)

    def reach(a: float, b: float) -> float:
        return sqrt(max(a * a + b * b - 2 * correlation * a * b, unseen))

    down = reach(after.value - after.low, before.high - before.value)
    up = reach(after.high - after.value, before.value - before.low)
    limit = 1.0 if measure.percent else inf  # A share cannot change by more than the whole.
    return Estimate(value, max(value - down, -limit), min(value + up, limit), games)


def p_value(base: Sums, variant: Sums, products: Products) -> float:
    """The two-sided score test on pairs, which for wins and losses is McNemar's.

    If the variant changes nothing, each pair's difference is as likely to have either sign. The statistic
    cannot exceed the root of the number of pairs that differ, so a rare event cannot look certain.
    """
    x, d = base.x + variant.x, base.d + variant.d
    total = (variant.x - base.x) * d - (variant.d - base.d) * x
    squares = _squares(base, x, d) + _squares(variant, x, d) - 2 * _cross(products, x, d, x, d)
    return erfc(sqrt(total * total / squares / 2)) if squares else 1.0


def uneven(wins: Mapping[str, int]) -> tuple[str, ...]:
    """The seats that an exact binomial test finds too far from an equal share. Wins are in units of `WIN`."""
    from scipy.special import bdtr, bdtrc

    games, seats = round(sum(wins.values()) / WIN), len(wins)
    if not games or seats < 2:
        return ()
    # Shared wins are rounded towards the equal share. Two seats are one question, not two.
    tails = {
        seat: min(bdtr(-(-won // WIN), games, 1 / seats), bdtrc(won // WIN - 1, games, 1 / seats))
        for seat, won in wins.items()
    }
    questions = 1 if seats == 2 else seats
    return tuple(seat for seat, tail in tails.items() if 2 * tail * questions <= FALSE_ALARMS)


def holm(p_values: Mapping[_Key, float], share: float) -> dict[_Key, float]:
    """Holm's adjusted p-values, for a family that has this share of the allowance for false alarms."""
    adjusted, worst = {}, 0.0
    for rank, key in enumerate(sorted(p_values, key=p_values.__getitem__)):
        worst = max(worst, min(1.0, p_values[key] * (len(p_values) - rank) / share))
        adjusted[key] = worst
    return adjusted
