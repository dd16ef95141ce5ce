"""One arm's mean score, with its interval."""

from dataclasses import dataclass

import numpy as np

from claimcut.stats.clusters import Clusters, Values, compute_design_effect
from claimcut.stats.intervals import Interval, compute_wilson_interval


@dataclass(frozen=True)
class Rate:
    n: int
    value: float
    interval: Interval


def estimate_rate(values: Values, clusters: Clusters = None) -> Rate:
    """The mean of one value in [0, 1] for each question, with Wilson's interval on the effective number of them."""
    proportions = np.asarray(values, dtype=float)
    n, mean = len(proportions), min(1.0, float(proportions.mean()))
    inflation = max(1.0, compute_design_effect(proportions - mean, n * mean * (1 - mean), clusters))
    return Rate(n, mean, compute_wilson_interval(mean, n / inflation))
