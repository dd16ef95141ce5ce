"""Infers the state that an export of format version 1 omits. Grounding and statuses are preserved."""

from .analysis import GROUNDED, UNSUPPORTED, Analysis
from .archive import ClaimState, GraphState
from .contradictions import extract_features
from .documents import DocumentIndex
from .graph import Graph
from .model import NO_RUN, Citation, DerivationKey, Source, Statement
from .snapshot import ClaimView, CorrectionSource, GraphSnapshot


def infer_state(snapshot: GraphSnapshot, document_index: DocumentIndex) -> GraphState:
    """Return the state for `snapshot`. Detected contradictions become asserted attacks, which have the same effect."""
    superseded_sources = _infer_superseded_sources(snapshot, document_index)
    supported_ids = {node.id for node in snapshot.nodes if node.grounded or node.conditional}
    derived_ids = {d.target for d in snapshot.derivations if not d.missing and supported_ids.issuperset(d.premises)}
    derivation_keys, missing_premises = [], []
    for index, view in enumerate(snapshot.derivations):
        key = DerivationKey(view.target, view.run_id or NO_RUN, view.group)
        premise_ids = () if view.run_id else tuple(sorted({*view.premises, *view.missing}))
        derivation_keys.append((key, view.target, premise_ids, index))
        missing_premises += [(key, premise, index) for premise in view.missing]
    run_id_map = [
        (run, claim_id.removeprefix(f"{run}:"), node.id)
        for node in snapshot.nodes
        for claim_id in (node.id, *node.merged_ids)
        for run in node.run_ids
        if claim_id.startswith(f"{run}:") or len(node.run_ids) == 1
    ]
    return GraphState(
        claims={
            node.id: ClaimState(
                runs=_infer_runs(node),
                citations=_infer_citations(node, document_index, superseded_sources),
                assumed=node.type == "assumption" or (node.conditional and node.id not in derived_ids),
                superseded_by=node.superseded_by,  # version 1 does not record which claim a correction targeted
                source_superseded_by=None,
            )
            for node in snapshot.nodes
        },
        edge_runs=[edge.run_ids or [NO_RUN] for edge in snapshot.edges],
        statements=[
            Statement(node.id, text, node.question, node.answer)
            for node in snapshot.nodes
            for text in (node.claim, *node.aliases)
        ],
        contradictions=[],
        possible_contradictions=[],
        corrections=[],
        run_id_map=run_id_map,
        runs_with_local_ids=[run for run, _, stored_id in run_id_map if stored_id.startswith(f"{run}:")],
        derivation_keys=derivation_keys,
        missing_premises=missing_premises,
        superseded_sources=sorted(superseded_sources),
        support_before_correction={n.id: GROUNDED for n in snapshot.nodes if n.status in ("needs_review", "held")},
    )


def complete_migration(graph: Graph, snapshot: GraphSnapshot) -> None:
    """Add the state that can only be inferred from the restored `graph`."""
    analysis = Analysis(graph)
    supporting_runs, support_levels = analysis.supporting_runs, analysis.support_levels
    for node in snapshot.nodes:
        if node.conditional and support_levels[node.id] == UNSUPPORTED:  # an assumption within a cycle
            graph.claims[node.id].assumed = True
        # Version 1 lists only named runs, but `run_support` also counts the calls without a run id.
        if node.run_support > len(supporting_runs[node.id]) and (claim := graph.claims[node.id]).citations:
            claim.runs.add(NO_RUN)
            next(iter(claim.citations.values())).add(NO_RUN)
    overcounted_ids = {node.id for node in snapshot.nodes if node.run_support < len(supporting_runs[node.id])}
    for derivation in graph.derivations:
        if derivation.run == NO_RUN and derivation.target in overcounted_ids:
            for premise in derivation.premises:  # such a call asserted the premise itself, without a valid quote
                graph.claims[premise].runs.add(NO_RUN)
    for statement in graph.statements:
        features = extract_features(statement._replace(question=None))
        for other_id, is_certain in graph.contradiction_index.find_conflicts(statement.claim_id, features):
            if not is_certain and other_id != statement.claim_id:
                first_id, second_id = sorted((other_id, statement.claim_id))
                graph.possible_contradictions[first_id, second_id] = None


def _infer_runs(node: ClaimView) -> list[str]:
    return [*node.run_ids, NO_RUN] if isinstance(node.source, CorrectionSource) or not node.run_ids else node.run_ids


def _infer_citations(
    node: ClaimView, document_index: DocumentIndex, superseded_sources: set[Source]
) -> list[tuple[Citation, list[str]]]:
    citations: dict[Citation, list[str]] = {}
    for source in node.document_sources:
        citations.setdefault(Citation(source.quote, source.document), []).extend(source.run_ids or [NO_RUN])
    was_given = node.unverified or node.quote is not None or (node.type == "given" and node.source is None)
    if citations or not was_given:
        return list(citations.items())
    citation = Citation(node.quote, None)
    match = document_index.locate_citation(citation)
    if match and superseded_sources.isdisjoint(match.sentences):
        citation = Citation(node.quote, "")  # it named a document that lacks the quote; "" matches no document
    # Without documents there are no `sources` to tell which of the runs asserted it as a given.
    return [(citation, _infer_runs(node)[: node.run_support or None])]


def _infer_superseded_sources(snapshot: GraphSnapshot, document_index: DocumentIndex) -> set[Source]:
    """Return the sentences that superseded claims quote, except those that still support another claim."""
    superseded, current = set[Source](), set[Source]()
    for node in snapshot.nodes:
        for source in node.document_sources:
            sentences = document_index.documents[source.document].find_sentences(source.start, source.end)
            (superseded if node.superseded_by else current).update(sentences)
    return superseded - current
