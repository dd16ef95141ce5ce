"""Variance inflation from correlated questions."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Values = Sequence[float] | Floats
Clusters = Sequence[Hashable] | None


def sum_by_cluster(values: Floats, clusters: Clusters) -> Floats:
    """Return the sum of `values` per cluster, or `values` if `clusters` is None."""
    if clusters is None:
        return values
    index: dict[Hashable, int] = {}
    return np.bincount([index.setdefault(name, len(index)) for name in clusters], weights=values).astype(float)


def compute_design_effect(deviations: Floats, independent: float, clusters: Clusters) -> float:
    """Return the between-cluster variance of `deviations` over `independent`, the variance of independent trials.

    One pseudo-observation, perfectly correlated within its cluster, is added to both terms, so that a sample with
    little variation does not imply a design effect near 0.
    """
    sizes = sum_by_cluster(np.ones_like(deviations), clusters)
    totals = sum_by_cluster(deviations, clusters)
    return float((totals @ totals + sizes @ sizes / sizes.sum()) / (independent + 1))
