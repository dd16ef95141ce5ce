"""The orchestrator with memory, as a solver of the stream task."""

from dataclasses import replace

from inspect_ai.log import transcript
from inspect_ai.solver import Solver, solver

from claimcut.solvers.client import Caller
from claimcut.solvers.memory.audit import MemoryAudit
from claimcut.solvers.memory.curator import Curator
from claimcut.solvers.memory.reader import MemoryOptions, MemoryReader
from claimcut.solvers.memory.refiner import REFINEMENT_INTERVAL, Refiner, ValidationResult
from claimcut.solvers.memory.store import Memory
from claimcut.solvers.memory.stream import Stream, StreamQuestion, Turn, as_stream_solver
from claimcut.solvers.orchestrator import find_outcome
from claimcut.solvers.setting_errors import validate_settings
from claimcut.solvers.settings import Context, MemorySettings, ReplyForm, Settings, create_settings


@solver
def memory_orchestrator(
    memory: bool = True,
    procedure: bool = False,
    refine_every: int = REFINEMENT_INTERVAL,
    mean_calls: float | None = None,
    n: int = 6,
    k: int = 2,
    budget_calls: int = 20,
    temp: float = 0.8,
    context: Context | None = None,
    reply: ReplyForm | None = "auto",
    calibration: str | None = None,
) -> Solver:
    """Answer a stream's questions in order, with what the earlier ones left in memory.

    Args:
        memory: Whether records are recalled and written.
        procedure: Whether the procedure graph scopes recall, gives guidance and evolves.
        refine_every: The number of questions between edits of the graph. Edits need a validation stream.
        mean_calls: If set, a question gets only the calls that keep the stream's mean at this number, and at least
            one. The curator's and the refiner's calls count. It matches the total calls of several arms.
        n: This and the following settings are the orchestrator's.
    """
    name, values = "memory_orchestrator", {"n": n, "k": k, "budget_calls": budget_calls, "temp": temp}
    validate_settings(
        MemorySettings, name, memory=memory, procedure=procedure, refine_every=refine_every, mean_calls=mean_calls
    )
    settings = create_settings(name, calibration, context=context, reply=reply, **values)
    options = MemoryOptions(memory, procedure)
    return as_stream_solver(
        name, settings, lambda stream: MemoryStrategy(stream, options, refine_every, mean_calls).take_turn
    )


class MemoryStrategy:
    def __init__(self, stream: Stream, options: MemoryOptions, refine_every: int, mean_calls: float | None) -> None:
        self._mean_calls = mean_calls
        self._call_count = 0
        self._memory = Memory()
        self._options = options
        self._refine_every = refine_every
        self._refiner = Refiner(len(stream.validation))

    async def take_turn(self, turn: Turn) -> None:
        memory, question, audit = self._memory, turn.question, MemoryAudit()
        is_refinement_due = turn.position > 0 and turn.position % self._refine_every == 0
        if self._options.procedure and turn.stream.validation and is_refinement_due:
            await self._refine_graph(turn, audit)

        problem, caller, digest = question.problem, turn.create_caller(question), memory.compute_digest()
        assert problem.index
        if self._mean_calls:
            allowance = int(self._mean_calls * (turn.position + 1)) - self._call_count - turn.usage.calls
            caller.remaining_budget = max(1, min(allowance, turn.settings.budget_calls))
        reader = MemoryReader(memory, problem.question, problem.index, self._options)
        turn.outcome = await find_outcome(turn.settings, replace(problem, advisor=reader), caller)
        audit.solver_writes, solver_call_count = int(memory.compute_digest() != digest), caller.usage.calls

        curator = Curator(memory, problem.question, problem.index, self._options)
        is_correct = question.grade_outcome(turn.outcome) if question.grade_outcome else None
        changes = await curator.curate(reader.trajectory, turn.outcome, caller, is_correct)
        audit.count_markers(memory, reader.trajectory, curator, turn.position)
        memory.apply_changes(changes)
        audit.count_records(memory)
        audit.curator_failures = changes.curator_failure_count
        audit.maintenance_calls = turn.usage.calls - solver_call_count
        turn.records.append(audit)
        self._call_count += turn.usage.calls

    async def _refine_graph(self, turn: Turn, audit: MemoryAudit) -> None:
        memory, options = self._memory, self._options

        async def validate_question(state: Memory, index: int) -> ValidationResult:
            question = turn.stream.validation[index]
            return await answer_validation_question(
                question, state, options, turn.settings, turn.create_caller(question)
            )

        edit, rejection = await self._refiner.select_edit(memory, validate_question)
        memory.apply_refinement(edit, rejection)
        if edit:
            audit.kept_edits, audit.rejected_edits = int(not rejection), int(bool(rejection))
            transcript().info(memory.edits[-1].model_dump(mode="json"), source="claimcut")


async def answer_validation_question(
    question: StreamQuestion, memory: Memory, options: MemoryOptions, settings: Settings, caller: Caller
) -> ValidationResult:
    assert question.problem.index and question.grade_outcome
    reader = MemoryReader(memory, question.problem.question, question.problem.index, options)
    outcome = await find_outcome(settings, replace(question.problem, advisor=reader), caller)
    return ValidationResult(question.grade_outcome(outcome), reader.trajectory)
