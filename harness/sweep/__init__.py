"""Run models, solvers and datasets in every combination, on one machine or in shards."""

from claimcut.sweep.estimate import format_estimate
from claimcut.sweep.plan import Shard, SolverSpec, Sweep, load_tasks, parse_settings
from claimcut.sweep.runner import run_sweep

__all__ = ["Shard", "SolverSpec", "Sweep", "format_estimate", "load_tasks", "parse_settings", "run_sweep"]
