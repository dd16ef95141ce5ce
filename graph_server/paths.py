"""Path and flow measures. They treat each edge as sufficient, ignoring joint premises."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from math import inf, isfinite
from typing import NamedTuple

from .flow import NodeFlow
from .model import IdPair


class FlowNetwork(NamedTuple):
    """The active claims that lead to `goal` and the edges between them, with their confidences."""

    goal: str
    nodes: dict[str, float]
    edges: dict[IdPair, float]
    givens: list[str]


def find_disjoint_paths(network: FlowNetwork) -> list[list[str]]:
    """Return a maximum set of paths from givens to the goal that share no other claim."""
    goal, nodes, edges, givens = network
    return NodeFlow(
        dict.fromkeys(nodes, 1.0), dict.fromkeys(edges, 1.0), dict.fromkeys(givens, 1.0), goal
    ).decompose_paths()


def compute_max_flow(network: FlowNetwork) -> float:
    """Use confidences as capacities, except for givens, which are unlimited. A given goal adds its own confidence."""
    goal, nodes, edges, givens = network
    unlimited = dict.fromkeys(givens, inf)
    starts = {given: nodes[goal] if given == goal else inf for given in givens}
    return round(NodeFlow(nodes | unlimited, edges, starts, goal).value, 9)


def compute_betweenness(network: FlowNetwork) -> dict[str, float]:
    """Return each claim's share of the shortest paths from each given to the goal, summed over the givens."""
    import networkx as nx

    # Reversing the edges needs one search from the goal, instead of one from each given.
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(network.nodes)
    graph.add_edges_from((target, premise) for premise, target in network.edges)
    shares = nx.betweenness_centrality_subset(graph, [network.goal], set(network.givens))
    return {claim_id: round(share, 9) for claim_id, share in shares.items() if isfinite(share)}


def iterate_cycles(edges: list[IdPair]) -> Iterator[list[str]]:
    """Yield simple cycles lazily, because a dense graph has exponentially many."""
    try:
        TopologicalSorter(group_premises(edges)).prepare()
    except CycleError:
        import networkx as nx

        # networkx iterates over sets, whose order is deterministic for integers but not for strings.
        claim_ids = sorted({claim_id for edge in edges for claim_id in edge})
        indexes = {claim_id: index for index, claim_id in enumerate(claim_ids)}
        for cycle in nx.simple_cycles(nx.DiGraph((indexes[tail], indexes[head]) for tail, head in edges)):
            first = cycle.index(min(cycle))
            yield [claim_ids[index] for index in cycle[first:] + cycle[:first]]


def group_premises(edges: Iterable[IdPair]) -> dict[str, list[str]]:
    premises = defaultdict(list)
    for premise, target in edges:
        premises[target].append(premise)
    return premises
