"""A solver's outcome, with its citations resolved to the user's files."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from claimcut.api.execution import Execution
from claimcut.documents.collection import Collection
from claimcut.documents.quotes import Quote, locate_quote
from claimcut.graph_server.snapshot import ClaimView, GraphSnapshot
from claimcut.rendering.page import write_page
from claimcut.rendering.terminal import format_result
from claimcut.rendering.view import ChainStep, Conflict, ResultView
from claimcut.solvers.outcome import Support
from claimcut.solvers.problem import ProblemKind
from claimcut.solvers.transcript import format_claim, get_support_chain


class Result(ResultView):
    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        subject: dict[str, Any] = {"question": self.text}
        if self.kind == ProblemKind.CLAIM:
            subject = {"claim": self.text, "verdict": self.verdict}
        fields = {
            key: value for key, value in vars(self).items() if key not in ("kind", "text", "quotes", "collection")
        }
        graph = self.graph.model_dump(mode="json") if self.graph else {}
        for node in graph.get("nodes", []):
            node["quotes"] = list(map(asdict, self.quotes[node["id"]]))
        spent = {"tokens": self.spent.tokens, **self.spent.model_dump()}
        records = {"chain": list(map(asdict, self.chain)), "conflicts": list(map(asdict, self.conflicts))}
        return subject | fields | records | {"spent": spent, "graph": graph, "warnings": self.collection.warnings}

    def write_html(self, path: str | Path) -> None:
        """Write a self-contained page to `path`. It may overwrite an earlier such page, but no other file."""
        write_page(self, Path(path))

    def __str__(self) -> str:
        return format_result(self)


def build_result(text: str, collection: Collection, execution: Execution) -> Result:
    """Return the result of the finished `execution`, which solved the question or claim `text` on `collection`."""
    support = execution.outcome.support or Support()
    graph = GraphSnapshot.model_validate(support.graph) if support.graph else None
    nodes = {node.id: node for node in graph.nodes} if graph else {}
    quotes = {node.id: _locate_quotes(node, support, collection) for node in nodes.values()}
    chain_nodes = get_support_chain(graph, support.conclusion) if graph else []
    chain = [
        ChainStep(number, node.id, format_claim(node), quotes[node.id], node.run_ids)
        for number, node in enumerate(chain_nodes, 1)
    ]
    question = nodes[support.conclusion].question if support.conclusion else None
    answers = [node for node in nodes.values() if question and node.question == question and node.grounded]
    return Result(
        kind=execution.problem.kind,
        text=text,
        rivals=[node.answer for node in answers if node.answer and node.id != support.conclusion],
        chain=chain,
        conflicts=_find_conflicts(graph, chain, quotes) if graph else [],
        weakest_link=next((step.number for step in chain if step.id == support.weakest_link), None),
        model=str(execution.model),
        spent=execution.usage,
        graph=graph,
        quotes=quotes,
        collection=collection,
        **support.model_dump(include={"status", "width", "confidence", "run_support", "gap"}),
        **execution.outcome.model_dump(include={"answer", "best_guess", "failure", "stopped_early", "settings"}),
    )


def _locate_quotes(node: ClaimView, support: Support, collection: Collection) -> list[Quote]:
    quotes = (
        locate_quote(collection.origins[support.document_indexes[source.document]], source.start, source.end)
        for source in node.document_sources
    )
    return list(dict.fromkeys(quotes))


def _find_conflicts(graph: GraphSnapshot, chain: list[ChainStep], quotes: dict[str, list[Quote]]) -> list[Conflict]:
    """Return the grounded claims that attack a step of `chain`. Without a chain, return both sides of each attack."""
    chain_ids = {step.id for step in chain}
    attacks = [edge for edge in graph.edges if edge.relation == "attacks" and (edge.target in chain_ids or not chain)]
    conflict_ids = {node_id for edge in attacks for node_id in (edge.premise, edge.target)} - chain_ids
    conflicts = []
    for node in graph.nodes:
        if node.id in conflict_ids and node.grounded and node.status not in ("refuted", "superseded"):
            premise_quotes = [quote for premise in get_support_chain(graph, node.id) for quote in quotes[premise.id]]
            conflicts.append(Conflict(node.id, format_claim(node), list(dict.fromkeys(premise_quotes))))
    return conflicts
