"""McNemar's test, and the sign-flip test that extends it to epochs and clusters."""

from fractions import Fraction
from math import erfc, lcm, sqrt
from typing import NamedTuple

import numpy as np

from claimcut.stats.clusters import Floats

# Above this many additions, the normal approximation replaces the exact distribution.
MAX_EXACT_OPERATIONS = 50_000_000
MAX_ENUMERATED_TERMS = 18


class PValues(NamedTuple):
    mid: float
    exact: float


def run_mcnemar_test(wins: int, losses: int) -> PValues:
    """Two-sided mid-p and exact p for the discordant pairs of a 2x2 table.

    >>> round(run_mcnemar_test(1, 7).mid, 7)
    0.0390625
    """
    from scipy.special import bdtr

    if wins + losses == 0:
        return PValues(1.0, 1.0)
    fewer = min(wins, losses)
    below = bdtr(fewer - 1, wins + losses, 0.5) if fewer else 0.0
    return _compute_two_sided_p(below, bdtr(fewer, wins + losses, 0.5) - below, tied=wins == losses)


def run_sign_flip_test(totals: Floats) -> PValues:
    """Return two-sided p-values for the sum of independent `totals`, each symmetric about 0 under the null.

    When all totals have one size, this is McNemar's test.
    """
    totals = totals[np.abs(totals) > 1e-9]
    sizes, counts = np.unique(np.abs(totals).round(9), return_counts=True)
    if len(sizes) <= 1:
        return run_mcnemar_test(int((totals > 0).sum()), int((totals < 0).sum()))

    grid = _find_common_denominator(sizes, MAX_EXACT_OPERATIONS / (sizes @ counts * len(totals)))
    if grid is None and len(totals) <= MAX_ENUMERATED_TERMS:
        return _enumerate_signs(totals)
    if grid is None:
        p = erfc(abs(totals.sum()) / sqrt(2 * totals @ totals))
        return PValues(p, p)

    steps = np.rint(totals * grid).astype(int)
    up, down = steps[steps > 0].sum(), -steps[steps < 0].sum()
    probability = np.zeros(min(up, down) + 1)  # of each value of the sum of the negative steps, up to the one seen
    probability[0] = 1.0
    for step in np.abs(steps):
        probability[step:] += probability[:-step]
        probability /= 2
    return _compute_two_sided_p(probability[:-1].sum(), probability[-1], tied=up == down)


def compute_one_sided_p(totals: Floats) -> float:
    """Return the mid-p of the sign-flip test for the alternative that the sum of `totals` is positive."""
    if abs(totals.sum()) < 1e-9:
        return 0.5
    tail = run_sign_flip_test(totals).mid / 2
    return tail if totals.sum() > 0 else 1 - tail


def _find_common_denominator(sizes: Floats, max_denominator: float) -> int | None:
    """Return the smallest integer that scales all `sizes` to integers, or None if it exceeds `max_denominator`."""
    denominator = 1
    for size in sizes:
        fraction = Fraction(size).limit_denominator(10_000)
        denominator = lcm(denominator, fraction.denominator)
        if denominator > max_denominator or abs(fraction - size) > 1e-8:
            return None
    return denominator


def _enumerate_signs(totals: Floats) -> PValues:
    sums = np.zeros(1)
    for total in totals:
        sums = np.concatenate([sums + total, sums - total])
    excess = np.abs(sums) - abs(totals.sum())
    beyond, equal = float(np.mean(excess > 1e-9)), float(np.mean(np.abs(excess) <= 1e-9))
    return PValues(beyond + equal / 2, beyond + equal)


def _compute_two_sided_p(below: float, at: float, *, tied: bool) -> PValues:
    if tied:  # the two tails share their last value
        return PValues(float(1 - at / 2), 1.0)
    return PValues(float(2 * below + at), min(1.0, float(2 * (below + at))))
