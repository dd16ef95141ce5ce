"""Builds the typed views and the archive of a graph."""

from copy import deepcopy

from .analysis import CONDITIONAL, GROUNDED, Analysis
from .archive import ARCHIVE_VERSION, ClaimState, GraphArchive, GraphState
from .corrections import get_claim_status
from .graph import Graph
from .grounding import get_citation_error
from .model import Claim, Edge, Json, sort_run_ids
from .snapshot import (
    ClaimView,
    CorrectionSource,
    DerivationView,
    DocumentSource,
    DocumentView,
    EdgeView,
    GraphSnapshot,
)


def create_snapshot(analysis: Analysis, graph_id: str) -> GraphSnapshot:
    graph, documents = analysis.graph, analysis.graph.document_index.documents.values()
    merged_ids = graph.group_merged_ids()
    return GraphSnapshot(
        graph_id=graph_id,
        revision=graph.revision,
        documents=[DocumentView(id=document.id, title=document.title) for document in documents],
        nodes=[create_claim_view(analysis, claim, merged_ids) for claim in graph.claims.values()],
        edges=_create_edge_views(analysis),
        derivations=[
            DerivationView(
                target=derivation.target,
                premises=list(derivation.premises),
                run_id=derivation.run or None,
                group=derivation.group,
                missing=sorted(derivation.missing),
            )
            for derivation in graph.derivations
        ],
    )


def create_archive(analysis: Analysis, graph_id: str, include_texts: bool) -> GraphArchive:
    documents = analysis.graph.document_index.documents.values() if include_texts else []
    fields: Json = dict(create_snapshot(analysis, graph_id), version=ARCHIVE_VERSION)
    return GraphArchive(
        **fields,
        document_texts={document.id: document.text.raw for document in documents},
        state=_create_state(analysis.graph),
    )


def create_claim_view(analysis: Analysis, claim: Claim, merged_ids: dict[str, list[str]]) -> ClaimView:
    sources = _create_source_views(analysis, claim)
    source = sources[0] if sources else None
    return ClaimView(
        id=claim.id,
        claim=claim.text,
        type=claim.type,
        question=claim.question,
        answer=claim.answer,
        confidence=claim.confidence,
        confidence_kind="human_correction" if claim.author else "asserted",
        run_ids=sort_run_ids(claim.runs),
        run_support=len(analysis.supporting_runs[claim.id]),
        label=analysis.labels[claim.id],
        grounded=analysis.support_levels[claim.id] == GROUNDED,
        conditional=analysis.support_levels[claim.id] == CONDITIONAL,
        unverified=bool(claim.citations) and not analysis.graph.document_index.documents,
        status=get_claim_status(analysis, claim),
        quote=source.quote if source else next((citation.quote for citation in claim.citations), None),
        source=source,
        sources=sources,
        aliases=sorted(claim.aliases),
        refutation=claim.refutation,
        superseded_by=analysis.get_superseding_id(claim.id),
        merged_ids=merged_ids.get(claim.id, []),
    )


def _create_state(graph: Graph) -> GraphState:
    indexes = {id(derivation): index for index, derivation in enumerate(graph.derivations)}
    return GraphState(
        claims={claim.id: _create_claim_state(claim) for claim in graph.claims.values()},
        edge_runs=[sorted(edge.runs) for edge in graph.edges.values()],
        statements=list(graph.statements),
        contradictions=list(graph.contradictions),
        possible_contradictions=list(graph.possible_contradictions),
        run_id_map=[(*key, stored_id) for key, stored_id in graph.run_id_map.items()],
        runs_with_local_ids=sorted(graph.runs_with_local_ids),
        derivation_keys=[(*key, indexes[id(derivation)]) for key, derivation in graph.derivations_by_key.items()],
        missing_premises=sorted(
            ((*key, indexes[id(derivation)]) for key, derivation in graph.derivations_by_missing_premise.items()),
            key=repr,
        ),
        superseded_sources=sorted(graph.superseded_sources),
        support_before_correction=graph.support_before_correction,
        corrections=deepcopy(list(graph.corrections.items())),
    )


def _create_claim_state(claim: Claim) -> ClaimState:
    return ClaimState(
        runs=sorted(claim.runs),
        citations=[(citation, sorted(runs)) for citation, runs in claim.citations.items()],
        assumed=claim.assumed,
        superseded_by=claim.superseded_by,
        source_superseded_by=claim.source_superseded_by,
    )


def _create_source_views(analysis: Analysis, claim: Claim) -> list[DocumentSource | CorrectionSource]:
    """Return the claim's sources. A superseded sentence is listed only for a superseded claim."""
    graph, is_superseded = analysis.graph, analysis.get_superseding_id(claim.id) is not None
    sources: list[DocumentSource | CorrectionSource] = []
    if claim.author:
        sources.append(CorrectionSource(author=claim.author))
    for citation, runs in claim.citations.items():
        match = graph.document_index.locate_citation(citation)
        if match and (is_superseded or not get_citation_error(graph, citation)):
            source = DocumentSource(
                document=match.document,
                start=match.start,
                end=match.end,
                quote=citation.quote or "",
                sentences=[(sentence.start, sentence.end) for sentence in match.sentences],
                run_ids=sort_run_ids(runs),
            )
            sources.append(source)
    return sources


def _create_edge_views(analysis: Analysis) -> list[EdgeView]:
    """Return the asserted edges, then an `attacks` edge for each direction of each detected contradiction."""
    edges = dict(analysis.graph.edges)
    for attacker, target in analysis.attacks:
        edges.setdefault((attacker, target, "attacks"), Edge(1.0, set(), set()))
    return [
        EdgeView(
            premise=premise,
            target=target,
            relation=relation,
            confidence=edge.confidence,
            run_ids=sort_run_ids(edge.runs),
            groups=sorted(edge.groups),
        )
        for (premise, target, relation), edge in edges.items()
    ]
