"""Export format version 2: a snapshot, plus everything else that restoring the graph needs."""

from pydantic import Field

from .model import Citation, DerivationKey, IdPair, Source, Statement
from .results import CorrectionResult
from .snapshot import GraphSnapshot, View

ARCHIVE_VERSION = 2


class ClaimState(View):
    """The fields of a `Claim` that its view omits. The run id "" stands for calls without one."""

    runs: list[str]
    citations: list[tuple[Citation, list[str]]]
    assumed: bool
    superseded_by: str | None
    source_superseded_by: str | None


class GraphState(View):
    """The fields of a `Graph` that a snapshot omits. A derivation is identified by its index in the snapshot."""

    claims: dict[str, ClaimState]
    edge_runs: list[list[str]]  # for each asserted edge; the snapshot's remaining edges are detected contradictions
    statements: list[Statement]
    contradictions: list[IdPair]
    possible_contradictions: list[IdPair]
    run_id_map: list[tuple[str, str, str]]
    runs_with_local_ids: list[str]
    derivation_keys: list[tuple[DerivationKey, str, tuple[str, ...], int]]
    missing_premises: list[tuple[DerivationKey, str, int]]
    superseded_sources: list[Source]
    support_before_correction: dict[str, int]
    corrections: list[tuple[IdPair, CorrectionResult]]


class GraphArchive(GraphSnapshot):
    """A restorable copy of a graph. Version 1 has neither `document_texts` nor `state`."""

    document_texts: dict[str, str] = Field(default_factory=dict)  # by document id
    state: GraphState | None = None
