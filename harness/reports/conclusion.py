"""The conclusion and cautions of a comparison, as sentences."""

from claimcut.rendering.formats import format_number, format_p_value, format_points, format_question_count
from claimcut.reports.comparison import Comparison, Report
from claimcut.reports.summary import Summary

MIN_CLUSTER_COUNT = 5  # the smallest possible mid-p of 4 clusters is 0.0625


def format_conclusion(report: Report) -> str:
    """Return one sentence with a clause for each arm."""
    clauses = "; ".join(map(_format_clause, report.comparisons))
    caveat = ", subject to the cautions listed" if list_cautions(report) else ""
    return f"Against {report.baseline.name} on {format_question_count(report.baseline.n)}, {clauses}{caveat}."


def list_cautions(report: Report) -> list[str]:
    notes = list(report.notes)
    if (cluster_count := report.comparisons[0].clusters) < min(MIN_CLUSTER_COUNT, report.baseline.n):
        notes.append(
            f"The metadata key `cluster` has {cluster_count} values, each one unit of evidence, so no difference can "
            "be significant. A label for topics belongs in `kind`."
        )
    for summary in (report.baseline, *report.arms):
        if errored := summary.failures["errored"]:
            notes.append(
                f"{summary.name}: {format_number(errored)} of its samples ended in an error, and count as wrong."
            )
    for summary, result in zip(report.arms, report.comparisons, strict=True):
        if result.failures_flagged:
            worse, better = (summary, report.baseline)[:: 1 if result.failure_gap.difference > 0 else -1]
            notes.append(
                f"{worse.name} left {_get_failure_rate(worse):.1%} of questions without an answer and {better.name} "
                f"{_get_failure_rate(better):.1%}, so the gap may reflect limits or faults, not ability."
            )
    return notes


def _get_failure_rate(summary: Summary) -> float:
    return sum(summary.failures.values()) / summary.n


def _format_clause(result: Comparison) -> str:
    if result.budget_matched:
        token_usage = "at a matched token budget"
    elif result.token_ratio is None:
        token_usage = "at an unknown token budget"
    else:
        token_usage = f"using {format_number(result.token_ratio)} times the tokens"

    if result.significant:
        low, high = result.interval
        return (
            f"{result.arm} is {'better' if result.difference > 0 else 'worse'} by {100 * abs(result.difference):.1f} "
            f"points (95% interval {format_points(low)} to {format_points(high)}, "
            f"p = {format_p_value(result.p_holm)}) {token_usage}"
        )
    sensitivity = (
        "too little independent evidence to show any gap"
        if result.detectable_gap is None
        else f"a gap under {100 * result.detectable_gap:.1f} points could be missed"
    )
    return (
        f"{result.arm} shows no significant difference "
        f"({format_points(result.difference)} points, p = {format_p_value(result.p_holm)}, {sensitivity}) {token_usage}"
    )
