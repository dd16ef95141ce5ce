"""The scorers of the verify task."""

import math
from statistics import fmean

from inspect_ai.scorer import Score, Scorer, Target, scorer
from inspect_ai.solver import TaskState

from claimcut.scorers.answers import get_support_values
from claimcut.scorers.metrics import accuracy_interval, means, usage_metrics, verified_share
from claimcut.scorers.usage import get_usage_values
from claimcut.solvers.corrections import Correction, Revision
from claimcut.solvers.evidence.verdicts import Verdict, read_verdict
from claimcut.solvers.orchestrator import convert_to_verdict
from claimcut.solvers.outcome import Outcome
from claimcut.solvers.parsing import read_output


@scorer(metrics=[accuracy_interval("correct"), means(["abstained"]), usage_metrics("correct")])
def verdict() -> Scorer:
    """Whether the verdict is an accepted one. In a set where every claim is true or false, the best guess is scored."""

    async def score(state: TaskState, target: Target) -> Score:
        outcome = _load_outcome(state)
        prediction = _get_scored_verdict(outcome, state)
        value = {
            "correct": float(prediction in target.target),
            "abstained": float(_get_verdict(outcome) == Verdict.NOT_DETERMINABLE),
            **get_usage_values(state, outcome.failure),
        }
        return Score(value=value, answer=prediction, explanation=outcome.failure and f"No verdict: {outcome.failure}.")

    return score


@scorer(metrics=[verified_share(), means(["survived", "support_width"])])
def verdict_graph() -> Scorer:
    """The verdict's support in the argument graph. All NaN for a solver that builds none."""

    async def score(state: TaskState, target: Target) -> Score:
        outcome = _load_outcome(state)
        is_correct = _get_scored_verdict(outcome, state) in target.target
        values = get_support_values(outcome.support, is_correct, outcome.best_guess in target.target)
        status = outcome.support.status if outcome.support else None
        return Score(value=values, answer=_get_verdict(outcome), explanation=status)

    return score


@scorer(
    metrics=[
        accuracy_interval("correct"),
        means(["right_before", "right_after", "needless_change", "stale_citation"]),
        usage_metrics("correct"),
    ]
)
def correction() -> Scorer:
    """`correct`: exactly the verdicts that depended on the corrected sentence changed, and none cites it afterwards."""

    async def score(state: TaskState, target: Target) -> Score:
        revision, gold = Revision.load(state.store) or Revision(), state.metadata["gold"]
        missing_outcomes = [Outcome(failure="limit")] * len(gold["before"])
        outcomes_before, outcomes_after = revision.before or missing_outcomes, revision.after or missing_outcomes
        failure = next((outcome.failure for outcome in outcomes_before + outcomes_after if outcome.failure), None)
        before, after = list(map(_get_verdict, outcomes_before)), list(map(_get_verdict, outcomes_after))
        changed, dependent = _find_changed_indexes(before, after), _find_changed_indexes(gold["before"], gold["after"])
        cited = [citation for outcome in outcomes_after for citation in outcome.citations or []]
        stale = any(map(Correction(**state.metadata["correction"]).supersedes, cited))
        value = {
            "correct": float(changed == dependent and not stale and not failure),
            "right_before": fmean(a == b for a, b in zip(before, gold["before"], strict=True)),
            "right_after": fmean(a == b for a, b in zip(after, gold["after"], strict=True)),
            "needless_change": float(bool(changed - dependent)),
            "stale_citation": float(stale) if any(outcome.support for outcome in outcomes_after) else math.nan,
            **get_usage_values(state, failure),
        }
        return Score(value=value, answer="; ".join(f"{a} → {b}" for a, b in zip(before, after, strict=True)))

    return score


def _load_outcome(state: TaskState) -> Outcome:
    """Return the stored outcome. For a third-party solver, parse one from the model's output."""
    return Outcome.load(state.store) or convert_to_verdict(Outcome.of(read_verdict(read_output(state.output))))


def _get_verdict(outcome: Outcome) -> str | None:
    """Return the verdict, or None for a failure, so that a failure never counts as "not determinable"."""
    return None if outcome.failure else outcome.answer or Verdict.NOT_DETERMINABLE.value


def _get_scored_verdict(outcome: Outcome, state: TaskState) -> str | None:
    guess = None if state.metadata.get("gold", {}).get("abstaining_counts", True) else outcome.best_guess
    return guess or _get_verdict(outcome)


def _find_changed_indexes(before: list[str | None], after: list[str | None]) -> set[int]:
    return {index for index, (a, b) in enumerate(zip(before, after, strict=True)) if a != b}
