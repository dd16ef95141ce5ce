"""The minimum detectable effect of a paired test."""

import numpy as np

from claimcut.stats.intervals import ALPHA, Z, bisect_predicate

POWER = 0.8


def compute_detectable_gap(n: int, disagreement: float) -> float | None:
    """The smallest true difference that the mid-p test finds 80% of the time, or None if there is none.

    `disagreement` is the share of the `n` questions on which exactly one arm is right. A gap cannot exceed it, so it
    is raised to the gap where that is larger.

    >>> round(compute_detectable_gap(300, 0.2), 3)
    0.071
    """
    from scipy.special import bdtr, gammaln, xlog1py, xlogy

    flips = np.arange(n + 1)
    log_combinations = gammaln(n + 1) - gammaln(flips + 1) - gammaln(n - flips + 1)

    def compute_cdf(losses: np.ndarray, trial_count: np.ndarray, probability: float) -> np.ndarray:
        return np.where(losses < 0, 0.0, bdtr(losses.clip(0), trial_count, probability))

    # The critical loss count for each number of discordant pairs. The normal bound is within one of it.
    guess = np.floor((flips - Z * np.sqrt(flips)) / 2).astype(int)
    critical = guess - 2
    for losses in (guess - 1, guess, guess + 1):
        significant = compute_cdf(losses, flips, 0.5) + compute_cdf(losses - 1, flips, 0.5) < ALPHA
        critical = np.where(significant & (losses < flips), losses, critical)

    def has_power(gap: float) -> bool:
        proportion = max(disagreement, gap)
        weight = np.exp(log_combinations + xlogy(flips, proportion) + xlog1py(n - flips, -proportion))
        likely = weight > 1e-12
        return bool(weight[likely] @ compute_cdf(critical[likely], flips[likely], (1 - gap / proportion) / 2) >= POWER)

    return bisect_predicate(has_power, 0.0, 1.0) if has_power(1.0) else None
