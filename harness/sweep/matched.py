"""Self-consistency on another run's token budget."""

from typing import Any

from inspect_ai.dataset import Dataset, MemoryDataset
from inspect_ai.solver import Generate, Solver, TaskState, solver

from claimcut.errors import InputError
from claimcut.reports import EvaluationRun
from claimcut.solvers import self_consistency

BUDGETS_KEY = "token_budgets"


@solver
def self_consistency_matched(**settings: Any) -> Solver:
    """Vote on the token budget in each sample's metadata, so that a shard needs nothing from the others."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        budget = state.metadata[BUDGETS_KEY][state.epoch - 1]
        return await self_consistency(**settings, budget_tokens=max(1, budget))(state, generate)

    return solve


def add_token_budgets(dataset: Dataset, reference: EvaluationRun) -> Dataset:
    """Return a copy of `dataset` with `reference`'s tokens per epoch in each sample's metadata."""
    if not any(outcome.usage.tokens for outcome in reference.outcomes):
        raise InputError(
            f"{reference.setup.model} reports no token counts, so no budget can be matched. Set n instead."
        )
    samples = []
    for sample in dataset:
        epochs = sorted(reference.questions.get(str(sample.id), []), key=lambda outcome: outcome.epoch)
        budgets = [int(outcome.usage.tokens or 0) for outcome in epochs]
        samples.append(sample.model_copy(update={"metadata": (sample.metadata or {}) | {BUDGETS_KEY: budgets}}))
    return MemoryDataset(samples, name=dataset.name)
