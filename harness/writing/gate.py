"""The quality gate: a weighted score of lint and the reviews, with limits on blockers and errors."""

from collections.abc import Sequence
from dataclasses import dataclass

from claimcut.writing.lint.findings import Finding, Severity
from claimcut.writing.review import Review

LINT_WEIGHT, REVIEWER_WEIGHT = 0.5, 0.1
PENALTIES: dict[Severity, float] = {"blocker": 0.5, "error": 0.2, "warning": 0.03}


@dataclass(frozen=True)
class Quality:
    has_passed: bool
    score: float
    lint: list[Finding]
    reviews: list[Review]

    @property
    def has_reviews(self) -> bool:
        return any(review.has_weight for review in self.reviews)

    @property
    def findings(self) -> list[Finding]:
        return [*self.lint, *(review.finding for review in self.reviews if review.finding)]


def assess_quality(lint: list[Finding], reviews: list[Review], min_score: float, max_errors: int) -> Quality:
    """A report passes with no blocker, at most `max_errors` errors, and a score of at least `min_score`."""
    parts = [(LINT_WEIGHT, lint)]
    parts += [(REVIEWER_WEIGHT, [one.finding] if one.finding else []) for one in reviews if one.has_weight]
    score = sum(weight * _score_findings(findings) for weight, findings in parts) / sum(weight for weight, _ in parts)
    severities = [finding.severity for _, findings in parts for finding in findings]
    has_passed = (
        "blocker" not in severities and severities.count("error") <= max_errors and round(score, 3) >= min_score
    )
    return Quality(has_passed, round(score, 3), lint, reviews)


def _score_findings(findings: Sequence[Finding]) -> float:
    return max(0.0, 1 - sum(PENALTIES[finding.severity] for finding in findings))
