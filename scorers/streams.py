"""The stream task's own scorer: uses of outdated facts, memory's invariants, and the learning curve."""

import math
from itertools import batched

from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import TaskState

from claimcut.graph_server.snapshot import GraphSnapshot
from claimcut.scorers.answers import is_outcome_correct, load_outcome
from claimcut.scorers.grading import grade_text
from claimcut.scorers.metrics import get_known_values
from claimcut.solvers.memory.audit import MemoryAudit
from claimcut.solvers.outcome import Outcome
from claimcut.solvers.sample_usage import load_sample_usage

VIOLATIONS = ("solver_writes", "invalid_markers", "lost_markers", "later_records", "unreachable_records")
SUMMED_KEYS = (
    *("outdated_answer", "outdated_citation", *VIOLATIONS, "markers", "recalled_records", "stale_records"),
    *("curator_failures", "maintenance_calls", "kept_edits", "rejected_edits"),
)
FINAL_KEYS = ("records", "anchored_records", "recall_scopes")
CURVE_PARTS = 4


@metric
def stream_totals() -> Metric:
    """The sums of the counts, the final state of memory, and accuracy and tokens in each quarter of the stream."""

    def compute_metric(scores: list[SampleScore]) -> dict[str, float]:
        ordered = sorted(scores, key=lambda score: get_known_values([score], "position"))
        result = {key: sum(values) for key in SUMMED_KEYS if (values := get_known_values(ordered, key))}
        result |= {key: values[-1] for key in FINAL_KEYS if (values := get_known_values(ordered, key))}
        for number, part in enumerate(batched(ordered, math.ceil(len(ordered) / CURVE_PARTS) or 1, strict=False), 1):
            for name, key in (("em", "turn_correct"), ("tokens", "turn_tokens")):
                if values := get_known_values(list(part), key):
                    result[f"{name}_quarter_{number}"] = sum(values) / len(values)
        return result

    return compute_metric


@scorer(metrics=[stream_totals()])
def memory() -> Scorer:
    """The counts of `MemoryAudit`, which are NaN for other solvers, and whether the answer used an outdated fact."""

    async def score(state: TaskState, target: Target) -> Score:
        outcome, gold = load_outcome(state), state.metadata.get("gold", {})
        audit, tokens = MemoryAudit.load(state.store), load_sample_usage(state).tokens
        value = audit.model_dump() if audit else dict.fromkeys(MemoryAudit.model_fields, math.nan)
        value |= {
            "position": state.metadata.get("position", math.nan),
            "turn_correct": float(is_outcome_correct(outcome, state.input_text, target.target, gold)),
            "turn_tokens": math.nan if tokens is None else tokens,
            "outdated_answer": math.nan,
            "outdated_citation": math.nan,
        }
        if "outdated_answers" in gold:
            outdated_answers, guess = gold["outdated_answers"], outcome.best_guess
            is_outdated = guess and outdated_answers and grade_text(guess, outdated_answers, gold["rules"]).em
            value["outdated_answer"] = float(bool(is_outdated))
            value["outdated_citation"] = float(not _list_quotes(outcome).isdisjoint(gold["outdated_sentences"]))
        return Score(value=value)

    return score


def _list_quotes(outcome: Outcome) -> set[str | None]:
    graph = outcome.support.graph if outcome.support else None
    return {node.quote for node in GraphSnapshot.model_validate(graph).nodes} if graph else set()
