"""Removal of a claim that was asserted by mistake."""

from .analysis import Analysis
from .graph import Graph
from .limits import GraphInputError
from .model import Claim


def retract_claim(analysis: Analysis, claim: Claim) -> None:
    """Remove `claim` with its edges and ids, and disable the derivations that use it as a premise."""
    graph = analysis.graph
    if claim.author:
        raise GraphInputError(f"{claim.id!r} is a correction and cannot be retracted; use apply_correction on it")
    if not analysis.is_active(claim.id):
        raise GraphInputError(f"{claim.id!r} is refuted or superseded, and stays stored so that it cannot be revived")
    ids = {claim.id, *graph.group_merged_ids().get(claim.id, ())}
    _remove_from_derivations(graph, claim.id, ids)
    del graph.claims[claim.id]
    graph.id_map = {key: value for key, value in graph.id_map.items() if key not in ids}
    graph.run_id_map = {key: value for key, value in graph.run_id_map.items() if value not in ids}
    graph.edges = {key: edge for key, edge in graph.edges.items() if claim.id not in key[:2]}
    graph.contradictions = {pair: None for pair in graph.contradictions if claim.id not in pair}
    graph.possible_contradictions = {pair: None for pair in graph.possible_contradictions if claim.id not in pair}
    graph.support_before_correction.pop(claim.id, None)
    graph.statements = {statement: None for statement in graph.statements if statement.claim_id not in ids}
    graph.rebuild_indexes()
    graph.revision += 1


def _remove_from_derivations(graph: Graph, claim_id: str, ids: set[str]) -> None:
    """Delete the derivations of the claim. In the others, list it as missing under the id that their run used."""
    input_ids = {run: input_id for (run, input_id), stored_id in graph.run_id_map.items() if stored_id in ids}
    for (key, _, premise_ids), derivation in graph.derivations_by_key.items():
        if claim_id in derivation.premises:
            input_id = input_ids.get(key.run, claim_id)
            input_id = min(ids.intersection(premise_ids), default=input_id)
            del derivation.premises[claim_id]
            derivation.missing.add(input_id)
            graph.derivations_by_missing_premise[key, input_id] = derivation
    graph.derivations = [derivation for derivation in graph.derivations if derivation.target != claim_id]
    graph.derivations_by_key = {key: d for key, d in graph.derivations_by_key.items() if d.target != claim_id}
    incomplete = graph.derivations_by_missing_premise
    graph.derivations_by_missing_premise = {key: d for key, d in incomplete.items() if d.target != claim_id}
