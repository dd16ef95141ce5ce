"""The regression gate: whether a new run is worse than a baseline."""

from dataclasses import dataclass

import numpy as np

from claimcut.errors import InputError
from claimcut.rendering.formats import format_p_value, format_points, format_table
from claimcut.reports.comparison import Report, compare_arms
from claimcut.reports.comparison_text import format_comparison_blocks
from claimcut.reports.pairing import Arm, Pairing, pair_runs
from claimcut.reports.run import EvaluationRun, format_truncated_list
from claimcut.reports.summary import average_epochs, compute_failure_rates, sum_usage
from claimcut.stats import compute_one_sided_p
from claimcut.stats.clusters import Floats

# One-sided significance levels. With `USAGE_ALPHA` once for tokens and once for dollars, they sum to 0.05.
LOSS_ALPHA = 0.025
WRONG_VERIFIED_ALPHA = 0.016
FAILURE_ALPHA = 0.005
USAGE_ALPHA = 0.002
DEFAULT_USAGE_RISE = 0.1


@dataclass(frozen=True)
class Margins:
    """Limits that apply whether or not a change is significant. None leaves a rule to its significance test.

    `cost_rise` is a fraction of the baseline's usage, and the others are fractions of the questions.
    """

    drop: float | None = None
    cost_rise: float | None = None
    failure_rise: float | None = None
    wrong_verified_rise: float | None = None


@dataclass(frozen=True)
class Check:
    name: str
    found: str
    allowed: str
    passed: bool | None  # None if a run lacks the measurement


@dataclass(frozen=True)
class GateResult:
    checks: list[Check]
    report: Report

    @property
    def failed(self) -> list[Check]:
        return [check for check in self.checks if check.passed is False]


def evaluate_gate(
    baseline: EvaluationRun, new: EvaluationRun, margins: Margins, score: str | None = None
) -> GateResult:
    """Check `new` against `baseline`. Raises `InputError` for errored samples, other questions or other scoring."""
    for run in (baseline, new):
        if errored_ids := {outcome.id for outcome in run.outcomes if outcome.failure == "errored"}:
            raise InputError(
                f"{run.source} has samples that ended in an error ({format_truncated_list(errored_ids)}). "
                "Run them again."
            )
    pairing = pair_runs([baseline, new], score, names=["baseline", "new"])
    if pairing.notes:
        raise InputError(f"{pairing.notes[0]} Record a new baseline.")
    return GateResult(run_checks(pairing, margins), compare_arms(pairing))


def run_checks(pairing: Pairing, margins: Margins) -> list[Check]:
    """Apply every rule to a pairing of the baseline and the new run.

    The tests treat questions as independent even within a cluster: the question set is fixed, and two runs of one
    setup differ only by the model's sampling on each question.
    """
    old, new = pairing.arms
    losses = np.subtract(old.correct, new.correct)
    failure_rises = np.subtract(compute_failure_rates(new), compute_failure_rates(old))
    wrong_verified_rises = np.subtract(_compute_wrong_verified(new), _compute_wrong_verified(old))

    checks = [_check_significance("Significant loss", losses, LOSS_ALPHA, sign=-1)]
    if margins.drop is not None:
        checks.append(_check_margin("Drop in accuracy", losses, margins.drop, sign=-1))
    checks += [_check_usage(old, new, field, margins.cost_rise) for field in ("tokens", "cost")]
    if margins.failure_rise is not None:
        checks.append(_check_margin("Rise in failures", failure_rises, margins.failure_rise))
    checks.append(_check_significance("Significant rise in failures", failure_rises, FAILURE_ALPHA))
    name = "Rise in wrong verified answers"
    if margins.wrong_verified_rise is not None:
        checks.append(_check_margin(name, wrong_verified_rises, margins.wrong_verified_rise))
    elif any(outcome.status for outcome in new.run.outcomes):
        checks.append(_check_significance(name, wrong_verified_rises, WRONG_VERIFIED_ALPHA))
    return checks


def format_gate_markdown(result: GateResult) -> str:
    failed_names = ", ".join(check.name.lower() for check in result.failed)
    labels = {True: "pass", False: "FAIL", None: "not checked"}
    rows = [[check.name, labels[check.passed], check.found, check.allowed] for check in result.checks]
    return "\n\n".join(
        [
            f"# Gate failed: {failed_names}" if failed_names else "# Gate passed",
            format_table(["Check", "Result", "Found", "Allowed"], rows, text_columns=4),
            *format_comparison_blocks(result.report),
        ]
    )


def _check_significance(name: str, regressions: Floats, alpha: float, sign: int = 1) -> Check:
    """`regressions` is positive where the new run is worse. `sign` converts it to the displayed change."""
    p_value = compute_one_sided_p(regressions)
    found = f"{format_points(sign * regressions.mean())} points, p = {format_p_value(p_value)}"
    return Check(name, found, f"one-sided p ≥ {alpha}", p_value >= alpha)


def _check_margin(name: str, regressions: Floats, margin: float, sign: int = 1) -> Check:
    change = float(regressions.mean())
    allowed = f"{'up' if sign > 0 else 'down'} to {format_points(sign * margin)}"
    return Check(name, f"{format_points(sign * change)} points", allowed, _is_within_margin(change, margin))


def _check_usage(old: Arm, new: Arm, field: str, margin: float | None) -> Check:
    """Without a `margin`, a rise fails only if it exceeds `DEFAULT_USAGE_RISE` and is significant."""
    name, max_rise = f"Rise in {field}", DEFAULT_USAGE_RISE if margin is None else margin
    allowed = f"up to {max_rise:+.0%}" + (f", or one-sided p ≥ {USAGE_ALPHA}" if margin is None else "")
    old_total, new_total = sum_usage(old, field), sum_usage(new, field)
    if old_total is None or new_total is None:
        return Check(name, "unknown", allowed, None)
    if not old_total:
        return Check(name, "no longer free" if new_total else "free", allowed, not new_total)
    rise = new_total / old_total - 1
    found, passed = f"{rise:+z.1%}", _is_within_margin(rise, max_rise)
    if margin is None and not passed:
        before, after = (average_epochs(arm, lambda one: getattr(one.usage, field) or 0) for arm in (old, new))
        rises = np.subtract(after, before)
        p_value = compute_one_sided_p(rises / np.abs(rises).max())
        found, passed = f"{found}, p = {format_p_value(p_value)}", p_value >= USAGE_ALPHA
    return Check(name, found, allowed, passed)


def _compute_wrong_verified(arm: Arm) -> list[float]:
    """Return each question's rate of verified but wrong answers, which can rise while accuracy is unchanged."""
    return average_epochs(arm, lambda one: 1 - one.scores.get(arm.score, 0) if one.status == "verified" else 0)


def _is_within_margin(change: float, margin: float) -> bool:
    return round(change, 5) <= margin  # records keep six digits, and a run must pass against its own record
