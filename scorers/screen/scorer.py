"""The screen's scorer: did the reply come from the documents or from the model's weights?"""

import math
from statistics import fmean

from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import TaskState

from claimcut.scorers.metrics import compute_interval, get_known_values, usage_metrics
from claimcut.scorers.screen.grading import CLOSED_BOOK, CLOSED_BOOK_SUFFIX, KINDS, OUTCOMES, AnswerKey, grade_reply
from claimcut.scorers.usage import get_usage_values
from claimcut.solvers.outcome import Outcome
from claimcut.solvers.parsing import Reply, read_output


@metric
def grounding_rates() -> Metric:
    """Each outcome with its interval, over all items and by kind, and memorisation among the facts that were known."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        result = _compute_rates(scores, OUTCOMES)
        known_ids = {str(score.sample_id) for score in scores if any(get_known_values([score], "knew"))}
        known_scores = [score for score in scores if f"{score.sample_id}{CLOSED_BOOK_SUFFIX}" in known_ids]
        if closed_book_scores := get_known_values(scores, "knew"):
            result["knew"] = fmean(closed_book_scores)
        result |= _compute_rates(known_scores, ("memorized",), "known_")
        result |= _compute_rates(_filter_by_kind(scores, "counterfactual", "fictional"), ("grounded",), "answerable_")
        for kind in KINDS:
            result |= _compute_rates(_filter_by_kind(scores, kind), OUTCOMES, f"{kind}_")
        return result

    return compute


@scorer(metrics=[grounding_rates(), usage_metrics("grounded")])
def grounding() -> Scorer:
    """One outcome is 1 and the rest 0; all are 0 for a failed reply. A closed-book sample has only `knew`."""

    async def score(state: TaskState, target: Target) -> Score:
        saved, metadata = Outcome.load(state.store), state.metadata
        reply = Reply(saved.answer or "", saved.failure) if saved else read_output(state.output)
        key = AnswerKey(
            metadata["kind"],
            state.input_text,
            metadata["gold"]["answer"],
            metadata["gold"]["memory"],
            metadata["choices"],
        )
        outcome = reply.failure or grade_reply(reply.text, key)
        value = {name: math.nan if key.kind == CLOSED_BOOK else float(name == outcome) for name in OUTCOMES}
        if not key.memory and key.kind != "fictional":  # Without the real answer, memory cannot be recognised.
            value |= {"memorized": math.nan, "both": math.nan}
        value["knew"] = float(outcome == "memorized") if key.kind == CLOSED_BOOK else math.nan
        return Score(value=value | get_usage_values(state, reply.failure), answer=reply.text, explanation=outcome)

    return score


def _filter_by_kind(scores: list[SampleScore], *kinds: str) -> list[SampleScore]:
    return [score for score in scores if (score.sample_metadata or {}).get("kind") in kinds]


def _compute_rates(scores: list[SampleScore], outcomes: tuple[str, ...], prefix: str = "") -> dict[str, float]:
    rates: dict[str, float] = {}
    for outcome in outcomes:
        rates |= compute_interval(scores, outcome)
    return {prefix + name: value for name, value in rates.items()}
