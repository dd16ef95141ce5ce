"""Counts that show, for each question of a stream, whether memory kept its invariants."""

from claimcut.solvers.memory.curator import Curator
from claimcut.solvers.memory.store import Memory
from claimcut.solvers.memory.trajectory import MarkerKind, Trajectory
from claimcut.solvers.stored_record import StoredRecord


class MemoryAudit(StoredRecord):
    key = "claimcut:memory"

    solver_writes: int = 0
    """1 if the store's hash changed during the solver's part."""
    invalid_markers: int = 0
    """Markers on a transition that is no edge of the graph."""
    lost_markers: int = 0
    """Markers that distilling dropped without an equivalent."""
    later_records: int = 0
    """Recalled records that this question or a later one wrote."""
    unreachable_records: int = 0
    markers: int = 0
    recalled_records: int = 0
    stale_records: int = 0
    records: int = 0
    anchored_records: int = 0
    recall_scopes: int = 0
    """How many different sets of records the nodes can recall."""
    curator_failures: int = 0
    maintenance_calls: int = 0
    """The curator's and the refiner's calls."""
    kept_edits: int = 0
    rejected_edits: int = 0

    def count_markers(self, memory: Memory, trajectory: Trajectory, curator: Curator, position: int) -> None:
        """Count before the curator's changes are applied to `memory`."""
        markers, edges = trajectory.markers, memory.procedure.transitions
        distilled = {marker[:3] for marker in curator.markers}
        read_ids = {marker.record_id for marker in markers if marker.kind == MarkerKind.READ and marker.record_id}
        self.markers, self.recalled_records = len(markers), len(read_ids)
        self.invalid_markers = sum(marker.transition not in edges for marker in markers if marker.transition)
        self.lost_markers = sum(marker[:3] not in distilled for marker in markers)
        self.later_records = sum(memory.records[record_id].position >= position for record_id in read_ids)
        self.stale_records = len({marker.record_id for marker in markers if marker.kind == MarkerKind.STALE})

    def count_records(self, memory: Memory) -> None:
        records = memory.records.values()
        scopes = {frozenset(map(id, memory.select_in_scope(records, action))) for action in memory.procedure.actions}
        self.records, self.anchored_records = len(records), sum(bool(record.anchors) for record in records)
        self.unreachable_records = len(records) - len(frozenset().union(*scopes))
        self.recall_scopes = len(scopes)
