"""The orchestrator and its baselines."""

from claimcut.solvers.baselines import (
    best_route,
    closed_book,
    self_consistency,
    self_correction,
    single_shot,
    single_shot_threshold,
)
from claimcut.solvers.cited_answers import single_cited_call
from claimcut.solvers.memory.controls import answer_cache, recent_history
from claimcut.solvers.memory.orchestrator import memory_orchestrator
from claimcut.solvers.orchestrator import orchestrator
from claimcut.solvers.screening import screen_call
from claimcut.solvers.verification import single_verdict, verification

__all__ = [
    "answer_cache",
    "best_route",
    "closed_book",
    "memory_orchestrator",
    "orchestrator",
    "recent_history",
    "screen_call",
    "self_consistency",
    "self_correction",
    "single_cited_call",
    "single_shot",
    "single_shot_threshold",
    "single_verdict",
    "verification",
]
