"""Differences between arms that answered the same questions.

An arm is one score in [0, 1] for each question, already reduced over its epochs. The independent unit is the
cluster, or the question where there is none.
"""

from dataclasses import dataclass

import numpy as np

from claimcut.stats.clusters import Clusters, Values, compute_design_effect, sum_by_cluster
from claimcut.stats.intervals import Interval, compute_tango_interval
from claimcut.stats.power import compute_detectable_gap
from claimcut.stats.sign_flip import run_sign_flip_test


@dataclass(frozen=True)
class Effect:
    """A mean difference with its 95% interval, mid-p (`p_value`) and exact p."""

    difference: float
    interval: Interval
    p_value: float
    p_exact: float
    design_effect: float


@dataclass(frozen=True)
class PairedResult(Effect):
    """An effect with its 2x2 table. With epochs or fractional scores, a question can be split between cells."""

    n: int
    clusters: int
    both: float
    wins: float
    losses: float
    neither: float
    detectable_gap: float | None


def compare_paired(arm: Values, baseline: Values, clusters: Clusters = None) -> PairedResult:
    """Compare two arms. The difference is arm minus baseline.

    >>> result = compare_paired([1, 1, 1, 0], [1, 0, 0, 0])
    >>> result.wins, result.losses, result.difference
    (2, 0, 0.5)
    """
    arm_scores, baseline_scores = np.array([arm, baseline], dtype=float)
    n, both = len(arm_scores), np.minimum(arm_scores, baseline_scores).sum()
    gap = estimate_effect(arm_scores - baseline_scores, clusters)
    return PairedResult(
        **vars(gap),
        n=n,
        clusters=n if clusters is None else len(set(clusters)),
        both=_round_count(both),
        wins=_round_count(arm_scores.sum() - both),
        losses=_round_count(baseline_scores.sum() - both),
        neither=_round_count(n - np.maximum(arm_scores, baseline_scores).sum()),
        detectable_gap=compute_detectable_gap(
            round(n / gap.design_effect), float(np.abs(arm_scores - baseline_scores).mean())
        ),
    )


def estimate_effect(differences: Values, clusters: Clusters = None) -> Effect:
    """Test and bound the mean of one difference in [-1, 1] for each question.

    With one epoch and no clusters this is McNemar's test and Tango's interval. Otherwise the test flips whole clusters,
    and the interval is Tango's on the table divided by the design effect.
    """
    gaps = np.asarray(differences, dtype=float)
    wins, losses = float(gaps[gaps > 0].sum()), float(-gaps[gaps < 0].sum())
    inflation = compute_design_effect(gaps, wins + losses, clusters)
    interval = compute_tango_interval(wins / inflation, losses / inflation, len(gaps) / inflation)
    return Effect(float(gaps.mean()), interval, *run_sign_flip_test(sum_by_cluster(gaps, clusters)), inflation)


def estimate_factorial_effects(
    neither: Values, first: Values, second: Values, both: Values, clusters: Clusters = None
) -> tuple[Effect, Effect, Effect]:
    """The main effect of the first factor, that of the second, and their interaction, from the four arms of a 2x2.

    A main effect is a factor's gain averaged over both levels of the other. The interaction is how much more the
    first gains when the second is on.
    """
    off, a, b, ab = np.array([neither, first, second, both], dtype=float)
    half = estimate_effect((ab - b - a + off) / 2, clusters)  # halved to stay within [-1, 1]
    low, high = half.interval
    return (
        estimate_effect((a - off + ab - b) / 2, clusters),
        estimate_effect((b - off + ab - a) / 2, clusters),
        Effect(2 * half.difference, (2 * low, 2 * high), half.p_value, half.p_exact, half.design_effect),
    )


def _round_count(value: float) -> float:
    value = round(float(value), 9)
    return int(value) if value.is_integer() else value
