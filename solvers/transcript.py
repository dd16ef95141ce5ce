"""The orchestrator's runs and argument as Markdown, for `inspect view`."""

import re
from collections.abc import Iterable, Sequence

from claimcut.graph_server.snapshot import ClaimView, DocumentSource, GraphSnapshot
from claimcut.solvers.outcome import Outcome, Support
from claimcut.solvers.runs import Run


def format_runs(runs: Iterable[Run]) -> str:
    rows = [(run.name, run.raw_answer.text or "", _format_check_result(run)) for run in runs]
    return _format_table(("Run", "Answer", "Checks"), rows)


def format_outcome(outcome: Outcome) -> str:
    """Return the status and a table of all claims, with the answer's support chain first."""
    support = outcome.support
    if support is None:
        return f"**Plain vote:** {_escape_markdown(outcome.best_guess or 'no answer')}"
    heading = f"**{support.status.capitalize()}:** {_escape_markdown(outcome.answer or 'No source-backed answer')}"
    if outcome.answer:
        heading += f" (run support {support.run_support}, width {support.width})"
    graph = GraphSnapshot.model_validate(support.graph) if support.graph else None
    if not graph or not graph.nodes:
        return heading
    nodes = {node.id: node for node in [*get_support_chain(graph, support.conclusion), *graph.nodes]}
    numbers = {node_id: str(number) for number, node_id in enumerate(nodes, 1)}

    def format_premises(node: ClaimView, is_attack: bool) -> str:
        edges = (edge for edge in graph.edges if (edge.relation == "attacks") == is_attack)
        return ", ".join(numbers[edge.premise] for edge in edges if edge.target == node.id)

    rows = [
        (
            numbers[node.id],
            format_claim(node),
            format_premises(node, is_attack=False) or _format_source(node, support),
            format_premises(node, is_attack=True),
            ", ".join(node.run_ids),
            format_claim_status(node) + (" (weakest link)" if node.id == support.weakest_link else ""),
        )
        for node in nodes.values()
    ]
    return f"{heading}\n\n{_format_table(('#', 'Claim', 'Premises', 'Attacked by', 'Runs', 'Status'), rows)}"


def get_support_chain(graph: GraphSnapshot, claim_id: str | None) -> list[ClaimView]:
    """Return the claim `claim_id` and the undefeated claims that support it, each after its premises."""
    nodes = {node.id: node for node in graph.nodes if node.label != "OUT" or node.id == claim_id}
    if claim_id is None or claim_id not in nodes:
        return []
    premises: dict[str, list[str]] = {node_id: [] for node_id in nodes}
    for derivation in graph.derivations:
        if not derivation.missing and nodes.keys() >= {derivation.target, *derivation.premises}:
            premises[derivation.target] += derivation.premises
    chain: list[ClaimView] = []

    def visit_node(node_id: str) -> None:
        for premise in premises.pop(node_id):
            if premise in premises:
                visit_node(premise)
        chain.append(nodes[node_id])

    visit_node(claim_id)
    return chain


def format_claim(node: ClaimView) -> str:
    """Return the claim's text without the prefix that the solver added for the graph."""
    if node.question and node.answer:
        return f"{node.question} → {node.answer}"
    quote = " ".join((node.quote or "").split())
    return quote if node.source and node.claim.endswith(f": {quote}") else node.claim


def format_claim_status(node: ClaimView) -> str:
    if node.status in ("refuted", "superseded"):
        return node.status
    if node.label == "OUT":
        return "defeated" if node.grounded else "ungrounded"
    return "accepted" if node.label == "IN" else "disputed"


def _format_source(node: ClaimView, support: Support) -> str:
    if not isinstance(source := node.source, DocumentSource):
        return "a quote that was not found" if node.type == "given" else "none"
    location = f"document {support.document_indexes[source.document] + 1}"
    return location if format_claim(node) == " ".join(source.quote.split()) else f"{location}: “{source.quote}”"


def _format_check_result(run: Run) -> str:
    if run.rejection:
        return f"rejected: {run.rejection.message}"
    if run.gap:
        return f"passed, but {run.gap}"
    return run.raw_answer.failure or ("abstained" if run.raw_answer.abstained else "passed")


def _format_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *(map(_escape_markdown, row) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&!$~#]", r"\\\g<0>", " ".join(text.split()))
