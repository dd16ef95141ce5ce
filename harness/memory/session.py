"""One question's use of a memory file."""

import asyncio
from dataclasses import replace
from pathlib import Path

from claimcut.errors import InputError
from claimcut.memory.file import MemoryFile
from claimcut.memory.validation import load_validation_questions
from claimcut.solvers.client import Caller
from claimcut.solvers.memory.curator import Curator
from claimcut.solvers.memory.orchestrator import answer_validation_question
from claimcut.solvers.memory.reader import MemoryOptions, MemoryReader
from claimcut.solvers.memory.refiner import REFINEMENT_INTERVAL, Refiner, ValidationResult
from claimcut.solvers.memory.store import Changes, Memory
from claimcut.solvers.memory.stream import StreamQuestion
from claimcut.solvers.outcome import Outcome
from claimcut.solvers.problem import Problem, ProblemKind
from claimcut.solvers.settings import Settings


class MemorySession:
    def __init__(self, path: str | Path, has_procedure: bool, validation_path: str | Path | None) -> None:
        """Read the file. If it is damaged or cannot be written, raise `InputError` before any call is made."""
        if not isinstance(path, str | Path) or not str(path):
            raise InputError(f"memory={path!r}: expected the path of a file.")
        self._file = MemoryFile(path)
        self.memory = self._file.read_memory()
        self._file.check_writable()
        self._options = MemoryOptions(procedure=has_procedure)
        self._validation_path = validation_path
        self._validation: list[StreamQuestion] = []
        self._roles: tuple[MemoryReader, Curator] | None = None

    def advise_problem(self, problem: Problem) -> Problem:
        """Return `problem` with a reader of the memory. A claim neither reads nor writes records."""
        if problem.kind == ProblemKind.CLAIM or not problem.index:
            return problem
        if self._validation_path:
            self._validation = load_validation_questions(self._validation_path, problem)
        arguments = self.memory, problem.question, problem.index, self._options
        self._roles = MemoryReader(*arguments), Curator(*arguments)
        return replace(problem, advisor=self._roles[0])

    async def store_outcome(self, outcome: Outcome, settings: Settings, caller: Caller) -> None:
        """Curate, commit, and refine the graph if that is due. All calls are added to the usage of `caller`."""
        if self._roles:
            reader, curator = self._roles
            changes = await curator.curate(reader.trajectory, outcome, caller)
            await asyncio.to_thread(self._commit_changes, changes)
            if self._validation and self.memory.question_count % REFINEMENT_INTERVAL == 0:
                await self._refine_graph(settings, caller)

    async def _refine_graph(self, settings: Settings, main_caller: Caller) -> None:
        async def validate_question(state: Memory, index: int) -> ValidationResult:
            caller = Caller(main_caller.model, verifier=main_caller.verifier, budget=settings.budget_calls)
            result = await answer_validation_question(self._validation[index], state, self._options, settings, caller)
            main_caller.add_usage(caller.usage)
            return result

        edit_count = len(self.memory.edits)
        edit, rejection = await Refiner(len(self._validation)).select_edit(self.memory, validate_question)
        with self._file.update_memory() as memory:
            if len(memory.edits) == edit_count:  # Otherwise another process has edited the graph that was validated.
                memory.apply_refinement(edit, rejection)

    def _commit_changes(self, changes: Changes) -> None:
        known_count = len(self.memory.corrections)
        with self._file.update_memory() as memory:
            memory.apply_changes(changes)
            for correction in memory.corrections[known_count:]:  # made while the question ran
                memory.remove_superseded_derivations(correction)
            self.memory = Memory.from_snapshot(memory.create_snapshot()) if self._validation else memory
