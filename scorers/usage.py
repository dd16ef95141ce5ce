"""The usage and failure keys that the first scorer of every task reports."""

import math

from inspect_ai.solver import TaskState

from claimcut.solvers.client.usage import ModelUsageTotals
from claimcut.solvers.parsing import Failure
from claimcut.solvers.sample_usage import load_sample_usage

FAILURES = ("truncated", "unreadable", "overflow", "failed")


def get_usage_values(state: TaskState, failure: Failure | None) -> dict[str, float]:
    """Return token, call and cost totals, and one flag per kind of `failure`. A limit counts as `failed`."""
    usage = load_sample_usage(state)
    if not usage.calls and ModelUsageTotals.key not in state.store:
        usage.cost = None  # A third-party solver may have called a model outside inspect.
    values = {"tokens": usage.tokens, **usage.model_dump()}
    kind = "failed" if failure == "limit" else failure
    return {
        **{name: math.nan if value is None else value for name, value in values.items()},
        **{name: float(name == kind) for name in FAILURES},
    }
