"""The two plain ways to use earlier questions, which memory must beat. Both run the default orchestrator."""

from collections import deque

from inspect_ai.solver import Solver, solver

from claimcut.graph_server.answers import normalize_question
from claimcut.solvers.memory.stream import Stream, TakeTurn, Turn, as_stream_solver
from claimcut.solvers.orchestrator import find_outcome
from claimcut.solvers.outcome import Outcome
from claimcut.solvers.parsing.chat_markup import escape_chat_markup
from claimcut.solvers.setting_errors import validate_settings
from claimcut.solvers.settings import HistorySettings, Settings


@solver
def answer_cache() -> Solver:
    """Repeat the earlier outcome of an identical question, without a call."""

    def create_strategy(stream: Stream) -> TakeTurn:
        outcomes: dict[str, Outcome] = {}

        async def take_turn(turn: Turn) -> None:
            problem = turn.question.problem
            cached = outcomes.get(key := normalize_question(problem.question))
            turn.outcome = cached or await find_outcome(turn.settings, problem, turn.create_caller(turn.question))
            if not turn.outcome.failure:
                outcomes[key] = turn.outcome

        return take_turn

    return as_stream_solver("answer_cache", Settings(), create_strategy)


@solver
def recent_history(history_length: int = 2) -> Solver:
    """Put the last `history_length` answered questions, with their answers, in every prompt."""
    validate_settings(HistorySettings, "recent_history", history_length=history_length)

    def create_strategy(stream: Stream) -> TakeTurn:
        lines: deque[str] = deque(maxlen=history_length)

        async def take_turn(turn: Turn) -> None:
            problem, caller = turn.question.problem, turn.create_caller(turn.question)
            caller.preamble = "\n".join(lines)
            turn.outcome = await find_outcome(turn.settings, problem, caller)
            if answer := turn.outcome.answer:
                lines.append(escape_chat_markup(f"Answered earlier: {problem.question} {answer}."))

        return take_turn

    return as_stream_solver("recent_history", Settings(), create_strategy)
