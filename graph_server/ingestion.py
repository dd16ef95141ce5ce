"""Stores batches of documents, nodes and edges. Each item is fully validated before it changes the graph."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from .graph import Graph
from .grounding import get_citation_error, select_citation
from .inputs import DocumentInput, EdgeAddress, EdgeInput, NodeInput, get_valid_id, parse_item
from .limits import GraphInputError
from .model import NO_RUN, Citation, Claim, Derivation, DerivationKey, Edge, IdPair
from .results import AssertionResult, DocumentsResult, Rejection, UngroundedGiven


def add_documents(graph: Graph, documents: Sequence[object]) -> DocumentsResult:
    ids: list[str | None] = []
    rejected, previous_count = [], len(graph.document_index.documents)
    for item in documents:
        try:
            document = parse_item(DocumentInput, {"text": item} if isinstance(item, str) else item)
            ids.append(graph.document_index.add_document(document.text, document.title or "", document.id))
        except GraphInputError as reason:
            ids.append(None)
            rejected.append(Rejection(item, str(reason)))
    graph.revision += len(graph.document_index.documents) > previous_count
    return DocumentsResult(ids, rejected)


def assert_batch(graph: Graph, nodes: Sequence[object], edges: Sequence[object], run_id: str | None) -> AssertionResult:
    batch = _Batch(graph, run_id)
    for item in nodes:
        try:
            batch.add_node(parse_item(NodeInput, item))
        except GraphInputError as reason:
            batch.reject_node(item, reason)
    for item in edges:
        try:
            batch.add_edge(parse_item(EdgeInput, item))
        except GraphInputError as reason:
            batch.reject_edge(item, reason)
    batch.store_derivations()
    return AssertionResult(
        batch.node_count,
        batch.edge_count,
        batch.rejected,
        batch.merged,
        batch.contradictions,
        batch.possible_contradictions,
        batch.ungrounded,
        batch.ids,
        graph.revision,
    )


class _Batch:
    def __init__(self, graph: Graph, run_id: str | None) -> None:
        self.graph = graph
        self.run_id = run_id
        self.ids: dict[str, str] = {}
        self.rejected_ids: set[str] = set()
        self.premises: dict[DerivationKey, dict[str, str]] = defaultdict(dict)  # input id -> stored id
        self.missing: dict[DerivationKey, set[str]] = defaultdict(set)
        self.missing_in_all_groups: dict[str, set[str]] = defaultdict(set)  # target id -> rejected premises
        self.node_count = self.edge_count = 0
        self.rejected: list[Rejection] = []
        self.merged: list[IdPair] = []
        self.contradictions: list[IdPair] = []
        self.possible_contradictions: list[IdPair] = []
        self.ungrounded: list[UngroundedGiven] = []

    def add_node(self, node: NodeInput) -> None:
        graph, runs = self.graph, self._get_run_ids(node.run_ids)
        citation = select_citation(graph, Citation(node.quote, node.document)) if node.type == "given" else None
        claim = _create_claim(node, runs, citation)
        duplicate = graph.find_duplicate_claim(claim)
        run_claims = [self._get_run_claim(node.id, run) for run in runs]
        if any(run_claim and run_claim is not duplicate for run_claim in run_claims):
            raise GraphInputError(f"id {node.id!r} already names another claim in this run; use a new id")
        id_in_use = node.id in graph.id_map and graph.get_claim(node.id) is not duplicate
        is_repeat = any(run_claims)
        if id_in_use:
            claim.id = duplicate.id if duplicate and is_repeat else graph.allocate_id(f"{runs[0]}:{node.id}")
        merged = duplicate is not None and claim.id not in graph.id_map

        contradictions, possible_contradictions = graph.add_claim(claim, duplicate)
        self.contradictions += contradictions
        self.possible_contradictions += possible_contradictions
        stored_id = self.ids[node.id] = (duplicate or claim).id
        graph.run_id_map.update({(run, node.id): stored_id for run in runs})
        if id_in_use:
            graph.runs_with_local_ids.update(runs)
        if merged:
            self.merged.append((stored_id, claim.id))
        if citation and (error := get_citation_error(graph, citation)):
            self.ungrounded.append(UngroundedGiven(stored_id, error))
        self.node_count += 1

    def reject_node(self, item: object, reason: GraphInputError) -> None:
        self.rejected.append(Rejection(item, str(reason)))
        self.rejected_ids.add(input_id := get_valid_id(item, "id"))
        if self.run_id and input_id in self.graph.id_map and not self._get_run_claim(input_id, self.run_id):
            self.graph.runs_with_local_ids.add(self.run_id)

    def add_edge(self, edge: EdgeInput) -> None:
        runs = self._get_run_ids(edge.run_ids)
        endpoints = {run: (self._resolve_id(edge.premise, run), self._resolve_id(edge.target, run)) for run in runs}
        if any(a == b for a, b in endpoints.values()) and (edge.relation == "attacks" or edge.premise == edge.target):
            raise GraphInputError(f"`from`={edge.premise!r} and `to`={edge.target!r} are the same claim")
        self.graph.check_edge_limit(
            sum((*pair, edge.relation) not in self.graph.edges for pair in {*endpoints.values()})
        )
        for run, (premise, target) in endpoints.items():
            if premise != target:
                groups = {edge.group} if edge.group else set()
                self.graph.add_edge(premise, target, edge.relation, Edge(edge.confidence, {run}, groups))
            if edge.relation != "attacks":
                self.premises[DerivationKey(edge.target, run, edge.group)][edge.premise] = premise
        self.edge_count += 1

    def reject_edge(self, item: object, reason: GraphInputError) -> None:
        """Record the rejection and disable the edge's derivation, which would otherwise need one premise fewer."""
        self.rejected.append(Rejection(item, str(reason)))
        if get_valid_id(item, "relation") == "attacks":
            return
        try:
            address = parse_item(EdgeAddress, item)
        except GraphInputError:
            self.missing_in_all_groups[get_valid_id(item, "to")].add(get_valid_id(item, "from"))
        else:
            for run in self._get_run_ids(address.run_ids):
                self.missing[DerivationKey(address.target, run, address.group)].add(get_valid_id(item, "from"))

    def store_derivations(self) -> None:
        for key in {**self.premises, **self.missing}:
            premises, missing = self.premises[key], self.missing[key] | self.missing_in_all_groups[key.target]
            with suppress(GraphInputError):  # the target is unknown, so there is no derivation to disable
                stored = self._get_or_create_derivation(key, {*premises, *missing})
                before = len(stored.premises), stored.missing
                stored.premises.update(dict.fromkeys(premises.values()))
                stored.missing = (stored.missing | missing).difference(premises)
                self.graph.revision += before != (len(stored.premises), stored.missing)
                self.graph.derivations_by_missing_premise.update({(key, input_id): stored for input_id in missing})

    def _get_or_create_derivation(self, key: DerivationKey, premise_ids: set[str]) -> Derivation:
        """A run has one per key. A call without a run id gets its own, unless it repeats or completes one."""
        graph, target = self.graph, self._resolve_id(key.target, key.run)
        lookup_key = key, target, tuple(sorted(premise_ids)) if key.run == NO_RUN else ()
        if lookup_key not in graph.derivations_by_key:
            incomplete = (graph.derivations_by_missing_premise.get((key, input_id)) for input_id in sorted(premise_ids))
            existing = next((d for d in incomplete if d and d.missing & premise_ids and d.target == target), None)
            graph.derivations_by_key[lookup_key] = existing or Derivation(target, key.run, key.group)
            if existing is None:
                graph.derivations.append(graph.derivations_by_key[lookup_key])
        return graph.derivations_by_key[lookup_key]

    def _get_run_ids(self, run_ids: list[str] | None) -> list[str]:
        runs = [self.run_id] if self.run_id else []
        return list(dict.fromkeys(runs + (run_ids or []))) or [NO_RUN]

    def _get_run_claim(self, input_id: str, run: str) -> Claim | None:
        """Return the claim that `run` calls `input_id`. Calls without a run id use stored ids."""
        stored_id = self.graph.id_map.get(input_id) if run == NO_RUN else self.graph.run_id_map.get((run, input_id))
        return None if stored_id is None else self.graph.get_claim(stored_id)

    def _resolve_id(self, input_id: str, run: str) -> str:
        if input_id in self.rejected_ids and input_id not in self.ids:
            raise GraphInputError(f"node {input_id!r} was rejected; send it again with this edge")
        if input_id in self.ids and (run, input_id) not in self.graph.run_id_map:
            return self.ids[input_id]
        if run_claim := self._get_run_claim(input_id, run):
            return run_claim.id
        if input_id not in self.graph.id_map:
            raise GraphInputError(f"unknown claim id {input_id!r}; send the node with this edge")
        if run in self.graph.runs_with_local_ids and not input_id.startswith(f"{run}:"):
            raise GraphInputError(f"run {run!r} uses local ids and has no {input_id!r}; send that node too")
        return self.graph.id_map[input_id]


def _create_claim(node: NodeInput, runs: list[str], citation: Citation | None) -> Claim:
    claim = Claim(node.id, node.claim, node.type, node.confidence, set(runs), assumed=node.type == "assumption")
    if citation:
        claim.citations[citation] = set(runs)
    elif node.type == "conclusion":
        claim.question, claim.answer = node.question, node.answer
    return claim
