"""Solve one problem with the orchestrator, directly or, to keep a log, inside an inspect evaluation."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from tempfile import TemporaryDirectory
from threading import Event, Lock
from typing import Any

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import Model, ModelOutput
from inspect_ai.solver import Generate, Solver, TaskState, solver

from claimcut.api.models import MODEL_KEYWORDS, connect_models, select_model
from claimcut.inspect_compat import use_temporary_transcript
from claimcut.memory.session import MemorySession
from claimcut.solvers.client import Caller
from claimcut.solvers.client.usage import ModelUsageTotals
from claimcut.solvers.orchestrator import solve_problem
from claimcut.solvers.outcome import Outcome
from claimcut.solvers.problem import Problem
from claimcut.solvers.settings import Settings, create_settings

ProgressCallback = Callable[[str], None]

SEED_SCOPE = (1, 1)
"""The sample id and epoch of a one-question task, so that such a task sends the same seeds."""
_EVALUATION_LOCK = Lock()  # inspect runs one evaluation at a time.


@dataclass
class Execution:
    """The options and the current state of one problem's solution."""

    problem: Problem
    model: str | Model | None
    options: dict[str, Any]
    """Fields of `Settings`, and arguments of inspect's `eval`."""
    report_progress: ProgressCallback
    memory: MemorySession | None = None
    outcome: Outcome = field(default_factory=lambda: Outcome(failure="limit", stopped_early=True))
    usage: ModelUsageTotals = field(default_factory=ModelUsageTotals)
    _cancelled: Event = field(default_factory=Event)

    async def run(self) -> None:
        """Set `outcome` and `usage`, and resolve `model`. Only options that require an evaluation start one."""
        values = {name: self.options.pop(name) for name in Settings.model_fields if name in self.options}
        settings = create_settings("orchestrator", values.pop("calibration", None), **values)
        self.model = select_model(self.model)
        self.report_progress(f"Asking {self.model}")
        if self.options.keys() <= MODEL_KEYWORDS:
            model, roles = connect_models(self.model, **self.options)
            with use_temporary_transcript():
                await self._solve(settings, model, roles.get("verifier"))
            return
        try:
            await asyncio.to_thread(self._evaluate, settings)
        finally:
            self._cancelled.set()

    async def _solve(self, settings: Settings, model: Model | None = None, verifier: Model | None = None) -> None:
        caller = Caller(
            model, verifier=verifier, budget=settings.budget_calls, seed_scope=SEED_SCOPE, on_usage=self._record_usage
        )
        self.model = caller.model
        async for outcome in solve_problem(settings, self.problem, caller):
            self.outcome = outcome.model_copy(update={"stopped_early": True})
        self.outcome.stopped_early = caller.is_stopped
        if self.memory:
            await self.memory.store_outcome(self.outcome, settings, caller)

    def _record_usage(self, usage: ModelUsageTotals) -> None:
        if self._cancelled.is_set():  # Cancelling a task does not stop its thread.
            raise InterruptedError("The question was cancelled.")
        self.usage = usage
        if usage.calls:
            answer = self.outcome.answer
            self.report_progress(f"Call {usage.calls}, so far: {answer}" if answer else f"Call {usage.calls}")

    def _evaluate(self, settings: Settings) -> None:
        """Solve the problem as a task's only sample. The sample has no documents, so the log holds no copy of them."""
        errors: list[Exception] = []

        @solver
        def ask_collection() -> Solver:
            async def solve(state: TaskState, generate: Generate) -> TaskState:
                try:
                    await self._solve(settings)
                except Exception as error:
                    errors.append(error)
                    raise
                finally:
                    self.outcome.save(state.store)
                    self.usage.save(state.store)
                    state.output = ModelOutput.from_content(str(state.model), self.outcome.best_guess or "")
                return state

            return solve

        task = Task([Sample(self.problem.question)], solver=ask_collection(), name="claimcut")
        with _EVALUATION_LOCK, TemporaryDirectory(prefix="claimcut-") as directory:
            defaults: dict[str, Any] = {"display": "none", "log_realtime": False, "ctl_server": False}
            defaults["log_dir"] = directory
            [log] = eval(task, model=self.model, **(defaults | self.options))
        if errors or log.error:
            raise errors[0] if errors else RuntimeError(log.error and log.error.message)
