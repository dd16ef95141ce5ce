"""Simulated pairs of arms with a known true gap, for the tests and for benchmarks/compare.py."""

from typing import NamedTuple

import numpy as np
from runs import make_run

from claimcut.reports import Margins
from claimcut.reports.gate import run_checks
from claimcut.reports.pairing import pair_runs
from claimcut.stats import estimate_effect, run_mcnemar_test


class Design(NamedTuple):
    clusters: int
    max_cluster_size: int  # cluster sizes are drawn from 1 to this
    epochs: int
    fractional: bool = False  # whether wrong answers get partial credit, as with F1


DESIGNS = {
    "30 questions": Design(30, 1, 1),
    "200 questions": Design(200, 1, 1),
    "100 questions, 5 epochs": Design(100, 1, 5),
    "10 clusters of 1 to 20": Design(10, 20, 1),
    "40 clusters of 1 to 10": Design(40, 10, 1),
    "40 clusters of 1 to 10, 3 epochs": Design(40, 10, 3),
    "12 questions, fractional score": Design(12, 1, 1, fractional=True),
    "100 questions, fractional score": Design(100, 1, 1, fractional=True),
}


class SimulatedRates(NamedTuple):
    rejection_rate: float
    coverage: float
    naive_rejection_rate: float  # of McNemar's test with every sample taken as independent


def simulate_design(design, trials, gap=0.0):
    """Each arm has strengths of its own by cluster and by question, which is what makes samples dependent."""
    rng, results = np.random.default_rng(0), []
    for _ in range(trials):
        cluster = np.repeat(np.arange(design.clusters), rng.integers(1, design.max_cluster_size + 1, design.clusters))
        n = len(cluster)
        skill = rng.normal(size=n) + 1.5 * rng.normal(size=(2, design.clusters))[:, cluster] + rng.normal(size=(2, n))
        probability = (1 - gap) / (1 + np.exp(-skill)) + [[gap], [0]]
        scores = rng.random((2, n, design.epochs)) < probability[..., None]
        if design.fractional:  # shrinks each score towards noise of the same mean, which keeps the true gap
            scores = (scores + rng.beta(2 * probability, 2 * (1 - probability))[..., None]) / 2
        arm, baseline = scores
        effect = estimate_effect(arm.mean(axis=1) - baseline.mean(axis=1), cluster.tolist())
        naive = run_mcnemar_test((arm > baseline).sum(), (arm < baseline).sum())
        results.append((effect.p_value < 0.05, effect.interval[0] <= gap <= effect.interval[1], naive.mid < 0.05))
    return SimulatedRates(*np.mean(results, axis=0))


def sample_run(rng, question_count, wrong_verified_rate=0.1):
    """One run of a fixed setup that varies in all that the gate measures. 40% of the questions are coin flips."""
    index = np.arange(question_count)
    has_failed = rng.random(question_count) < 0.1
    is_correct = (rng.random(question_count) < np.where(index % 5 < 2, 0.5, index % 2)) & ~has_failed
    is_verified = (rng.random(question_count) < np.where(is_correct, 0.7, wrong_verified_rate)) & ~has_failed
    tokens = rng.integers(1, 7, question_count) * (300 + 50 * (index % 9))
    return make_run(
        "".join(map(str, is_correct.astype(int))),
        status=["verified" if flag else "contested" for flag in is_verified],
        failure=["truncated" if flag else None for flag in has_failed],
        tokens=tokens.tolist(),
        cost=(tokens * rng.uniform(1e-7, 2e-7, question_count)).tolist(),
        cluster=[str(number // 3) for number in index],
    )


def simulate_gate(question_count, trials, wrong_verified_rates=(0.2, 0.2)):
    """The share of trials in which the default gate fails. The rates are the baseline's and the new run's."""
    rng, failure_count = np.random.default_rng(0), 0
    for _ in range(trials):
        pairing = pair_runs([sample_run(rng, question_count, rate) for rate in wrong_verified_rates])
        failure_count += any(check.passed is False for check in run_checks(pairing, Margins()))
    return failure_count / trials


# A baseline whose verified answers are all correct, and a new run in which half of them are.
VERIFIED_FALL = (0.0, 0.7)
