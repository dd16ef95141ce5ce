"""The records and the procedure graph of one memory, with the index that recall uses."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from heapq import nsmallest
from typing import Literal

from pydantic import BaseModel, ConfigDict

from claimcut.graph_server.tokenization import get_stems
from claimcut.solvers.memory.procedure import Action, Anchor, Edit, ProcedureGraph, Transition
from claimcut.solvers.memory.records import Alias, AnswerFact, HopFact, Record, StoredCorrection, list_derivations

FORMAT_VERSION = 1
MAX_RECORDS = 50_000
"""Beyond it, the least read and oldest records are evicted. Corrections are not records, and never are."""
MAX_COMPARED_RECORDS = 50


class EditEvent(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    position: int
    edit: Edit
    rejection: str | None = None
    moves: tuple[str, ...] = ()
    """Each record whose anchors changed, with its new ones."""


class MemorySnapshot(BaseModel):
    """The JSON form of a memory."""

    model_config = ConfigDict(extra="forbid")

    format: Literal["claimcut-memory"]
    version: Literal[1]
    question_count: int
    curator_failure_count: int
    procedure: ProcedureGraph
    recent_transitions: list[Transition]
    edits: list[EditEvent]
    corrections: list[StoredCorrection]
    records: list[Record]


@dataclass
class Changes:
    """What the curator decided after one question. It can be applied to a later state than the one it has read."""

    writes: list[Record] = field(default_factory=list)
    deletes: list[str] = field(default_factory=list)
    record_reads: set[str] = field(default_factory=set)
    edge_reads: Counter[Transition] = field(default_factory=Counter)
    edge_passes: Counter[Transition] = field(default_factory=Counter)
    transitions: set[Transition] = field(default_factory=set)
    curator_failure_count: int = 0


class Memory:
    def __init__(self) -> None:
        self.question_count = 0
        self.curator_failure_count = 0
        self.procedure = ProcedureGraph()
        self.recent_transitions: set[Transition] = set()
        """Those that were taken since the last refinement."""
        self.edits: list[EditEvent] = []
        self.corrections: list[StoredCorrection] = []
        self.records: dict[str, Record] = {}
        self._ids_by_key: defaultdict[tuple[str, str], set[str]] = defaultdict(set)

    @classmethod
    def from_snapshot(cls, snapshot: MemorySnapshot) -> Memory:
        memory = cls()
        memory.question_count, memory.curator_failure_count = snapshot.question_count, snapshot.curator_failure_count
        memory.procedure, memory.edits = snapshot.procedure, list(snapshot.edits)
        memory.corrections, memory.recent_transitions = list(snapshot.corrections), set(snapshot.recent_transitions)
        for record in snapshot.records:
            memory._write_record(record)
        return memory

    def create_snapshot(self) -> MemorySnapshot:
        return MemorySnapshot.model_construct(
            format="claimcut-memory",
            version=1,
            question_count=self.question_count,
            curator_failure_count=self.curator_failure_count,
            procedure=self.procedure,
            recent_transitions=sorted(self.recent_transitions),
            edits=self.edits,
            corrections=self.corrections,
            records=list(self.records.values()),
        )

    def compute_digest(self) -> str:
        return sha256(self.create_snapshot().model_dump_json().encode()).hexdigest()

    def find_records[R: Record](self, record_type: type[R], key: str) -> list[R]:
        """Return hop facts by subject, aliases by wording, or all notes by the key ""; the newest first."""
        ids = self._ids_by_key.get((record_type.__name__, key), ())
        records = [record for record_id in ids if isinstance(record := self.records[record_id], record_type)]
        return sorted(records, key=lambda record: (-record.position, record.id))

    def find_similar_answers(self, question: str) -> list[AnswerFact]:
        """Return the confirmed answers whose questions share the rarest terms with `question`."""
        postings = [ids for stem in get_stems(question) if (ids := self._ids_by_key.get((AnswerFact.__name__, stem)))]
        match_counts: Counter[str] = Counter()
        for ids in sorted(postings, key=len):
            match_counts.update(ids if len(match_counts) < MAX_COMPARED_RECORDS else ids & match_counts.keys())
        best_ids = nsmallest(MAX_COMPARED_RECORDS, match_counts, key=lambda key: (-match_counts[key], key))
        return [record for record_id in best_ids if isinstance(record := self.records[record_id], AnswerFact)]

    def select_in_scope[R: Record](self, records: Iterable[R], action: Action | None) -> list[R]:
        """Return the `records` that are anchored in the scope of `action`, then the global ones. None selects all."""
        if action is None:
            return list(records)
        scope = self.procedure.get_scope(action)
        visible = (record for record in records if not record.anchors or scope.intersection(record.anchors))
        return sorted(visible, key=lambda record: not record.anchors)

    def apply_changes(self, changes: Changes) -> None:
        for record_id in changes.record_reads & self.records.keys():
            record = self.records[record_id]
            self.records[record_id] = record.model_copy(update={"read_count": record.read_count + 1})
        for record_id in changes.deletes:
            self._delete_record(record_id)
        for record in changes.writes:
            read_count = earlier.read_count if (earlier := self.records.get(record.id)) else 0
            fields = {"position": self.question_count, "read_count": read_count, "anchors": self._move_anchors(record)}
            self._write_record(record.model_copy(update=fields))
        edges = (
            edge.model_copy(
                update={
                    "read_count": edge.read_count + changes.edge_reads[edge.transition],
                    "pass_count": edge.pass_count + changes.edge_passes[edge.transition],
                }
            )
            for edge in self.procedure.edges
        )
        self.procedure = self.procedure.model_copy(update={"edges": tuple(edges)})
        self.recent_transitions |= changes.transitions
        self.question_count += 1
        self.curator_failure_count += changes.curator_failure_count
        excess_count = len(self.records) - MAX_RECORDS
        for record in nsmallest(excess_count, self.records.values(), key=lambda r: (r.read_count, r.position)):
            self._delete_record(record.id)

    def apply_edit(self, edit: Edit) -> None:
        """Edit the graph, and move the anchors that it no longer has. Raise `ValueError` if it would be invalid."""
        self.procedure = self.procedure.apply_edit(edit)
        moves = []
        for record_id, record in self.records.items():
            if (anchors := self._move_anchors(record)) != record.anchors:
                self.records[record_id] = record.model_copy(update={"anchors": anchors})
                moves.append(f"{record_id}: {', '.join(map(str, anchors)) or 'global'}")
        self.edits.append(EditEvent(position=self.question_count, edit=edit, moves=tuple(moves)))

    def apply_refinement(self, edit: Edit | None, rejection: str | None) -> None:
        """Apply `edit`, or remember why it was rejected."""
        self.recent_transitions = set()
        if edit and rejection:
            self.edits.append(EditEvent(position=self.question_count, edit=edit, rejection=rejection))
        elif edit:
            self.apply_edit(edit)

    def remove_superseded_derivations(self, correction: StoredCorrection) -> None:
        """Remove every derivation that cites the old sentence of `correction`, and each fact without another."""
        for record in list(self.records.values()):
            derivations = list_derivations(record)
            remaining = tuple(sources for sources in derivations if not any(map(correction.supersedes, sources)))
            if derivations and not remaining:
                self._delete_record(record.id)
            elif remaining != derivations:
                self._write_record(record.model_copy(update={"derivations": remaining}))

    def _move_anchors(self, record: Record) -> tuple[Anchor, ...]:
        """Replace a missing edge with its source node. Without that node too, the record becomes global."""
        if not record.anchors:
            return ()
        transitions, actions = self.procedure.transitions, self.procedure.actions
        moved = [a.source if isinstance(a, Transition) and a not in transitions else a for a in record.anchors]
        is_complete = all(anchor in transitions or anchor in actions for anchor in moved)
        return tuple(dict.fromkeys(moved)) if is_complete else ()

    def _write_record(self, record: Record) -> None:
        self._delete_record(record_id := record.id)
        self.records[record_id] = record
        for key in _list_keys(record):
            self._ids_by_key[type(record).__name__, key].add(record_id)

    def _delete_record(self, record_id: str) -> None:
        if record := self.records.pop(record_id, None):
            for key in _list_keys(record):
                self._ids_by_key[type(record).__name__, key].discard(record_id)


def _list_keys(record: Record) -> Iterable[str]:
    match record:
        case HopFact():
            return [record.hop.subject]
        case AnswerFact():
            return get_stems(record.question) if record.is_confirmed else ()
        case Alias():
            return record.wordings
        case _:
            return [""]
