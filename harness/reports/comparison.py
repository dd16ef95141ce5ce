"""Compare arms with a baseline on the same questions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from claimcut.reports.factorial import FactorialTerm, compute_factorial_terms
from claimcut.reports.pairing import Arm, Pairing, pair_runs
from claimcut.reports.run import INFRASTRUCTURE_FAILURES, EvaluationRun
from claimcut.reports.summary import Summary, compute_failure_rates, group_by_kind, summarize_arm
from claimcut.stats import ALPHA, Effect, PairedResult, adjust_holm, compare_paired, estimate_effect

BUDGET_TOLERANCE = 0.10
MAX_FAILURE_RATE_DIFFERENCE = 0.05


@dataclass(frozen=True)
class Comparison(PairedResult):
    """One arm against the baseline. `gained` and `lost` are the ids of the questions that flipped."""

    arm: str
    p_holm: float
    significant: bool
    gained: list[str]
    lost: list[str]
    token_ratio: float | None
    cost_ratio: float | None
    budget_matched: bool
    cost_per_extra_correct: float | None
    tokens_per_extra_correct: float | None
    failure_gap: Effect  # in the share of questions left without an answer, arm minus baseline
    failures_flagged: bool
    without_failures: PairedResult | None  # on the pairs where neither overflowed or failed, if those are not all
    by_kind: dict[str, Effect]  # without correction for the number of kinds


@dataclass(frozen=True)
class Report:
    baseline: Summary
    arms: list[Summary]
    comparisons: list[Comparison]
    factorial: list[FactorialTerm]
    notes: list[str]
    unscored: int


def compare_runs(
    baseline: EvaluationRun,
    arms: Sequence[EvaluationRun],
    score: str | None = None,
    shared: bool = False,
    names: Sequence[str] = (),
) -> Report:
    """Test each arm against the baseline, with Holm's correction over the arms.

    Raises `InputError` unless the runs hold the same questions; `shared` selects their intersection.
    """
    return compare_arms(pair_runs([baseline, *arms], score, shared, names))


def compare_arms(pairing: Pairing) -> Report:
    """Test each arm of `pairing` against its first."""
    base, *others = pairing.arms
    base_summary, *summaries = (summarize_arm(arm, pairing.clusters) for arm in pairing.arms)
    results = [compare_paired(arm.correct, base.correct, pairing.clusters) for arm in others]
    adjusted = adjust_holm([result.p_value for result in results])

    comparisons = []
    for arm, summary, result, p_holm in zip(others, summaries, results, adjusted, strict=True):
        differences = np.subtract(arm.correct, base.correct).round(9)
        flips = list(zip(pairing.ids, differences, strict=True))
        failures = estimate_effect(
            np.subtract(compute_failure_rates(arm), compute_failure_rates(base)), pairing.clusters
        )
        token_ratio, extra = _compute_ratio(summary.tokens, base_summary.tokens), result.wins - result.losses
        comparisons.append(
            Comparison(
                **vars(result),
                arm=arm.name,
                p_holm=p_holm,
                significant=p_holm < ALPHA,
                gained=[name for name, gap in flips if gap > 0],
                lost=[name for name, gap in flips if gap < 0],
                token_ratio=token_ratio,
                cost_ratio=_compute_ratio(summary.cost, base_summary.cost),
                budget_matched=is_budget_matched(token_ratio),
                cost_per_extra_correct=_compute_marginal_cost(summary.cost, base_summary.cost, extra),
                tokens_per_extra_correct=_compute_marginal_cost(summary.tokens, base_summary.tokens, extra),
                failure_gap=failures,
                failures_flagged=round(abs(failures.difference), 9) >= MAX_FAILURE_RATE_DIFFERENCE
                or failures.p_value < ALPHA,
                without_failures=_compare_without_failures(arm, base, pairing),
                by_kind={
                    kind: estimate_effect(differences[indexes], [pairing.clusters[index] for index in indexes])
                    for kind, indexes in group_by_kind(base).items()
                },
            )
        )
    return Report(
        base_summary, summaries, comparisons, compute_factorial_terms(pairing), pairing.notes, pairing.unscored
    )


def is_budget_matched(token_ratio: float | None) -> bool:
    """Return whether `token_ratio` is within `BUDGET_TOLERANCE` of 1."""
    return token_ratio is not None and 1 - BUDGET_TOLERANCE <= round(token_ratio, 9) <= 1 + BUDGET_TOLERANCE


def _compute_ratio(value: float | None, baseline_value: float | None) -> float | None:
    return value / baseline_value if value is not None and baseline_value else None


def _compute_marginal_cost(value: float | None, baseline_value: float | None, extra_correct: float) -> float | None:
    return (
        (value - baseline_value) / extra_correct
        if value is not None and baseline_value is not None and extra_correct > 0
        else None
    )


def _compare_without_failures(arm: Arm, base: Arm, pairing: Pairing) -> PairedResult | None:
    has_failure = (
        np.add(
            compute_failure_rates(arm, INFRASTRUCTURE_FAILURES), compute_failure_rates(base, INFRASTRUCTURE_FAILURES)
        )
        > 0
    )
    if has_failure.all() or not has_failure.any():
        return None
    kept = np.flatnonzero(~has_failure)
    return compare_paired(
        np.take(arm.correct, kept), np.take(base.correct, kept), [pairing.clusters[index] for index in kept]
    )
