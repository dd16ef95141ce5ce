"""Screen a list of models, one after another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from inspect_ai import Task, eval, task_with
from inspect_ai.model import ModelInfo, get_model_info, set_model_info

from claimcut.connect import connect_model
from claimcut.errors import InputError
from claimcut.reports import EvaluationRun, load_run
from claimcut.screening.candidates import Candidate
from claimcut.screening.cost_cap import CostCap
from claimcut.solvers.client import is_embedded
from claimcut.task_metadata import get_model_revision


@dataclass(frozen=True)
class ScreenResult:
    """Either a finished run and its metrics, or the reason why there is none."""

    candidate: Candidate
    run: EvaluationRun | None = None
    metrics: dict[str, float] = field(default_factory=dict)
    error: str | None = None


def screen_models(
    task: Task, candidates: Sequence[Candidate], cap: CostCap, report_progress: Callable[[str], None], **options: Any
) -> list[ScreenResult]:
    """Screen each candidate in order. `options` are passed to inspect's `eval`."""
    results = []
    for candidate in candidates:
        report_progress(f"Screening {candidate.id}")
        try:
            results.append(_screen_model(task, candidate, cap, options))
        except InputError as error:
            results.append(ScreenResult(candidate, error=error.message))
    return results


def _screen_model(task: Task, candidate: Candidate, cap: CostCap, options: dict[str, Any]) -> ScreenResult:
    model = connect_model(candidate.id, base_url=candidate.base_url, memoize=False)
    if candidate.price:
        set_model_info(str(model), (get_model_info(model) or ModelInfo()).model_copy(update={"cost": candidate.price}))
    metadata = (task.metadata or {}) | {"model_revision": get_model_revision(model)}
    cap.is_reached = False
    solver = cap.build_solver(candidate.price)
    (log,) = eval(task_with(task, model=model, solver=solver, metadata=metadata), model, **options)
    if is_embedded(model):
        model.api.close()
    if log.status == "cancelled":  # inspect swallows Ctrl-C
        raise KeyboardInterrupt
    if cap.is_reached:
        return ScreenResult(candidate, error="Stopped: one more call could have exceeded the cap. Raise --max-cost.")
    if not log.results or log.error:
        return ScreenResult(candidate, error=log.error.message if log.error else log.status)
    metrics = {name: metric.value for score in log.results.scores for name, metric in score.metrics.items()}
    return ScreenResult(candidate, load_run(Path(log.location)), metrics)
