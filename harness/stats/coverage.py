"""Risk-coverage curves for selective prediction."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple


class RiskCoveragePoint(NamedTuple):
    coverage: float
    risk: float


def compute_risk_coverage(confidence: Sequence[tuple[float, ...]], correct: Sequence[float]) -> list[RiskCoveragePoint]:
    """Return the coverage and error rate at each `confidence` threshold, from the highest down.

    Answers with equal confidence form one point, so the curve does not depend on their order.
    """
    ranked = sorted(zip(confidence, correct, strict=True), reverse=True)
    curve, answered, right = [], 0, 0.0
    for _, level in groupby(ranked, key=lambda pair: pair[0]):
        values = [value for _, value in level]
        answered += len(values)
        right += sum(values)
        curve.append(RiskCoveragePoint(answered / len(ranked), 1 - right / answered))
    return curve
