"""The usage of all solvers that have run on one sample, ours and third parties'."""

from datetime import UTC, datetime

from inspect_ai.log import transcript
from inspect_ai.solver import TaskState

from claimcut.solvers.client.prices import compute_cost
from claimcut.solvers.client.usage import ModelUsageTotals

GRADER_ROLE = "grader"
SAVE_TIME_KEY = "claimcut:usage_time"


def save_sample_usage(state: TaskState, usage: ModelUsageTotals) -> None:
    """Store `usage` as the total of all calls that have started so far."""
    usage.save(state.store)
    state.store.set(SAVE_TIME_KEY, datetime.now(UTC).timestamp())


def load_sample_usage(state: TaskState) -> ModelUsageTotals:
    """Return the stored total plus the later model events, which a third-party solver made."""
    stored = ModelUsageTotals.load(state.store)
    save_time = state.store.get(SAVE_TIME_KEY, float("inf") if stored else 0.0)
    usage = stored or ModelUsageTotals()
    for event in transcript().events:
        if (
            event.event == "model"
            and event.timestamp.timestamp() > save_time
            and not event.error
            and event.role != GRADER_ROLE
        ):
            usage.calls += 1
            usage.add(event.output, compute_cost(event.model, event.output))
    return usage
