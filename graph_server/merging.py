"""Merges that a caller has confirmed."""

from collections.abc import Sequence

from .analysis import Analysis
from .graph import Graph
from .limits import GraphInputError
from .logic import compute_distances
from .model import IdPair


def merge_pairs(analysis: Analysis, pairs: Sequence[Sequence[str]]) -> list[IdPair]:
    """Merge all `pairs` or none, keeping the earliest claim. Return (kept id, merged id) for each removed claim."""
    graph, kept_ids = analysis.graph, _select_kept_ids(analysis, pairs)
    for a, b in analysis.attacks if kept_ids else ():
        if kept_ids.get(a, a) == kept_ids.get(b, b):
            raise GraphInputError(f"{a!r} attacks {b!r}, so they cannot be merged; nothing was merged")
    for merged_id, kept_id in kept_ids.items():
        graph.claims[kept_id].merge_from(graph.claims.pop(merged_id))
    if kept_ids:
        _replace_ids(graph, kept_ids)
    return [(kept_id, merged_id) for merged_id, kept_id in kept_ids.items()]


def _select_kept_ids(analysis: Analysis, pairs: Sequence[Sequence[str]]) -> dict[str, str]:
    """Return the id of the kept claim for each claim that the merge removes."""
    graph = analysis.graph
    adjacency: dict[str, list[str]] = {}
    for pair in pairs:
        a, b = (graph.get_claim(claim_id) for claim_id in pair)
        if a is not b and (analysis.get_superseding_id(a.id) or analysis.get_superseding_id(b.id)):
            raise GraphInputError(f"one of {a.id!r} and {b.id!r} is superseded; nothing was merged")
        adjacency.setdefault(a.id, []).append(b.id)
        adjacency.setdefault(b.id, []).append(a.id)
    kept_ids: dict[str, str] = {}
    for claim_id in graph.claims:
        if claim_id in adjacency and claim_id not in kept_ids:
            kept_ids |= dict.fromkeys(compute_distances([claim_id], adjacency), claim_id)
    return {merged_id: kept_id for merged_id, kept_id in kept_ids.items() if merged_id != kept_id}


def _replace_ids(graph: Graph, kept_ids: dict[str, str]) -> None:
    def map_id(claim_id: str) -> str:
        return kept_ids.get(claim_id, claim_id)

    def map_pairs(pairs: dict[IdPair, None]) -> dict[IdPair, None]:
        mapped = (sorted(map(map_id, pair)) for pair in pairs)
        return {(a, b): None for a, b in mapped if a != b}

    # Sorting by claim makes the order of `merged_ids` independent of whether the graph was imported.
    entries = sorted(graph.id_map.items(), key=lambda entry: (entry[1] in kept_ids, entry[1]))
    graph.id_map = {claim_id: map_id(stored_id) for claim_id, stored_id in entries}
    graph.contradictions = map_pairs(graph.contradictions)
    graph.possible_contradictions = map_pairs(graph.possible_contradictions)
    graph.support_before_correction = {map_id(c): level for c, level in graph.support_before_correction.items()}
    for claim in graph.claims.values():
        claim.superseded_by = claim.superseded_by and map_id(claim.superseded_by)
        claim.source_superseded_by = claim.source_superseded_by and map_id(claim.source_superseded_by)
    edges, graph.edges = graph.edges, {}
    for (premise, target, relation), edge in edges.items():
        if map_id(premise) != map_id(target):
            graph.add_edge(map_id(premise), map_id(target), relation, edge)
    for derivation in graph.derivations:
        derivation.target = map_id(derivation.target)
        derivation.premises = dict.fromkeys(map(map_id, derivation.premises))
    graph.revision += 1
