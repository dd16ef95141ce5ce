"""The multi-hop task's scorers: answer correctness, and the answer's support in the argument graph."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from inspect_ai.scorer import Score, Scorer, Target, scorer
from inspect_ai.solver import TaskState

from claimcut.scorers.grading import Grade, grade_text
from claimcut.scorers.judge import get_grader, judge_answer
from claimcut.scorers.metrics import accuracy_interval, means, usage_metrics, verified_share
from claimcut.scorers.official import compute_f1
from claimcut.scorers.usage import get_usage_values
from claimcut.solvers.outcome import Citation, Outcome, Support
from claimcut.solvers.parsing import is_abstention, read_answer, read_output


@scorer(
    metrics=[
        accuracy_interval("em"),
        means(["f1", "contains", "judged", "evidence_f1", "evidence_precision"]),
        usage_metrics("em"),
    ]
)
def answer() -> Scorer:
    """Answer and evidence scores, usage and failures. With a model in the `grader` role, also `judged`."""

    async def score(state: TaskState, target: Target) -> Score:
        outcome, gold = load_outcome(state), state.metadata.get("gold", {})
        prediction = _get_scored_answer(outcome, gold)
        grade = _grade_prediction(prediction, outcome, state.input_text, target.target, gold)
        value = {
            **grade._asdict(),
            **_compute_evidence_scores(outcome.citations, gold),
            "abstained": float(prediction is None and not outcome.failure),
            **get_usage_values(state, outcome.failure),
        }
        explanation = outcome.failure and f"No answer: {outcome.failure}."
        if grader := get_grader():
            value["judged"] = grade.em
            if prediction is not None and not grade.em and gold.get("answerable", True):
                value["judged"] = await judge_answer(grader, state.input_text, target.target, prediction)
            if math.isnan(value["judged"]):
                explanation = "The grader returned no judgment."
        return Score(value=value, answer=prediction, explanation=explanation)

    return score


@scorer(metrics=[verified_share(), means(["survived", "support_width"])])
def graph() -> Scorer:
    """The answer's support in the argument graph. All NaN for a solver that builds none."""

    async def score(state: TaskState, target: Target) -> Score:
        outcome, gold = load_outcome(state), state.metadata.get("gold", {})
        is_correct = is_outcome_correct(outcome, state.input_text, target.target, gold)
        guess = outcome.best_guess
        guess_grade = _grade_prediction(guess, outcome, state.input_text, target.target, gold)
        is_guess_correct = guess is not None and guess_grade.em == 1
        values = get_support_values(outcome.support, is_correct, is_guess_correct)
        status = outcome.support.status if outcome.support else None
        return Score(value=values, answer=outcome.answer, explanation=status)

    return score


def get_support_values(support: Support | None, is_correct: bool, is_guess_correct: bool) -> dict[str, float]:
    """Return the graph scores. `is_correct` refers to the scored answer, `is_guess_correct` to the best guess."""
    reported = support or Support()
    verified = reported.status == "verified"
    values = {
        "support_width": reported.width,
        "run_support": reported.run_support,
        "disjoint_paths": reported.disjoint_paths,
        "vote_share": reported.vote_share,
        "probability": reported.probability,
        "confidence": reported.confidence,
        "survived": reported.survived,
        "verifiable": reported.is_verifiable or verified,  # Version 1 logs have no `is_verifiable`.
        "verified": verified,
        "verified_correct": verified and is_correct and reported.survived and reported.width >= 1,
        "guess_correct": is_guess_correct,
    }
    return {key: math.nan if support is None or value is None else float(value) for key, value in values.items()}


def is_outcome_correct(outcome: Outcome, question: str, accepted: Sequence[str], gold: dict[str, Any]) -> bool:
    return _grade_prediction(_get_scored_answer(outcome, gold), outcome, question, accepted, gold).em == 1


def load_outcome(state: TaskState) -> Outcome:
    """Return the stored outcome. For a third-party solver, parse one from the model's output."""
    return Outcome.load(state.store) or Outcome.of(read_answer(read_output(state.output)))


def _get_scored_answer(outcome: Outcome, gold: dict[str, Any]) -> str | None:
    """Return `answer` if the dataset has unanswerable questions, else `best_guess`.

    Scoring its guess on some questions and its abstention on others would give it two attempts.
    """
    return outcome.answer if gold.get("abstaining_counts") or not gold.get("answerable", True) else outcome.best_guess


def _grade_prediction(
    prediction: str | None, outcome: Outcome, question: str, answers: Sequence[str], gold: dict[str, Any]
) -> Grade:
    if prediction is None and outcome.failure:  # A failure is not an abstention.
        return Grade(0.0, 0.0, 0.0)
    accepted = answers if gold.get("answerable", True) else None
    if outcome.abstained and accepted and gold.get("rules", "general") == "general":
        # The parser reads "Unknown" and "N/A" as abstentions, but they can be a user's expected answer.
        prediction = next(filter(is_abstention, accepted), prediction)
    return grade_text(prediction, accepted, gold.get("rules", "general"), question)


def _compute_evidence_scores(citations: list[Citation] | None, gold: dict[str, Any]) -> dict[str, float]:
    """Compare cited and gold evidence units: sentences for HotpotQA and 2Wiki, paragraphs for MuSiQue."""
    if citations is None or not gold.get("evidence"):
        return {"evidence_f1": math.nan, "evidence_precision": math.nan}
    cited = {
        (citation.document, unit)
        for citation in citations
        for unit, (start, end) in enumerate(pairwise([0, *gold["units"][citation.document]]))
        if max(start, citation.start) < min(end, citation.end)
    }
    evidence = {(document, unit) for document, unit in gold["evidence"]}
    shared_count = len(cited & evidence)
    return {
        "evidence_f1": compute_f1(shared_count, len(cited), len(evidence)),
        "evidence_precision": shared_count / len(cited) if cited else math.nan,
    }
