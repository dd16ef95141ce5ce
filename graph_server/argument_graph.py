"""The typed API of one argument graph."""

from collections.abc import Iterable, Sequence
from typing import Self

from . import corrections, export, ingestion, merging, paths, queries, restoration, retraction, similarity
from .analysis import Analysis
from .archive import GraphArchive
from .graph import Graph
from .inputs import ClaimText, DocumentInput, EdgeInput, Id, NodeInput, validate_value
from .model import IdPair
from .results import (
    AssertionResult,
    ClaimNeighbors,
    ClaimSupport,
    CorrectionImpact,
    CorrectionResult,
    CriticalClaims,
    DisputedClaims,
    DocumentsResult,
    LabelChanges,
    StructureReport,
    SurvivingClaims,
)
from .snapshot import ClaimView, DocumentSource, GraphSnapshot


class ArgumentGraph:
    """Claims, the documents that they quote, and the edges between them. Not thread-safe.

    A method raises `GraphInputError`, and changes nothing, if a claim id is unknown or the request is invalid.
    An invalid item of a batch raises nothing: it is listed in the result's `rejected`.
    """

    def __init__(self) -> None:
        self._graph = Graph()
        self._cached_analysis = Analysis(self._graph)

    @classmethod
    def from_snapshot(cls, snapshot: GraphSnapshot, documents: Sequence[DocumentInput | str] = ()) -> Self:
        """Restore a graph: exactly from a `GraphArchive`, and with inferred run-local ids from a plain snapshot.

        `documents` supplies, by id, the texts that `snapshot` does not contain. Other documents in it are ignored.
        """
        instance = cls()
        instance._graph = restoration.restore_graph(snapshot, documents)
        instance._cached_analysis = Analysis(instance._graph)
        return instance

    @property
    def claim_count(self) -> int:
        return len(self._graph.claims)

    @property
    def document_count(self) -> int:
        return len(self._graph.document_index.documents)

    @property
    def revision(self) -> int:
        """A counter that increases with every change."""
        return self._graph.revision

    def add_documents(self, documents: Sequence[DocumentInput | str]) -> DocumentsResult:
        """Store the texts that quotes are checked against. Adding a stored document again changes nothing."""
        return ingestion.add_documents(self._graph, documents)

    def assert_claims(
        self, nodes: Sequence[NodeInput], edges: Sequence[EdgeInput] = (), run_id: str | None = None
    ) -> AssertionResult:
        """Store `nodes` and `edges` for the run `run_id`. The run's edges into one claim are joint premises."""
        return ingestion.assert_batch(self._graph, nodes, edges, run_id)

    def mark_refuted(self, claim_id: str, reason: str = "") -> LabelChanges:
        """Record permanently that the claim is false, and return the effect on other claims."""
        claim, before = self._graph.get_claim(claim_id), self._analysis
        labels, support_levels = before.labels, before.support_levels
        if claim.refutation is None:
            claim.refutation = reason
            self._graph.revision += 1
        return queries.compare_labels(labels, support_levels, self._analysis, claim.id)

    def retract_claim(self, claim_id: str) -> LabelChanges:
        """Remove an active claim without recording it as false, and return the effect on other claims."""
        claim, before = self._graph.get_claim(claim_id), self._analysis
        labels, support_levels = before.labels, before.support_levels
        retraction.retract_claim(before, claim)
        return queries.compare_labels(labels, support_levels, self._analysis, claim.id)

    def preview_correction(self, claim_id: str) -> CorrectionImpact:
        """Return what `apply_correction` would change, without changing it."""
        return corrections.preview_correction(self._analysis, claim_id)

    def apply_correction(self, claim_id: str, text: str, author: str, revision: int | None = None) -> CorrectionResult:
        """Supersede the claim and its source sentences with `text`. `revision`, if passed, must be the current one."""
        text, author = validate_value(ClaimText, text, "text"), validate_value(Id, author, "author")
        revision = self.revision if revision is None else revision
        return corrections.apply_correction(self._analysis, claim_id, text, revision, author)

    def merge_claims(self, pairs: Sequence[Sequence[str]]) -> list[IdPair]:
        """Merge each pair of claim ids, and return (kept id, merged id) for each claim that was removed."""
        return merging.merge_pairs(self._analysis, pairs)

    def suggest_duplicates(self, min_jaccard: float, min_ratio: float) -> list[IdPair]:
        """Return the pairs that reach either similarity threshold and do not attack each other, most similar first."""
        analysis, attacks = self._analysis, self._analysis.attacks
        claims = (claim for claim in self._graph.claims.values() if not analysis.get_superseding_id(claim.id))
        pairs = similarity.find_similar_pairs(claims, min_jaccard, min_ratio)
        return [(a, b) for a, b in pairs if (a, b) not in attacks and (b, a) not in attacks]

    def get_support(self, claim_id: str) -> ClaimSupport:
        """Return the claim's label, run support and width. Computes no path or flow measure."""
        return queries.get_support(self._analysis.get_conclusion(claim_id))

    def find_disjoint_paths(self, claim_id: str) -> list[list[str]]:
        """Return a maximum set of paths from givens to the claim that share no other claim."""
        return sorted(paths.find_disjoint_paths(self._analysis.get_conclusion(claim_id).network))

    def compute_max_flow(self, claim_id: str) -> float:
        """Return the maximum flow from givens to the claim, with confidences as capacities."""
        return paths.compute_max_flow(self._analysis.get_conclusion(claim_id).network)

    def compute_betweenness(self, claim_id: str) -> dict[str, float]:
        """Return each claim's betweenness on the shortest paths from givens to `claim_id`."""
        return paths.compute_betweenness(self._analysis.get_conclusion(claim_id).network)

    def find_critical_claims(self, claim_id: str) -> CriticalClaims:
        """Return the claims, sources and edges that the claim's grounding depends on."""
        return queries.find_critical_claims(self._analysis.get_conclusion(claim_id))

    def find_disputed_claims(self, claim_id: str) -> DisputedClaims:
        """Return unresolved conflicts and single-run claims, those in the argument for `claim_id` first."""
        return queries.find_disputed_claims(self._analysis.get_conclusion(claim_id))

    def find_surviving_claims(self) -> SurvivingClaims:
        """Return every claim's label."""
        return queries.find_surviving_claims(self._analysis)

    def check_structure(self, claim_id: str) -> StructureReport:
        """Return the structural defects of the graph, and whether `claim_id` is grounded."""
        return queries.check_structure(self._analysis.get_conclusion(claim_id))

    def get_claim(self, claim_id: str) -> ClaimView:
        """Return the claim with its label, status and source spans. `claim_id` may be a merged id."""
        return export.create_claim_view(self._analysis, self._graph.get_claim(claim_id), self._graph.group_merged_ids())

    def find_neighbors(self, claim_id: str) -> ClaimNeighbors:
        """Return the ids of the claims that share an edge with the claim."""
        return queries.find_neighbors(self._analysis, self.resolve_id(claim_id))

    def resolve_id(self, claim_id: str) -> str:
        """Return the id under which the claim is stored, which differs from `claim_id` after a merge."""
        return self._graph.get_claim(claim_id).id

    def get_claim_texts(self, ids: Iterable[str]) -> dict[str, str]:
        """Return the text for each of `ids` that is a claim id. Source ids and unknown ids are skipped."""
        return {claim_id: self._graph.get_claim(claim_id).text for claim_id in ids if claim_id in self._graph.id_map}

    def get_source_text(self, source: DocumentSource) -> str:
        """Return the whole sentences that contain the quote of `source`."""
        document = self._graph.document_index.documents[source.document]
        return document.text.raw[source.sentences[0][0] : source.sentences[-1][1]]

    def create_archive(self, graph_id: str = "graph", include_texts: bool = True) -> GraphArchive:
        """Return a snapshot with all the state that `from_snapshot` needs, and optionally the documents' texts."""
        return export.create_archive(self._analysis, graph_id, include_texts)

    def create_snapshot(self, graph_id: str = "graph") -> GraphSnapshot:
        """Return all claims, edges and derivations. `graph_id` is only copied into the result."""
        return export.create_snapshot(self._analysis, graph_id)

    @property
    def _analysis(self) -> Analysis:
        if self._cached_analysis.revision != self._graph.revision:
            self._cached_analysis = Analysis(self._graph)
        return self._cached_analysis
