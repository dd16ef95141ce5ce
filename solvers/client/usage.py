"""The usage of one question, summed from each call's output so that a cache replay reports the same totals."""

from inspect_ai.model import ModelOutput, ModelUsage

from claimcut.solvers.parsing.thinking import get_thinking_share
from claimcut.solvers.stored_record import StoredRecord


class ModelUsageTotals(StoredRecord):
    """A total is None if its value is unknown for any call."""

    key = "claimcut:spending"

    calls: int = 0
    """A retried call counts once, and the tokens of each attempt count."""
    input_tokens: int | None = 0
    """All input, cached or not."""
    output_tokens: int | None = 0
    cached_tokens: int | None = 0
    reasoning_tokens: int | None = 0
    """The output tokens spent on thinking. Estimated if the server returns thinking without a count."""
    cost: float | None = 0.0
    """Dollars."""

    @property
    def tokens(self) -> int | None:
        return _add_optional(self.input_tokens, self.output_tokens)

    def add(self, output: ModelOutput | None, cost: float | None) -> None:
        """Add one request's usage and `cost`. `output` is None for a refused request."""
        self.cost = _add_optional(self.cost, cost)
        usage = get_usage(output)
        if usage is None:
            self.input_tokens = self.output_tokens = self.cached_tokens = self.reasoning_tokens = None
            return
        share = get_thinking_share(output.message) if output and not output.empty else 0.0
        self.input_tokens = _add_optional(self.input_tokens, count_input_tokens(usage))
        self.output_tokens = _add_optional(self.output_tokens, usage.output_tokens)
        self.cached_tokens = _add_optional(self.cached_tokens, usage.input_tokens_cache_read or 0)
        thinking = usage.reasoning_tokens or round(share * usage.output_tokens)
        self.reasoning_tokens = _add_optional(self.reasoning_tokens, thinking)

    def __add__(self, other: ModelUsageTotals) -> ModelUsageTotals:
        return ModelUsageTotals.model_validate({name: _add_optional(n, getattr(other, name)) for name, n in self})


def get_usage(output: ModelOutput | None) -> ModelUsage | None:
    """Return the usage of `output`: zero for a refusal, and None (unknown) for a reply that reports no tokens."""
    if output and output.usage and count_input_tokens(output.usage) + output.usage.output_tokens:
        return output.usage
    is_refused = output is None or is_blank(output) or output.stop_reason in ("model_length", "content_filter")
    return ModelUsage() if is_refused else None


def is_blank(output: ModelOutput) -> bool:
    """Return whether `output` has neither text nor thinking."""
    return output.empty or not (output.completion.strip() or get_thinking_share(output.message))


def count_input_tokens(usage: ModelUsage) -> int:
    return usage.input_tokens + (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)


def _add_optional[Number: (int, float)](total: Number | None, increment: Number | None) -> Number | None:
    return None if total is None or increment is None else total + increment
