"""Questions that are answered in order, although inspect runs samples concurrently and may skip some."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import uuid4

import anyio
from inspect_ai.solver import Generate, Solver, TaskState

from claimcut.inspect_compat import get_evaluation_id
from claimcut.solvers.client import Caller
from claimcut.solvers.client.usage import ModelUsageTotals
from claimcut.solvers.outcome import Outcome
from claimcut.solvers.problem import Problem, save_outcome
from claimcut.solvers.sample_usage import load_sample_usage, save_sample_usage
from claimcut.solvers.setting_errors import SettingError
from claimcut.solvers.settings import Settings
from claimcut.solvers.stored_record import StoredRecord

START_TIMEOUT_SECONDS = 2
"""How long a sample waits for an earlier one to start, before it answers that one's question itself."""


class StreamQuestion(NamedTuple):
    id: str
    problem: Problem
    grade_outcome: Callable[[Outcome], bool] | None = None
    """Feedback on a finished answer. It is the only access to a label."""


class Stream(NamedTuple):
    questions: Sequence[StreamQuestion]
    validation: Sequence[StreamQuestion] = ()


_STREAMS: dict[str, Stream] = {}


def register_stream(stream: Stream) -> str:
    """Return the id that samples give under the metadata key `stream`, beside their `position`."""
    _STREAMS[stream_id := uuid4().hex] = stream
    return stream_id


@dataclass
class Turn:
    """One question of a stream, with all the work that it causes."""

    stream: Stream
    position: int
    epoch: int
    settings: Settings
    outcome: Outcome = field(default_factory=Outcome)
    records: list[StoredRecord] = field(default_factory=list)
    """Saved in the sample's store."""
    callers: list[Caller] = field(default_factory=list)

    @property
    def question(self) -> StreamQuestion:
        return self.stream.questions[self.position]

    @property
    def usage(self) -> ModelUsageTotals:
        return sum((caller.usage for caller in self.callers), ModelUsageTotals())

    def create_caller(self, question: StreamQuestion) -> Caller:
        """Return a caller with the seeds that the orchestrator has for `question`, whose usage counts for this turn."""
        self.callers.append(Caller(budget=self.settings.budget_calls, seed_scope=(question.id, self.epoch)))
        return self.callers[-1]


TakeTurn = Callable[[Turn], Awaitable[None]]
"""Sets a turn's outcome. It is called once for each position, in order, and keeps its own state."""


class OrderedRunner:
    """A sample whose predecessors do not run, as under `--limit 51-100`, answers them first at no charge to itself."""

    def __init__(self, stream: Stream, epoch: int, settings: Settings, take_turn: TakeTurn) -> None:
        self._create_turn = lambda position: Turn(stream, position, epoch, settings)
        self._take_turn = take_turn
        self._turns: list[Turn] = []
        self._waiting_positions: set[int] = set()
        self._condition = anyio.Condition()

    async def get_turn(self, position: int) -> Turn:
        self._waiting_positions.add(position)
        try:
            async with self._condition:
                has_timed_out = False
                while (next_position := len(self._turns)) <= position:
                    is_first = position == min(p for p in self._waiting_positions if p >= next_position)
                    if next_position == position or (has_timed_out and is_first):
                        await self._take_turn(turn := self._create_turn(next_position))
                        self._turns.append(turn)
                        self._condition.notify_all()
                    else:
                        with anyio.move_on_after(START_TIMEOUT_SECONDS) as scope:
                            await self._condition.wait()
                        has_timed_out = scope.cancelled_caught
        finally:
            self._waiting_positions.discard(position)
        return self._turns[position]


def as_stream_solver(name: str, settings: Settings, create_strategy: Callable[[Stream], TakeTurn]) -> Solver:
    """Return a solver that starts with a new strategy, and so an empty state, in each evaluation and epoch."""
    runners: dict[tuple[str, int], OrderedRunner] = {}

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        if not (stream := _STREAMS.get(str(state.metadata.get("stream")))):
            raise SettingError(f"The solver {name} needs ordered questions. Run it on the task claimcut/stream.")
        if (key := (get_evaluation_id(), state.epoch)) not in runners:
            runners[key] = OrderedRunner(stream, state.epoch, settings, create_strategy(stream))
        earlier_usage = load_sample_usage(state)
        save_outcome(state, Outcome(failure="limit"), stopped_early=True)
        turn = await runners[key].get_turn(state.metadata["position"])
        save_outcome(state, turn.outcome, turn.outcome.stopped_early)
        save_sample_usage(state, earlier_usage + turn.usage)
        for record in turn.records:
            record.save(state.store)
        state.messages.append(state.output.message)
        return state

    return solve
