"""Maximum flow through nodes, by Dinic's algorithm.

SciPy's takes only integer capacities, and networkx's is 7 to 19 times slower on the benchmark's graphs.
"""

from collections.abc import Hashable, Mapping

_SOURCE = 0
_EPSILON = 1e-12


class NodeFlow[T: Hashable]:
    """The flow from `starts` to `goal`, where nodes, edges and starts each have a capacity. The goal's is ignored."""

    def __init__(
        self, nodes: Mapping[T, float], edges: Mapping[tuple[T, T], float], starts: Mapping[T, float], goal: T
    ) -> None:
        self._nodes = list(nodes)
        entry = {node: 2 * index + 1 for index, node in enumerate(nodes)}  # a node's exit is its entry + 1
        self._sink = entry[goal]
        self._arcs: list[list[int]] = [[] for _ in range(2 * len(nodes) + 1)]
        self._head: list[int] = []  # arc ^ 1 is an arc's reverse
        self._residual: list[float] = []
        for node, capacity in nodes.items():
            self._add_arc(entry[node], entry[node] + 1, capacity)
        for (tail, head), capacity in edges.items():
            self._add_arc(entry[tail] + 1, entry[head], capacity)
        for node, capacity in starts.items():
            self._add_arc(_SOURCE, entry[node], capacity)
        self.value = 0.0
        while (levels := self._compute_levels())[self._sink] >= 0:
            self._push_blocking_flow(levels)
        self._final_levels = levels

    def find_min_cut(self) -> list[T]:
        """Return a minimum node cut. Only nodes may have finite capacities."""
        levels = self._final_levels
        return [node for index, node in enumerate(self._nodes) if levels[2 * index + 1] >= 0 > levels[2 * index + 2]]

    def decompose_paths(self) -> list[list[T]]:
        """Return the disjoint paths of the flow. Every capacity must be 1."""
        paths = []
        for vertex in self._get_flow_successors(_SOURCE):
            path = [vertex]
            while path[-1] != self._sink:
                path += self._get_flow_successors(path[-1] + 1)
            paths.append([self._nodes[entry // 2] for entry in path])
        return paths

    def _get_flow_successors(self, vertex: int) -> list[int]:
        return [self._head[arc] for arc in self._arcs[vertex] if arc % 2 == 0 and self._residual[arc ^ 1] > _EPSILON]

    def _add_arc(self, tail: int, head: int, capacity: float) -> None:
        self._arcs[tail].append(len(self._head))
        self._arcs[head].append(len(self._head) + 1)
        self._head += head, tail
        self._residual += capacity, 0.0

    def _compute_levels(self) -> list[int]:
        heads, residual = self._head, self._residual
        levels = [-1] * len(self._arcs)
        levels[_SOURCE] = 0
        queue = [_SOURCE]
        for vertex in queue:
            for arc in self._arcs[vertex]:
                if levels[heads[arc]] < 0 and residual[arc] > _EPSILON:
                    levels[heads[arc]] = levels[vertex] + 1
                    queue.append(heads[arc])
        return levels

    def _push_blocking_flow(self, levels: list[int]) -> None:
        """Saturate the arcs that lead to a higher level. Searching beyond the sink's level saves phases."""
        heads, residual = self._head, self._residual
        remaining_arcs = [arcs.copy() for arcs in self._arcs]
        path: list[int] = []
        while path or remaining_arcs[_SOURCE]:
            vertex = heads[path[-1]] if path else _SOURCE
            arcs = remaining_arcs[vertex]
            if vertex == self._sink:
                bottleneck = min(residual[arc] for arc in path)
                for arc in path:
                    residual[arc] -= bottleneck
                    residual[arc ^ 1] += bottleneck
                self.value += bottleneck
                path.clear()
            elif not arcs:
                remaining_arcs[heads[path.pop() ^ 1]].pop()
            elif residual[arcs[-1]] > _EPSILON and (
                heads[arcs[-1]] == self._sink or levels[heads[arcs[-1]]] > levels[vertex]
            ):
                path.append(arcs[-1])
            else:
                arcs.pop()
