"""The interface between the batch scheduler and the two decoders."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Protocol


class Status(Enum):
    RUNNING = auto()
    STOPPED = auto()
    TRUNCATED = auto()
    OVERFLOWED = auto()
    """The sequence does not fit the KV cache."""


@dataclass(eq=False)
class Generation:
    """One continuation of `prompt_ids`. The decoder fills in the last four fields."""

    prompt_ids: list[int]
    max_tokens: int
    stop_token_ids: frozenset[int] = frozenset()
    stop_strings: tuple[str, ...] = ()
    """A match ends the generation, and stays in `output_ids`."""
    pattern: str | None = None
    """A regular expression that the whole output must match."""
    temperature: float = 0
    seed: int = 0
    top_p: float | None = None
    top_k: int | None = None
    needs_logprobs: bool = False
    output_ids: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)
    """The model's own log-probabilities, before the pattern and the temperature apply."""
    status: Status = Status.RUNNING
    is_prefilled: bool = False


class Decoder(Protocol):
    def start_generation(self, generation: Generation) -> None: ...

    def cancel_generation(self, generation: Generation) -> None: ...

    def run_step(self) -> None:
        """Run one forward pass for the running generations, and update them."""
