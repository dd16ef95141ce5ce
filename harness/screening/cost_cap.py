"""The screen's cost estimate and spending cap."""

from collections.abc import Sequence

import anyio
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelCost
from inspect_ai.solver import Generate, Solver, TaskState, solver

from claimcut.solvers.client.token_estimate import estimate_tokens
from claimcut.solvers.client.usage import ModelUsageTotals
from claimcut.solvers.profiles import get_profile
from claimcut.solvers.screening import REPLY_TOKENS, build_screen_prompt, screen_call

POLL_SECONDS = 0.05


class CostCapError(Exception):
    """The next call could exceed the cap."""


def estimate_prompt_tokens(sample: Sample | TaskState) -> int:
    prompt = build_screen_prompt(str(sample.input), sample.metadata or {})
    return estimate_tokens(message.text for message in prompt)


def estimate_cost(samples: Sequence[Sample], price: ModelCost) -> float:
    """Return the cost in dollars if every reply has `REPLY_TOKENS` tokens and no thinking."""
    return _compute_dollars(sum(map(estimate_prompt_tokens, samples)), len(samples) * REPLY_TOKENS, price)


class CostCap:
    """Starts a call only if the cap holds when it and all pending calls use their whole `max_tokens`."""

    def __init__(self, dollars: float) -> None:
        self.dollars = dollars
        self.spent = 0.0
        self.is_reached = False

    def build_solver(self, price: ModelCost | None) -> Solver:
        """Return the screen's solver for one model. Without `price`, a call reserves the highest bill so far."""
        call = screen_call()
        reservations: list[float] = []
        max_bill = None

        @solver
        def capped_screen_call() -> Solver:
            async def solve(state: TaskState, generate: Generate) -> TaskState:
                nonlocal max_bill
                input_tokens = estimate_prompt_tokens(state)
                max_tokens = REPLY_TOKENS + get_profile(state.model).reasoning_tokens
                # A long generation can be followed by a context probe whose prompt is as long as the whole exchange.
                max_cost = price and _compute_dollars(2 * input_tokens + max_tokens, max_tokens, price)
                while reservations and (max_bill is None or self._exceeds(sum(reservations) + (max_cost or max_bill))):
                    await anyio.sleep(POLL_SECONDS)
                if (reservation := max_cost or max_bill or 0.0) and self._exceeds(reservation):
                    self.is_reached = True
                    raise CostCapError
                reservations.append(reservation)
                try:
                    return await call(state, generate)
                finally:
                    reservations.remove(reservation)
                    cost = (ModelUsageTotals.load(state.store) or ModelUsageTotals()).cost
                    if cost is None:  # The server reported no usage.
                        cost = _compute_dollars(input_tokens, REPLY_TOKENS, price) if price else 0.0
                    self.spent, max_bill = self.spent + cost, max(max_bill or 0.0, cost)

            return solve

        return capped_screen_call()

    def _exceeds(self, reserved_dollars: float) -> bool:
        return self.spent + reserved_dollars > self.dollars


def _compute_dollars(input_tokens: float, output_tokens: float, price: ModelCost) -> float:
    return (input_tokens * price.input + output_tokens * price.output) / 1e6
