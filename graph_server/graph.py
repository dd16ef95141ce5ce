"""The stored state of one graph. `analysis` computes everything that is derived from it."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from . import limits
from .answers import answer_key, normalize_question
from .contradictions import ContradictionIndex, extract_features
from .documents import DocumentIndex
from .limits import GraphInputError
from .model import Claim, Derivation, DerivationKey, Edge, IdPair, Relation, Source, Statement
from .normalization import normalize_claim
from .results import CorrectionResult


@dataclass
class Graph:
    revision: int = 0
    document_index: DocumentIndex = field(default_factory=DocumentIndex)
    claims: dict[str, Claim] = field(default_factory=dict)
    edges: dict[tuple[str, str, Relation], Edge] = field(default_factory=dict)
    derivations: list[Derivation] = field(default_factory=list)

    id_map: dict[str, str] = field(default_factory=dict)  # any id, including merged ones -> stored id
    run_id_map: dict[IdPair, str] = field(default_factory=dict)  # (run id, the run's id for a claim) -> stored id
    runs_with_local_ids: set[str] = field(default_factory=set)  # runs that reused another run's claim id
    # (key, stored target id, sorted premise ids if there is no run id) -> derivation
    derivations_by_key: dict[tuple[DerivationKey, str, tuple[str, ...]], Derivation] = field(default_factory=dict)
    derivations_by_missing_premise: dict[tuple[DerivationKey, str], Derivation] = field(default_factory=dict)

    statements: dict[Statement, None] = field(default_factory=dict)  # the two indexes below are built from these
    ids_by_identity: dict[Hashable, str] = field(default_factory=dict)
    contradiction_index: ContradictionIndex = field(default_factory=ContradictionIndex)
    contradictions: dict[IdPair, None] = field(default_factory=dict)
    possible_contradictions: dict[IdPair, None] = field(default_factory=dict)

    superseded_sources: set[Source] = field(default_factory=set)
    support_before_correction: dict[str, int] = field(default_factory=dict)  # claim id -> support level
    corrections: dict[IdPair, CorrectionResult] = field(default_factory=dict)  # by (claim id, text), for retries

    def get_claim(self, claim_id: str) -> Claim:
        if claim_id not in self.id_map:
            raise GraphInputError(f"unknown claim id {claim_id!r}; use the ids that assert_graph returned")
        return self.claims[self.id_map[claim_id]]

    def group_merged_ids(self) -> dict[str, list[str]]:
        """Return, for each claim that has any, the other ids that resolve to it. They can change within a revision."""
        merged_ids: dict[str, list[str]] = {}
        for claim_id, stored_id in self.id_map.items():
            if claim_id != stored_id:
                merged_ids.setdefault(stored_id, []).append(claim_id)
        return merged_ids

    def allocate_id(self, preferred_id: str) -> str:
        claim_id, suffix = preferred_id, 1
        while claim_id in self.id_map:
            suffix += 1
            claim_id = f"{preferred_id}#{suffix}"
        return claim_id

    def add_claim(self, claim: Claim, duplicate: Claim | None) -> tuple[list[IdPair], list[IdPair]]:
        """Store `claim`, merged into `duplicate` if set. Return the new certain and possible contradictions."""
        if duplicate is None and len(self.claims) >= limits.MAX_CLAIMS_PER_GRAPH:
            raise GraphInputError(f"claim limit of {limits.MAX_CLAIMS_PER_GRAPH:,} reached; use another graph_id")
        kept = duplicate or claim
        statement = Statement(kept.id, claim.text, claim.question, claim.answer)
        features = extract_features(statement)
        conflicts = self.contradiction_index.find_conflicts(kept.id, features)
        certain = self._select_new_pairs(kept.id, [c for c, is_certain in conflicts if is_certain], self.contradictions)
        uncertain_ids = [claim_id for claim_id, is_certain in conflicts if not is_certain]
        uncertain = self._select_new_pairs(kept.id, uncertain_ids, self.possible_contradictions)
        self.check_edge_limit(2 * len(certain))

        self.statements[statement] = None
        self.contradiction_index.add(kept.id, features)
        self.contradictions |= certain
        self.possible_contradictions |= uncertain
        if duplicate is None:
            self.claims[claim.id] = claim
            self.ids_by_identity[get_identity_key(claim)] = claim.id
        self.id_map.setdefault(claim.id, kept.id)
        self.revision += duplicate is None or duplicate.merge_from(claim)
        return list(certain), list(uncertain)

    def rebuild_indexes(self) -> None:
        """Recompute `ids_by_identity` and `contradiction_index` from `statements`."""
        self.ids_by_identity = {get_identity_key(statement): statement.claim_id for statement in self.statements}
        self.contradiction_index = ContradictionIndex()
        for statement in self.statements:
            self.contradiction_index.add(statement.claim_id, extract_features(statement))

    def check_edge_limit(self, added_count: int) -> None:
        """Raise if `added_count` more edges would exceed the limit. A contradiction counts as two edges."""
        if len(self.edges) + 2 * len(self.contradictions) + added_count > limits.MAX_EDGES_PER_GRAPH:
            raise GraphInputError(f"edge limit of {limits.MAX_EDGES_PER_GRAPH:,} reached; use another graph_id")

    def find_duplicate_claim(self, claim: Claim) -> Claim | None:
        """Return the stored claim with the same identity key, if any."""
        claim_id = self.ids_by_identity.get(get_identity_key(claim))
        return None if claim_id is None else self.get_claim(claim_id)

    def add_edge(self, premise: str, target: str, relation: Relation, edge: Edge) -> None:
        stored = self.edges.setdefault((premise, target, relation), edge)
        self.revision += stored is edge or stored.merge_from(edge)

    def _select_new_pairs(self, claim_id: str, other_ids: list[str], known: dict[IdPair, None]) -> dict[IdPair, None]:
        pairs = ((self.id_map[other], claim_id) for other in other_ids)
        return {(a, b): None for a, b in pairs if a != b and (a, b) not in known and (b, a) not in known}


def get_identity_key(claim: Claim | Statement) -> Hashable:
    """Return the key on which claims merge. One key per claim makes merging independent of insertion order."""
    if claim.question and claim.answer:
        return normalize_question(claim.question), answer_key(claim.answer)
    return normalize_claim(claim.text)
