"""Accuracy, usage and failure counts of one arm."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from math import fsum
from statistics import fmean

from claimcut.reports.pairing import Arm
from claimcut.reports.run import FAILURES, INFRASTRUCTURE_FAILURES, Failure, QuestionResult, Setup, Usage
from claimcut.stats import Interval, Rate, estimate_rate


@dataclass(frozen=True)
class SelectiveAccuracy:
    """A subset of the answers: its share of all questions, and its mean score."""

    coverage: float
    accuracy: float | None
    interval: Interval | None


@dataclass(frozen=True)
class Summary:
    """Counts and usage are for one pass over the questions: epochs are averaged. None is unknown."""

    name: str
    source: str
    setup: Setup
    score: str
    n: int
    epochs: int
    correct: float
    accuracy: float
    interval: Interval
    tokens: float | None
    input_tokens: float | None
    output_tokens: float | None
    cached_tokens: float | None
    reasoning_tokens: float | None
    calls: float | None
    cost: float | None
    correct_per_dollar: float | None
    correct_per_million_tokens: float | None
    failures: dict[Failure, float]
    verified: SelectiveAccuracy | None
    means: dict[str, float]  # of every numeric score, over the samples that have it
    fractional: bool  # whether the score has values between 0 and 1, as F1 does
    declined: SelectiveAccuracy | None
    unanswerable_declined: Rate | None  # the share of the unanswerable questions that were declined
    by_kind: dict[str, Rate]


def summarize_arm(arm: Arm, clusters: list[str]) -> Summary:
    accuracy, correct = estimate_rate(arm.correct, clusters), fsum(arm.correct)
    usage = Usage(*(sum_usage(arm, field) for field in Usage._fields))
    outcomes = [outcome for group in arm.epochs for outcome in group]
    values: dict[str, list[float]] = {}
    for outcome in outcomes:
        for key, value in outcome.scores.items():
            values.setdefault(key, []).append(value)

    verified = declined = unanswerable_declined = None
    if any(outcome.status for outcome in outcomes):
        verified = _summarize_selection(arm, clusters, lambda outcome: outcome.status == "verified")
    if "abstained" in values:
        declined = _summarize_selection(arm, clusters, _is_declined)
        if indexes := [index for index, group in enumerate(arm.epochs) if _is_unanswerable(group[0])]:
            unanswerable_declined = _estimate_subset_rate(average_epochs(arm, _is_declined), clusters, indexes)
    return Summary(
        name=arm.name,
        source=arm.run.source.name,
        setup=arm.run.setup,
        score=arm.score,
        n=accuracy.n,
        epochs=max(map(len, arm.epochs)),
        correct=correct,
        accuracy=accuracy.value,
        interval=accuracy.interval,
        **usage._asdict(),
        correct_per_dollar=correct / usage.cost if usage.cost else None,
        correct_per_million_tokens=1e6 * correct / usage.tokens if usage.tokens else None,
        failures={kind: fsum(compute_failure_rates(arm, [kind])) for kind in FAILURES},
        verified=verified,
        means={key: fmean(key_values) for key, key_values in values.items()},
        fractional=not set(values.get(arm.score, ())) <= {0, 1},
        declined=declined,
        unanswerable_declined=unanswerable_declined,
        by_kind={
            kind: _estimate_subset_rate(arm.correct, clusters, indexes) for kind, indexes in group_by_kind(arm).items()
        },
    )


def group_by_kind(arm: Arm) -> dict[str, list[int]]:
    """Return the question indexes of each kind, sorted by kind, or {} if all questions have the same kind."""
    indexes: dict[str, list[int]] = {}
    for index, group in enumerate(arm.epochs):
        indexes.setdefault(group[0].kind or "(none)", []).append(index)
    return dict(sorted(indexes.items())) if len(indexes) > 1 else {}


def compute_failure_rates(arm: Arm, kinds: Collection[Failure] = FAILURES) -> list[float]:
    return average_epochs(arm, lambda outcome: outcome.failure in kinds)


def average_epochs(arm: Arm, measure: Callable[[QuestionResult], float]) -> list[float]:
    """Return the mean of `measure` over the epochs of each question."""
    return [sum(map(measure, group)) / len(group) for group in arm.epochs]


def sum_usage(arm: Arm, field: str) -> float | None:
    """Sum one `Usage` field. None if any sample's value is unknown, unless that sample failed before any reply."""
    known_values = []
    for group in arm.epochs:
        for outcome in group:
            if (value := getattr(outcome.usage, field)) is not None:
                known_values.append(value / len(group))
            elif outcome.usage.tokens or outcome.failure not in INFRASTRUCTURE_FAILURES:
                return None
    return round(fsum(known_values), 10) if known_values else None


def _is_declined(outcome: QuestionResult) -> bool:
    return bool(outcome.scores.get("abstained"))


def _is_unanswerable(outcome: QuestionResult) -> bool:
    """Released records have no `answerable` column, but may have the kind."""
    return outcome.kind == "unanswerable" if outcome.answerable is None else not outcome.answerable


def _summarize_selection(
    arm: Arm, clusters: list[str], is_selected: Callable[[QuestionResult], bool]
) -> SelectiveAccuracy:
    coverages = average_epochs(arm, is_selected)
    scores = average_epochs(arm, lambda outcome: outcome.scores.get(arm.score, 0) if is_selected(outcome) else 0)
    indexes = [index for index, coverage in enumerate(coverages) if coverage]
    if not indexes:
        return SelectiveAccuracy(0.0, None, None)
    precisions = [score / (coverage or 1) for score, coverage in zip(scores, coverages, strict=True)]
    precision = _estimate_subset_rate(precisions, clusters, indexes)
    return SelectiveAccuracy(fmean(coverages), precision.value, precision.interval)


def _estimate_subset_rate(values: list[float], clusters: list[str], indexes: list[int]) -> Rate:
    return estimate_rate([values[index] for index in indexes], [clusters[index] for index in indexes])
