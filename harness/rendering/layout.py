"""The layout of an argument graph: premises to the left of their targets, and answers on the right."""

import textwrap
from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from claimcut.graph_server.snapshot import ClaimView, EdgeView, GraphSnapshot
from claimcut.solvers.transcript import format_claim

BOX_WIDTH, COLUMN_GAP, ROW_GAP, MARGIN = 216, 44, 16, 4
ATTACK_CURVE_WIDTH = 34
LINE_HEIGHT, LINE_LENGTH, MAX_LINES, FRAME_HEIGHT = 18, 28, 8, 56
BOLD_LINE_LENGTH = 23
MAX_BOXES = 60


@dataclass(frozen=True)
class Box:
    node: ClaimView
    text: str
    x: float
    y: float
    height: int

    @property
    def center_y(self) -> float:
        return self.y + self.height / 2


@dataclass(frozen=True)
class Arrow:
    path: str
    edge: EdgeView
    is_defeated: bool


@dataclass(frozen=True)
class Layout:
    boxes: list[Box]
    arrows: list[Arrow]
    width: float
    height: float
    omitted_count: int


def compute_layout(graph: GraphSnapshot, priority_ids: list[str]) -> Layout:
    """Lay out at most `MAX_BOXES` nodes. Those in `priority_ids` are on top, in that order, and omitted last."""
    import networkx as nx

    all_nodes = {node.id: node for node in graph.nodes}
    ordered_ids = dict.fromkeys([*priority_ids, *(node.id for node in graph.nodes if node.answer), *all_nodes])
    nodes = {node_id: all_nodes[node_id] for node_id in list(ordered_ids)[:MAX_BOXES]}
    edges = [edge for edge in graph.edges if edge.premise in nodes and edge.target in nodes]
    support = nx.DiGraph([(edge.premise, edge.target) for edge in edges if edge.relation != "attacks"])
    support.add_nodes_from(nodes)
    # A node's depth is its longest path to a node that supports nothing. The nodes of a cycle share a depth.
    components = nx.condensation(support)
    layers = enumerate(nx.topological_generations(components.reverse()))
    depths = {
        member: depth for depth, layer in layers for part in layer for member in components.nodes[part]["members"]
    }

    boxes: dict[str, Box] = {}
    next_y: defaultdict[int, float] = defaultdict(lambda: MARGIN)
    max_depth = max(depths.values(), default=0)
    for node in sorted(nodes.values(), key=lambda node: -depths[node.id]):
        line_length = BOLD_LINE_LENGTH if node.answer else LINE_LENGTH
        lines = textwrap.wrap(format_claim(node), line_length, max_lines=MAX_LINES, placeholder=" …")
        height, column = FRAME_HEIGHT + LINE_HEIGHT * len(lines), max_depth - depths[node.id]
        centers = [boxes[premise].center_y for premise in support.predecessors(node.id) if premise in boxes]
        y = max(next_y[column], round(fmean(centers or [0]) - height / 2))
        boxes[node.id] = Box(node, " ".join(lines), MARGIN + column * (BOX_WIDTH + COLUMN_GAP), y, height)
        next_y[column] = y + height + ROW_GAP

    arrows = [_build_arrow(edge, boxes[edge.premise], boxes[edge.target]) for edge in edges]
    width = 2 * MARGIN + max_depth * (BOX_WIDTH + COLUMN_GAP) + BOX_WIDTH
    if any(edge.relation == "attacks" for edge in edges):
        width += ATTACK_CURVE_WIDTH
    return Layout(list(boxes.values()), arrows, width, max(next_y.values(), default=0), len(all_nodes) - len(nodes))


def _build_arrow(edge: EdgeView, tail: Box, head: Box) -> Arrow:
    if edge.relation != "attacks" and head.x > tail.x:
        end_x, bend_x = head.x, head.x - COLUMN_GAP / 2
    else:
        end_x, bend_x = head.x + BOX_WIDTH, max(tail.x, head.x) + BOX_WIDTH + ATTACK_CURVE_WIDTH * 1.25
    curve = f"C{bend_x},{tail.center_y} {bend_x},{head.center_y} {end_x},{head.center_y}"
    return Arrow(f"M{tail.x + BOX_WIDTH},{tail.center_y} {curve}", edge, "OUT" in (tail.node.label, head.node.label))
