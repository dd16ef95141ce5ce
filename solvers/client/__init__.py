"""Model calls: seeds, budgets, error recovery and usage accounting."""

from claimcut.solvers.client.caller import Caller
from claimcut.solvers.client.endpoint import EndpointError, is_embedded
from claimcut.solvers.client.run_guard import RunGuard

__all__ = ["Caller", "EndpointError", "RunGuard", "is_embedded"]
