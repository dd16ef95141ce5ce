"""Rebuilds a graph from an archive. The archive is input, so its limits and references are checked."""

from collections.abc import Sequence
from copy import deepcopy

from . import limits
from .archive import ARCHIVE_VERSION, ClaimState, GraphArchive, GraphState
from .documents import DocumentIndex
from .graph import Graph
from .ingestion import add_documents
from .inputs import ClaimText, DocumentInput, Fraction, StoredId, parse_item, validate_value
from .limits import GraphInputError
from .migration import complete_migration, infer_state
from .model import NO_RUN, Citation, Claim, Derivation, Edge, Source
from .snapshot import ClaimView, CorrectionSource, GraphSnapshot


def restore_graph(snapshot: GraphSnapshot, documents: Sequence[object]) -> Graph:
    """Return the graph that `snapshot` describes. `documents` supplies the texts that it does not contain."""
    archive = snapshot if isinstance(snapshot, GraphArchive) else GraphArchive(**dict(snapshot))
    _check_header(archive)
    document_index = _restore_documents(archive, documents)
    _check_quotes(archive, document_index)
    state = archive.state or infer_state(archive, document_index)
    _check_references(archive, state)

    graph = Graph(archive.revision, document_index)
    for node in archive.nodes:
        graph.claims[node.id] = _restore_claim(node, state.claims[node.id])
        graph.id_map |= dict.fromkeys([node.id, *node.merged_ids], node.id)
    for edge, runs in zip(archive.edges, state.edge_runs, strict=False):
        confidence = validate_value(Fraction, edge.confidence, "edges.confidence")
        graph.edges[edge.premise, edge.target, edge.relation] = Edge(confidence, set(runs), set(edge.groups))
    graph.derivations = [
        Derivation(view.target, view.run_id or NO_RUN, view.group, dict.fromkeys(view.premises), set(view.missing))
        for view in archive.derivations
    ]
    _apply_state(graph, state)
    graph.check_edge_limit(0)
    if archive.state is None:
        complete_migration(graph, archive)
    return graph


def _apply_state(graph: Graph, state: GraphState) -> None:
    derivations = graph.derivations
    graph.derivations_by_key = {(key, target, ids): derivations[i] for key, target, ids, i in state.derivation_keys}
    graph.derivations_by_missing_premise = {
        (key, premise): derivations[i] for key, premise, i in state.missing_premises
    }
    graph.run_id_map = {(run, input_id): stored_id for run, input_id, stored_id in state.run_id_map}
    graph.runs_with_local_ids = set(state.runs_with_local_ids)
    graph.contradictions = dict.fromkeys(state.contradictions)
    graph.possible_contradictions = dict.fromkeys(state.possible_contradictions)
    graph.support_before_correction = dict(state.support_before_correction)
    graph.corrections = deepcopy(dict(state.corrections))
    for source in state.superseded_sources:
        graph.superseded_sources.update(_resolve_source(graph.document_index, source))
    graph.statements = dict.fromkeys(state.statements)
    for statement in graph.statements:
        validate_value(ClaimText, statement.text, "state.statements")
    graph.rebuild_indexes()


def _resolve_source(document_index: DocumentIndex, source: Source) -> tuple[Source, ...]:
    """Return the current sentences for a stored span, since sentence boundaries may differ between releases."""
    if source.kind == "sentence" and (document := document_index.documents.get(source.name)):
        return document.find_sentences(source.start, source.end)
    return (source,)


def _restore_claim(node: ClaimView, state: ClaimState) -> Claim:
    return Claim(
        id=validate_value(StoredId, node.id, "nodes.id"),
        text=validate_value(ClaimText, node.claim, "nodes.claim"),
        type=node.type,
        confidence=validate_value(Fraction, node.confidence, "nodes.confidence"),
        runs=set(state.runs),
        question=node.question,
        answer=node.answer,
        citations={citation: set(runs) for citation, runs in state.citations},
        assumed=state.assumed,
        aliases=set(node.aliases),
        refutation=node.refutation,
        superseded_by=state.superseded_by,
        source_superseded_by=state.source_superseded_by,
        author=node.source.author if isinstance(node.source, CorrectionSource) else None,
    )


