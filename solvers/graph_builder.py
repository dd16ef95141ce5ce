"""Conversion of runs to the nodes and edges of an `ArgumentGraph`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from claimcut.graph_server.inputs import DocumentInput, EdgeInput, NodeInput
from claimcut.graph_server.snapshot import ClaimView
from claimcut.solvers.passages import Passage
from claimcut.solvers.runs import CONCLUSION_ID, ReasoningStep, Run

if TYPE_CHECKING:
    from claimcut.graph_server.argument_graph import ArgumentGraph

MAX_QUESTION_CHARACTERS = 1000
"""The graph limits a claim's length, so a conclusion contains only this much of its question."""
MAX_TITLE_CHARACTERS = 200


class GraphBuilder:
    def __init__(self, documents: Sequence[Passage]) -> None:
        from claimcut.graph_server.argument_graph import (
            ArgumentGraph,  # Slow, and inspect imports this module at start.
        )

        self.graph: ArgumentGraph = ArgumentGraph()
        self.document_indexes: dict[str, int] = {}
        self._documents = documents

    def clear_claims(self) -> None:
        self.graph, self.document_indexes = type(self.graph)(), {}

    def is_verbatim(self, claim: ClaimView) -> bool:
        """Return whether `claim` repeats its whole source sentence, so that the model cannot have misread it."""
        for source in claim.document_sources[:1]:
            document = self._documents[self.document_indexes[source.document]]
            is_whole_sentence = (source.start, source.end) == (source.sentences[0][0], source.sentences[-1][1])
            is_from_code = claim.claim == _format_given(document.get_span(source.start, source.end))
            return is_from_code or (is_whole_sentence and claim.claim == source.quote)
        return False

    def add_run(self, run: Run, answer: str) -> str | None:
        """Assert the run's argument for `answer`, and return the stored id of its conclusion."""
        assert run.step
        nodes: list[NodeInput] = []
        edges: list[EdgeInput] = []
        conclusion_id = f"{run.name}:{CONCLUSION_ID}"
        if run.draft:
            for claim in run.draft.claims:
                claim_id, source = f"{run.name}:{claim.id}", claim.source
                quote, document_id = (source.text, self._add_document(source.document)) if source else (None, None)
                nodes.append(NodeInput(claim_id, claim.text, claim.type, quote=quote, document=document_id))
            for edge in run.draft.edges:
                premise, target = f"{run.name}:{edge.premise}", f"{run.name}:{edge.target}"
                edges.append(EdgeInput(premise, target, edge.relation, group=edge.group))
        else:
            self._add_premises(run.step, conclusion_id, nodes, edges)
        nodes.append(_create_conclusion(conclusion_id, run.step.question, answer))
        if not self.document_indexes:
            self._add_document(0)  # A graph without documents accepts any given.
        return self.graph.assert_claims(nodes, edges, run.name).ids.get(conclusion_id)

    def _add_premises(self, step: ReasoningStep, step_id: str, nodes: list[NodeInput], edges: list[EdgeInput]) -> None:
        for number, premise in enumerate(step.premises, 1):
            self._add_premises(premise, premise_id := f"{step_id}.{number}", nodes, edges)
            nodes.append(_create_conclusion(premise_id, premise.question, premise.answer))
            edges.append(EdgeInput(premise_id, step_id, "supports"))
        for number, sentence in enumerate(step.evidence, 1):
            given_id, document_id = f"{step_id}.quote{number}", self._add_document(sentence.document)
            nodes.append(
                NodeInput(given_id, _format_given(sentence), "given", quote=sentence.text, document=document_id)
            )
            edges.append(EdgeInput(given_id, step_id, "supports"))

    def _add_document(self, index: int) -> str:
        document = self._documents[index]
        if document.id not in self.document_indexes:
            self.document_indexes[document.id] = index
            self.graph.add_documents([DocumentInput(document.text, document.id, document.title[:1000])])
        return document.id


def _format_given(sentence: Passage) -> str:
    """Prefix the source, so that "He was born in 1950" and "He was born in 1960" in two documents do not conflict."""
    source_name = sentence.title[:MAX_TITLE_CHARACTERS] or f"Source {sentence.document + 1}"
    return f"{source_name}: {' '.join(sentence.text.split())}"


def _create_conclusion(node_id: str, question: str, answer: str) -> NodeInput:
    question = question[:MAX_QUESTION_CHARACTERS]
    claim = f"The answer to “{question}” is “{answer}”."
    return NodeInput(node_id, claim, "conclusion", question=question, answer=answer)
