"""Renders a snapshot for Mermaid and Graphviz. Node names are generated, and all claim text is escaped."""

import re
import textwrap
from typing import NamedTuple

from .model import Relation
from .snapshot import ClaimView, GraphSnapshot

_FILL_COLORS = {"IN": "#d9f0d9", "OUT": "#f6d9d9", "UNDEC": "#fbf0c8"}
_MERMAID_ARROWS = {"supports": "-->", "assumes": "-.->", "attacks": "--x"}
_DOT_STYLES = {"supports": "", "assumes": " [style=dashed]", "attacks": ' [color="#b3261e", arrowhead=tee]'}
_LINE_WIDTH = 40


class _Diagram(NamedTuple):
    claims: dict[str, ClaimView]
    and_nodes: list[str]
    edges: list[tuple[str, str, Relation]]


def render_mermaid(snapshot: GraphSnapshot) -> str:
    claims, and_nodes, edges = _build_diagram(snapshot)
    lines = ["flowchart BT"]
    for name, claim in claims.items():
        escaped = (re.sub(r"[^\w ,.]|_", lambda match: f"#{ord(match[0])};", line) for line in _wrap_caption(claim))
        lines.append(f'  {name}["{"<br/>".join(escaped)}"]:::{claim.label}')
    lines += [f'  {name}(("and"))' for name in and_nodes]
    lines += [f"  {tail} {_MERMAID_ARROWS[relation]} {head}" for tail, head, relation in edges]
    lines += [f"  classDef {label} fill:{color},stroke:#555,color:#111" for label, color in _FILL_COLORS.items()]
    return "\n".join(lines) + "\n"


def render_dot(snapshot: GraphSnapshot) -> str:
    claims, and_nodes, edges = _build_diagram(snapshot)
    lines = ["digraph argument {", "  rankdir=BT", '  node [shape=box, style=filled, fontname="sans-serif"]']
    for name, claim in claims.items():
        text = r"\n".join(re.sub(r'["\\]', r"\\\g<0>", line).replace("&", "&amp;") for line in _wrap_caption(claim))
        lines.append(f'  {name} [label="{text}", fillcolor="{_FILL_COLORS[claim.label]}"]')
    lines += [f'  {name} [label="and", shape=circle, fillcolor=white]' for name in and_nodes]
    lines += [f"  {tail} -> {head}{_DOT_STYLES[relation]}" for tail, head, relation in edges]
    return "\n".join([*lines, "}"]) + "\n"


def _build_diagram(snapshot: GraphSnapshot) -> _Diagram:
    """Add an "and" node for each derivation with joint premises. Omit disabled derivations."""
    names = {claim.id: f"n{index}" for index, claim in enumerate(snapshot.nodes)}
    assumed = {(edge.premise, edge.target) for edge in snapshot.edges if edge.relation == "assumes"}
    edges = [(names[e.premise], names[e.target], e.relation) for e in snapshot.edges if e.relation == "attacks"]
    diagram = _Diagram({names[claim.id]: claim for claim in snapshot.nodes}, [], list(edges))
    enabled = (d for d in snapshot.derivations if not d.missing and d.target not in d.premises)
    for target, premises in dict.fromkeys((d.target, tuple(sorted(d.premises))) for d in enabled):
        head = names[target]
        if len(premises) > 1:
            diagram.and_nodes.append(head := f"j{len(diagram.and_nodes)}")
            diagram.edges.append((head, names[target], "supports"))
        for premise in premises:
            diagram.edges.append((names[premise], head, "assumes" if (premise, target) in assumed else "supports"))
    return diagram


def _wrap_caption(claim: ClaimView) -> list[str]:
    state: str = "conditional" if claim.conditional else claim.label
    if claim.status != "active":
        state = claim.status.replace("_", " ")
    parts = f"{claim.id} ({claim.type}, {state})", claim.claim
    return [line for part in parts for line in textwrap.wrap(re.sub(r"[\x00-\x1f]", " ", part), _LINE_WIDTH)]