def _restore_documents(archive: GraphArchive, documents: Sequence[object]) -> DocumentIndex:
    supplied = Graph()  # assigns the same default ids as the original add_documents calls
    if rejected := add_documents(supplied, documents).rejected:
        raise GraphInputError(f"`documents` has an invalid item: {rejected[0].reason}")
    texts = {document.id: document.text.raw for document in supplied.document_index.documents.values()}
    texts |= archive.document_texts
    document_index = DocumentIndex()
    for view in archive.documents:
        if view.id not in texts:
            raise GraphInputError(
                f"the export has no text for document {view.id!r}; pass it in `documents`, with that id"
            )
        document = parse_item(DocumentInput, DocumentInput(texts[view.id], view.id, view.title))
        document_index.add_document(document.text, view.title, view.id)
    return document_index


def _check_header(archive: GraphArchive) -> None:
    if archive.version not in (1, ARCHIVE_VERSION):
        raise GraphInputError(f"`version`={archive.version} is not supported; expected 1 or {ARCHIVE_VERSION}")
    if archive.version == ARCHIVE_VERSION and archive.state is None:
        raise GraphInputError("`state` is missing; pass the whole result of export_graph")
    if not 0 <= archive.revision < limits.MAX_REVISION:
        raise GraphInputError("`revision` is out of range")
    if len(archive.nodes) > limits.MAX_CLAIMS_PER_GRAPH:
        raise GraphInputError(f"`nodes` exceeds the limit of {limits.MAX_CLAIMS_PER_GRAPH:,} claims")


def _check_quotes(archive: GraphArchive, document_index: DocumentIndex) -> None:
    """Raise if a document differs from the exported one where a claim quotes it."""
    for node in archive.nodes:
        for source in node.document_sources:
            match = document_index.locate_citation(Citation(source.quote, source.document))
            if match is None or (match.start, match.end) != (source.start, source.end):
                raise GraphInputError(
                    f"document {source.document!r} does not have the quote of claim {node.id!r} at offset "
                    f"{source.start}; pass the text that the graph was exported with"
                )


def _check_references(archive: GraphArchive, state: GraphState) -> None:
    claim_ids = {node.id for node in archive.nodes}
    all_ids = [claim_id for node in archive.nodes for claim_id in (node.id, *node.merged_ids)]
    if len(all_ids) != len(set(all_ids)) or claim_ids != state.claims.keys():
        raise GraphInputError("`nodes` has a duplicate id, or does not match `state.claims`")
    pairs = [(edge.premise, edge.target) for edge in archive.edges]
    pairs += state.contradictions + state.possible_contradictions
    referenced = {claim_id for pair in pairs for claim_id in pair}
    referenced.update(claim_id for view in archive.derivations for claim_id in (view.target, *view.premises))
    referenced.update(filter(None, (c.superseded_by or c.source_superseded_by for c in state.claims.values())))
    resolvable = {statement.claim_id for statement in state.statements} | {entry[2] for entry in state.run_id_map}
    if unknown := (referenced - claim_ids) | resolvable.difference(all_ids):
        raise GraphInputError(f"the export refers to claim {min(unknown)!r}, which is not in `nodes`")
    if any(a == b for a, b in pairs) or not all(view.premises or view.missing for view in archive.derivations):
        raise GraphInputError("the export has an edge from a claim to itself, or a derivation without premises")
    indexes, valid_indexes = {key[3] for key in state.derivation_keys}, set(range(len(archive.derivations)))
    if indexes != valid_indexes or not valid_indexes.issuperset(entry[2] for entry in state.missing_premises):
        raise GraphInputError("`derivations` does not match `state.derivation_keys`")
    if not len(state.edge_runs) <= len(archive.edges) <= len(state.edge_runs) + 2 * len(state.contradictions):
        raise GraphInputError("`edges` does not match `state.edge_runs`")
