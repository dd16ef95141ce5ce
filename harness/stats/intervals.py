"""Confidence intervals. Score intervals are at 95%, and their counts may be fractional effective sizes."""

from collections.abc import Callable
from math import sqrt
from statistics import NormalDist

ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)

Interval = tuple[float, float]


def compute_tango_interval(wins: float, losses: float, n: float) -> Interval:
    """Tango's (1998) interval for the difference of two paired proportions.

    >>> [round(end, 3) for end in compute_tango_interval(wins=1, losses=7, n=21)]
    [-0.517, -0.026]
    """

    def is_rejected(gap: float) -> bool:
        # The maximum-likelihood loss rate, given this gap, is the larger root of a quadratic.
        linear = (2 * n - wins + losses) * gap - wins - losses
        root = sqrt(max(0.0, linear**2 + 8 * n * losses * gap * (1 - gap)))
        variance = (root - linear) / 2 + n * gap * (1 - gap)
        return (wins - losses - n * gap) ** 2 > Z**2 * variance

    observed = (wins - losses) / n
    return bisect_predicate(is_rejected, observed, -1.0), bisect_predicate(is_rejected, observed, 1.0)


def compute_wilson_interval(proportion: float, n: float) -> Interval:
    """Wilson's (1927) interval for one proportion."""
    centre = proportion + Z**2 / (2 * n)
    half_width = Z * sqrt(proportion * (1 - proportion) / n + Z**2 / (4 * n**2))
    scale = 1 + Z**2 / n
    return min(proportion, max(0.0, (centre - half_width) / scale)), max(
        proportion, min(1.0, (centre + half_width) / scale)
    )


def compute_precision_lower_bound(correct: int, total: int, confidence: float = 0.95) -> float:
    """Return the one-sided Clopper-Pearson lower bound on a proportion, or 0 if `correct` is 0.

    >>> round(compute_precision_lower_bound(29, 29, 0.95), 3)
    0.902
    """
    from scipy.special import betaincinv

    if not 0 <= correct <= total or not 0 < confidence < 1:
        raise ValueError(f"Expected 0 <= {correct=} <= {total=} and 0 < {confidence=} < 1.")
    return float(betaincinv(correct, total - correct + 1, 1 - confidence)) if correct else 0.0


def bisect_predicate(predicate: Callable[[float], bool], start: float, end: float) -> float:
    """Return the point between `start` and `end` at which `predicate` becomes true, or `end` if it never does.

    Plain bisection: importing `scipy.optimize` takes longer than a whole comparison.
    """
    for _ in range(40):
        middle = (start + end) / 2
        start, end = (start, middle) if predicate(middle) else (middle, end)
    return end
