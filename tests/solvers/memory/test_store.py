import asyncio
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimcut.solvers.memory import store
from claimcut.solvers.memory.audit import MemoryAudit
from claimcut.solvers.memory.procedure import DEFAULT_GUIDANCE, Action, Edit, Transition
from claimcut.solvers.memory.records import Note
from claimcut.solvers.memory.refiner import Refiner, ValidationResult
from claimcut.solvers.memory.store import Changes, Memory, MemorySnapshot
from claimcut.solvers.memory.trajectory import Round, Trajectory

TRANSITIONS = list(DEFAULT_GUIDANCE)
FIRST_HOP, LATER_HOP = Transition(Action.RETRIEVE, Action.DECOMPOSE), Transition(Action.CHECK, Action.DECOMPOSE)
EDITS = st.builds(
    Edit,
    operation=st.sampled_from(["add", "delete", "delete", "rewrite"]),
    transitions=st.lists(st.sampled_from(TRANSITIONS), min_size=1, max_size=3, unique=True).map(tuple),
)


def build_memory(*anchors):
    memory = Memory()
    notes = [Note(text=f"note {index}", question="", anchors=one) for index, one in enumerate(anchors)]
    memory.apply_changes(Changes(writes=notes))
    return memory


def list_recalled_texts(memory, action):
    return [note.text for note in memory.select_in_scope(memory.records.values(), action)]


def test_recall_differs_by_node_and_falls_back_to_global_records():
    memory = build_memory((), (FIRST_HOP,), (Action.COMPUTE,))
    assert list_recalled_texts(memory, Action.DECOMPOSE) == ["note 1", "note 0"]
    assert list_recalled_texts(memory, Action.COMPUTE) == ["note 2", "note 0"]
    assert list_recalled_texts(memory, Action.DECLINE) == ["note 0"]


def test_deleted_edge_moves_records_to_its_source_or_makes_them_global():
    last_edge = Transition(Action.DECOMPOSE, Action.CHECK)
    memory = build_memory((FIRST_HOP,), (last_edge,))
    memory.apply_edit(Edit(operation="delete", transitions=(FIRST_HOP, LATER_HOP, last_edge)))
    assert [record.anchors for record in memory.records.values()] == [(Action.RETRIEVE,), ()]
    assert [move.partition(": ")[2] for move in memory.edits[0].moves] == ["retrieve", "global"]


@given(st.lists(EDITS, max_size=8))
def test_no_edit_leaves_a_record_unreachable_or_unreadable(edits):
    memory = build_memory(*((anchor,) for anchor in [*TRANSITIONS, *Action]))
    for edit in edits:
        with suppress(ValueError):
            memory.apply_edit(edit)
    (audit := MemoryAudit()).count_records(memory)
    assert (audit.records, audit.unreachable_records) == (len(TRANSITIONS) + len(Action), 0)
    restored = Memory.from_snapshot(MemorySnapshot.model_validate_json(memory.create_snapshot().model_dump_json()))
    assert restored.records == memory.records and restored.compute_digest() == memory.compute_digest()


def test_edit_that_disconnects_the_graph_is_refused():
    with pytest.raises(ValueError, match="answer is on no path"):
        Memory().apply_edit(Edit(operation="delete", transitions=(Transition(Action.ANSWER, Action.CHECK),)))


def test_full_memory_evicts_unread_records(monkeypatch):
    memory = build_memory((), ())
    monkeypatch.setattr(store, "MAX_RECORDS", 2)
    memory.apply_changes(Changes([Note(text="new", question="")], record_reads={next(iter(memory.records))}))
    assert [record.text for record in memory.records.values()] == ["note 0", "new"]


@pytest.mark.parametrize("needs_edge", [True, False])
def test_refiner_keeps_an_edit_only_if_validation_is_no_worse(needs_edge):
    memory, refiner = build_memory((LATER_HOP,)), Refiner(validation_count=2)
    memory.apply_changes(Changes(edge_reads=store.Counter({LATER_HOP: 5})))

    async def validate_question(state, index):
        is_correct = not needs_edge or LATER_HOP in state.procedure.transitions
        return ValidationResult(is_correct, Trajectory(rounds=[Round([LATER_HOP], is_recovery=index == 0)]))

    memory.apply_refinement(*asyncio.run(refiner.select_edit(memory, validate_question)))
    [event] = memory.edits
    assert event.edit == Edit(operation="delete", transitions=(LATER_HOP,))
    assert bool(event.rejection) == (LATER_HOP in memory.procedure.transitions) == needs_edge
    assert asyncio.run(refiner.select_edit(memory, validate_question))[0] != event.edit
