"""The refiner: it proposes edits of the procedure graph, and keeps those that a validation stream allows."""

from collections.abc import Awaitable, Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from inspect_ai.util import collect

from claimcut.solvers.memory.procedure import Edit, Transition
from claimcut.solvers.memory.records import Note
from claimcut.solvers.memory.store import Memory
from claimcut.solvers.memory.trajectory import Trajectory

REFINEMENT_INTERVAL = 20
MAX_VALIDATION_QUESTIONS = 8
MIN_EDGE_READS = 3
MIN_PASS_RATE = 0.5


class ValidationResult(NamedTuple):
    is_correct: bool
    trajectory: Trajectory


ValidateQuestion = Callable[[Memory, int], Awaitable[ValidationResult]]
"""Answers the validation question at an index with a memory, which it does not change."""


class Refiner:
    def __init__(self, validation_count: int) -> None:
        self._validation_count = validation_count
        self._sensitive_transitions: list[set[Transition]] = []
        """For each validation question, the transitions at which it reads guidance or records."""

    async def select_edit(self, memory: Memory, validate_question: ValidateQuestion) -> tuple[Edit | None, str | None]:
        """Return the first proposal that has not been tried, and why it must be rejected, if so."""
        tried = {event.edit for event in memory.edits}
        edit = next((edit for edit in self._propose_edits(memory) if edit not in tried), None)
        return edit, await self._find_rejection(memory, edit, validate_question) if edit else None

    def _propose_edits(self, memory: Memory) -> Iterator[Edit]:
        """Yield additions of edges that were taken, then changes of guidance that did not help, then unused parts."""
        graph, notes = memory.procedure, memory.find_records(Note, "")
        if missing := sorted(memory.recent_transitions - graph.transitions):
            yield Edit(operation="add", transitions=tuple(missing))
        for edge in sorted(graph.edges, key=lambda edge: edge.pass_count - edge.read_count):
            if edge.read_count >= MIN_EDGE_READS and edge.pass_count < MIN_PASS_RATE * edge.read_count:
                own_notes = [note for note in notes if edge.transition in note.anchors and note.read_count]
                if note := max(own_notes, key=lambda note: note.read_count, default=None):
                    yield Edit(operation="rewrite", transitions=(edge.transition,), guidance=note.text)
                yield Edit(operation="delete", transitions=(edge.transition,))
        anchors = {anchor for record in memory.records.values() for anchor in record.anchors}
        for action in sorted(graph.actions):
            transitions = tuple(sorted(transition for transition in graph.transitions if action in transition))
            is_used = not (memory.recent_transitions | anchors).isdisjoint(transitions)
            if not is_used and _is_valid_edit(memory, edit := Edit(operation="delete", transitions=transitions)):
                yield edit

    async def _find_rejection(self, memory: Memory, edit: Edit, validate_question: ValidateQuestion) -> str | None:
        """Only the validation questions that read the edited edges are answered with both graphs."""
        if not _is_valid_edit(memory, edit):
            return "the graph would be invalid"
        candidate = Memory.from_snapshot(memory.create_snapshot())
        candidate.apply_edit(edit)

        async def validate_questions(state: Memory, indexes: Iterable[int]) -> dict[int, ValidationResult]:
            indexes = list(indexes)
            return dict(zip(indexes, await collect(*map(partial(validate_question, state), indexes)), strict=True))

        current: dict[int, ValidationResult] = {}
        if not self._sensitive_transitions:
            current = await validate_questions(memory, range(self._validation_count))
            self._sensitive_transitions = [_find_sensitive_transitions(one.trajectory) for one in current.values()]
        indexes = [i for i, found in enumerate(self._sensitive_transitions) if found.intersection(edit.transitions)]
        current |= await validate_questions(memory, [index for index in indexes if index not in current])
        before = sum(current[index].is_correct for index in indexes)
        after = sum(result.is_correct for result in (await validate_questions(candidate, indexes)).values())
        return f"{after} affected validation questions were right, against {before}" if after < before else None


def _is_valid_edit(memory: Memory, edit: Edit) -> bool:
    try:
        memory.procedure.apply_edit(edit)
    except ValueError:
        return False
    return True


def _find_sensitive_transitions(trajectory: Trajectory) -> set[Transition]:
    guided = {transition for one in trajectory.rounds if one.is_recovery for transition in one.transitions}
    return guided | {marker.transition for marker in trajectory.markers if marker.record_id and marker.transition}
