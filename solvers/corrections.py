"""What a corrected source sentence does to the documents, and to a verdict that was given before it."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field

from claimcut.graph_server.inputs import DocumentInput, EdgeInput, NodeInput
from claimcut.graph_server.snapshot import GraphSnapshot
from claimcut.solvers.outcome import Citation, Outcome
from claimcut.solvers.passages import Passage
from claimcut.solvers.stored_record import StoredRecord

GRAPH_ID = "verdict"


class Correction(Citation):
    """The span of a sentence that is wrong, and the sentence that supersedes it."""

    text: str

    def supersedes(self, citation: Citation) -> bool:
        return citation.document == self.document and citation.start < self.end and self.start < citation.end

    def replace_in(self, document: Passage) -> Passage:
        """Put the correction in place of the old sentence, where pronouns and lists keep their meaning."""
        return replace(document, text=document.text[: self.start] + self.text + document.text[self.end :])

    def apply_to(self, documents: Sequence[Passage]) -> list[Passage]:
        """The correction is a document of its own. The old sentence is blanked, so other offsets stay valid."""
        old = documents[self.document]
        blanked = replace(old, text=old.text[: self.start] + " " * (self.end - self.start) + old.text[self.end :])
        new = Passage(len(documents), old.title, self.text)
        return [*(blanked if document is old else document for document in documents), new]


class Revision(StoredRecord):
    """The outcomes for a sample's claims, in their order, before and after the correction."""

    key = "claimcut:revision"

    before: list[Outcome] = Field(default_factory=list)
    after: list[Outcome] = Field(default_factory=list)


def revise_outcome(outcome: Outcome, documents: Sequence[Passage], correction: Correction) -> Outcome | None:
    """Return the outcome without the superseded sentence, or None if the claim must be judged again."""
    support, citations = outcome.support, outcome.citations or []
    if not support or not support.conclusion:
        return None
    if not any(map(correction.supersedes, citations)):
        return outcome
    from claimcut.graph_server.argument_graph import ArgumentGraph  # Slow, and inspect imports this module at start.

    graph, snapshot = ArgumentGraph(), GraphSnapshot.model_validate(support.graph)
    graph.add_documents([DocumentInput(document.text, document.id) for document in documents])
    corrected = documents[correction.document]
    quote = corrected.text[correction.start : correction.end]
    nodes = [NodeInput("superseded", quote, "given", quote=quote, document=corrected.id)]
    for node in snapshot.nodes:
        if node.label != "OUT":
            node_input = NodeInput(node.id, node.claim, node.type, question=node.question, answer=node.answer)
            if node.source:
                node_input = replace(node_input, quote=node.source.quote, document=node.source.document)
            nodes.append(node_input)
    edges = [
        EdgeInput(premise, derivation.target, "supports", group=str(number))
        for number, derivation in enumerate(snapshot.derivations)
        for premise in derivation.premises
        if not derivation.missing
    ]
    graph.assert_claims(nodes, edges)
    if support.conclusion in graph.apply_correction("superseded", correction.text, author="dataset").needs_review:
        return None
    # Another source still supports the verdict, but one of those that agreed has been withdrawn.
    changes = {
        "status": "contested",
        "is_verifiable": False,
        "width": graph.get_support(support.conclusion).width,
        "weakest_link": None,
        "graph": graph.create_snapshot(GRAPH_ID).model_dump(),
        "document_indexes": {document.id: document.document for document in documents},
    }
    remaining = [citation for citation in citations if not correction.supersedes(citation)]
    return outcome.model_copy(update={"citations": remaining, "support": support.model_copy(update=changes)})
