"""Execution of a sweep, and comparison of its runs."""

import os
import re
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path

from inspect_ai import Task, task_with
from inspect_ai.model import Model

from claimcut.connect import connect_model, get_base_url_variable
from claimcut.errors import InputError
from claimcut.reports import EvaluationRun, Report, compare_runs, load_run
from claimcut.reports.code_digest import compute_code_digest
from claimcut.reports.logs.setup import TRANSPORT_SETTING_NAMES
from claimcut.reports.provenance import compute_digest
from claimcut.reports.records.writer import describe_hardware
from claimcut.solvers.client.prices import PRICES_VARIABLE
from claimcut.solvers.profiles import PROFILES_VARIABLE
from claimcut.sweep.cell import RETRIED_FAILURES, Cell
from claimcut.sweep.matched import add_token_budgets, self_consistency_matched
from claimcut.sweep.plan import SolverSpec, Sweep
from claimcut.task_metadata import get_model_revision


@dataclass
class SweepResult:
    runs: list[EvaluationRun] = field(default_factory=list)
    reports: list[Report] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # one for each model and dataset that did not finish
    has_pending_shards: bool = False


def run_sweep(sweep: Sweep, tasks: list[Task], report_progress: Callable[[str], None]) -> SweepResult:
    """Run what the log directory lacks, and compare. A model that fails does not stop the others.

    For each dataset and model, the first solver is the baseline. With one solver, the first model is.
    """
    models = [
        connect_model(name, config=sweep.config, base_url=sweep.base_url, **sweep.model_args) for name in sweep.models
    ]
    result = SweepResult()
    groups: list[list[Cell]] = []
    for task in tasks:
        cells_by_model = []
        for model in models:
            try:
                cells_by_model.append(_run_solvers(sweep, task, model, report_progress))
            except InputError as error:
                result.errors.append(f"{model} on {task.dataset.name}: {error.message}")
                report_progress(f"Skipping {model} on {task.dataset.name}, which failed")
        groups += cells_by_model if len(sweep.solver_specs) > 1 else [[cell for [cell] in cells_by_model]]
    if not all(cell.log.exists() for group in groups for cell in group):
        return replace(result, has_pending_shards=True)
    for group in groups:
        runs = [load_run(cell.log) for cell in group]
        result.runs += runs
        if len(runs) > 1:
            result.reports.append(compare_runs(runs[0], runs[1:]))
    return result


def _run_solvers(sweep: Sweep, task: Task, model: Model, report_progress: Callable[[str], None]) -> list[Cell]:
    cells: dict[str, Cell] = {}
    runs: dict[str, EvaluationRun] = {}
    # A solver that sets another's budget runs first.
    for spec in sorted(sweep.solver_specs, key=lambda one: bool(sweep.get_budget_reference(one))):
        reference = sweep.get_budget_reference(spec)
        cell = cells[str(spec)] = _build_cell(sweep, task, model, spec, runs[str(reference)] if reference else None)
        report_progress(f"{'Reusing' if cell.log.exists() else 'Running'} {cell.log}")
        run = runs[str(spec)] = cell.run()
        failure_count = sum(outcome.failure in RETRIED_FAILURES for outcome in run.outcomes)
        if failure_count == len(run.outcomes) and cell.log.exists():
            raise InputError(f"Every sample failed; {cell.log} has the causes. The same command retries them.")
        if failure_count:
            report_progress(f"{failure_count} of {len(run.outcomes)} samples failed. The same command retries them.")
    return [cells[str(spec)] for spec in sweep.solver_specs]


def _build_cell(sweep: Sweep, task: Task, model: Model, spec: SolverSpec, budgets: EvaluationRun | None) -> Cell:
    """The name holds a digest of all that can change a result, so a log is never reused after any of it changes."""
    reference = sweep.get_budget_reference(spec)
    metadata = (task.metadata or {}) | {"model_revision": get_model_revision(model)}
    identity = [
        [task.name, metadata, len(task.dataset), task.version, sweep.epochs, repr(sweep.task_args)],
        [str(model), _get_base_url(model, sweep), repr(sweep.model_args), _hash_configuration_files(sweep)],
        [sweep.config.model_dump(exclude=TRANSPORT_SETTING_NAMES, exclude_none=True), compute_code_digest()],
        [_describe_solver(spec), reference and _describe_solver(reference)],
    ]
    name = "_".join(
        [str(task.dataset.name)[:60], model.name.rpartition("/")[2][:60], spec.name, compute_digest(identity)]
    )
    arm = task_with(
        copy(task),
        dataset=add_token_budgets(task.dataset, budgets) if budgets else task.dataset,
        solver=self_consistency_matched(**spec.explicit_settings) if budgets else spec.build(),
        model=model,
        epochs=sweep.epochs,
        metadata=metadata | {"hardware": describe_hardware()},
    )
    return Cell(re.sub(r"[^\w-]+", "-", name, flags=re.ASCII), arm, sweep)


def _describe_solver(spec: SolverSpec) -> list[object]:
    """Return the solver's name and settings, with a digest of each file that a setting names."""
    paths = [Path(value) for value in spec.settings.values() if isinstance(value, str) and Path(value).is_file()]
    return [spec.name, spec.settings, [sha256(path.read_bytes()).hexdigest() for path in paths]]


def _get_base_url(model: Model, sweep: Sweep) -> str | None:
    """Return the server's URL. The provider's own field is unusable, because vLLM's is set only on first use."""
    variable = get_base_url_variable(str(model))
    return sweep.base_url or os.environ.get(variable) or os.environ.get("INSPECT_EVAL_MODEL_BASE_URL")


def _hash_configuration_files(sweep: Sweep) -> list[str]:
    paths = filter(None, [sweep.prices, os.environ.get(PRICES_VARIABLE), os.environ.get(PROFILES_VARIABLE)])
    return [sha256(Path(path).read_bytes()).hexdigest() for path in paths]
