"""The records that the provider and the worker process exchange as JSON lines."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Request:
    messages: list[dict[str, str]]
    max_tokens: int
    """The limit for the reply, not counting the reasoning."""
    temperature: float
    seed: int
    top_p: float | None = None
    top_k: int | None = None
    stop_strings: list[str] = field(default_factory=list)
    schema: str | None = None
    logprobs: bool = False
    max_reasoning_tokens: int = 0
    """0 turns thinking off. A model without a thinking mode ignores it."""


@dataclass(frozen=True)
class Completion:
    text: str
    stop_reason: Literal["stop", "max_tokens", "model_length"]
    input_tokens: int = 0
    output_tokens: int = 0
    """Includes `reasoning_tokens`."""
    logprobs: list[tuple[str, float]] = field(default_factory=list)
    """The text and log-probability of each token of the reply, if requested."""
    reasoning: str | None = None
    reasoning_tokens: int | None = None
