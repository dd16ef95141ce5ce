"""The JSON API over named graphs. Its docstrings and annotations are also the MCP tool definitions."""

import inspect
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import wraps
from threading import Lock
from typing import Annotated, Concatenate

from pydantic import Field, StrictBool, ValidationError, validate_call

from . import limits
from .argument_graph import ArgumentGraph
from .diagrams import render_dot, render_mermaid
from .inputs import ClaimText, Fraction, Id, LongText, format_validation_error
from .limits import GraphInputError
from .model import Json
from .parameters import ClaimId, Documents, Edges, Export, Format, GraphId, IdList, Nodes, Revision
from .serialization import abbreviate_rejections, parse_archive, serialize_result

_MAX_SUGGESTIONS = 200


def _wrap_json_method[**P](
    method: Callable[Concatenate[GraphStore, P], Json],
) -> Callable[Concatenate[GraphStore, P], Json]:
    """Validate the arguments, run one call at a time, and return invalid input as {"error": ...}."""
    validated = validate_call(method)
    parameter_names = list(inspect.signature(method).parameters)

    @wraps(method)
    def wrapper(self: GraphStore, /, *args: P.args, **kwargs: P.kwargs) -> Json:
        try:
            with self._lock:
                return validated(self, *args, **kwargs)
        except ValidationError as error:
            return {"error": format_validation_error(error, parameter_names)}
        except GraphInputError as error:
            return {"error": str(error)}

    return wrapper


class GraphStore:
    """Independent argument graphs in memory, safe to share between threads."""

    def __init__(self) -> None:
        self._graphs: dict[str, ArgumentGraph] = {}
        self._lock = Lock()

    @_wrap_json_method
    def add_documents(self, graph_id: GraphId, documents: Documents) -> Json:
        """Add the texts that quotes are checked against, creating the graph if it is new.

        Once a graph has documents, a given is grounded only if its `quote` occurs in one of them.
        Returns `document_ids` in the order sent (null for a rejected one), and `rejected` with reasons.
        """
        result = self._get_or_create_graph(graph_id).add_documents(documents)
        return asdict(replace(result, rejected=abbreviate_rejections(result.rejected)))

    @_wrap_json_method
    def assert_graph(
        self,
        graph_id: GraphId,
        nodes: Nodes,
        edges: Edges,
        run_id: Annotated[Id | None, Field(description="Names one independent attempt at the argument.")] = None,
    ) -> Json:
        """Add claims and the edges between them, creating the graph if it is new.

        The edges that one run puts into one claim are needed together ("A and B, therefore C"). Other runs, other
        `group` values and other calls without a run id are alternatives. Equal claims merge, and contradicting claims
        attack each other. An edge may name a stored claim by its id.
        Returns `ids` (your id -> the stored id), `accepted_nodes`, `accepted_edges`, `auto_merged` (kept, merged),
        `contradictions_created`, `doubtful_pairs`, `ungrounded_givens` (bad quotes) and `rejected` (item, reason).
        The rest of a batch is kept, but a rejected premise disables its derivation until you send that edge again;
        to replace the derivation instead, send all its edges under a new `group`.
        """
        graph = self._get_or_create_graph(graph_id)
        result = graph.assert_claims(nodes, edges, run_id)
        return serialize_result(graph, replace(result, rejected=abbreviate_rejections(result.rejected)))

    @_wrap_json_method
    def merge_duplicates(
        self,
        graph_id: GraphId,
        pairs: Annotated[
            list[IdList] | None,
            Field(max_length=limits.MAX_CLAIMS_PER_GRAPH, description="Pairs of ids that you confirm say the same."),
        ] = None,
        jaccard: Annotated[Fraction, Field(description="Suggest pairs that share this fraction of their words.")] = 0.7,
        ratio: Annotated[Fraction, Field(description="Suggest pairs with this character similarity, 0 to 1.")] = 0.85,
    ) -> Json:
        """Suggest claims that may be duplicates, and merge the `pairs` that you confirm. A merge cannot be undone.

        Call it without pairs first, and read each suggestion: similar sentences often mean different things.
        Returns `merged` (kept, merged), `suggested` (the closest 200 of `suggested_total`) and their `claims`.
        """
        graph = self._get_graph(graph_id)
        merged, suggested = graph.merge_claims(pairs or []), graph.suggest_duplicates(jaccard, ratio)
        result = {"merged": merged, "suggested": suggested[:_MAX_SUGGESTIONS], "suggested_total": len(suggested)}
        return serialize_result(graph, result)

    @_wrap_json_method
    def check_structure(self, graph_id: GraphId, conclusion_id: ClaimId) -> Json:
        """Find structural defects. Use it to learn why a conclusion is not grounded.

        Returns `unreachable_conclusion` (true if it is not grounded), `orphans` (claims with no premise),
        `assumptions`, `cycles` (the first 10 that a single run made), `refuted_but_feeding`, `ungrounded_givens`
        and `disabled_derivations` (with the premises that they miss).
        """
        graph = self._get_graph(graph_id)
        return serialize_result(graph, graph.check_structure(conclusion_id))

    @_wrap_json_method
    def critical_links(self, graph_id: GraphId, conclusion_id: ClaimId) -> Json:
        """Find what to check first: the claims, sources and edges that a conclusion depends on most.

        Returns `min_cut` (a smallest set whose removal leaves it ungrounded), `single_points_of_failure` and
        `single_sources` (cuts of size one), `load_bearing` (claims with their dependent runs, most first),
        `bridge_edges` (edges that every proof uses) and `betweenness`.
        """
        graph = self._get_graph(graph_id)
        return serialize_result(
            graph, graph.find_critical_claims(conclusion_id), betweenness=graph.compute_betweenness(conclusion_id)
        )

    @_wrap_json_method
    def support_width(self, graph_id: GraphId, conclusion_id: ClaimId) -> Json:
        """Count the claims or sources that must be wrong to leave a conclusion ungrounded. It does not measure truth.

        Returns `width` (the fewest claims or sources; 0 if ungrounded; a lower bound unless `width_exact`),
        `run_support` (the runs that ground it alone) and `label` (IN if it survives attacks). Rank answers by
        `run_support`, then `width`. `disjoint_paths`, `paths` and `max_flow` overstate joint premises.
        """
        graph = self._get_graph(graph_id)
        paths, max_flow = graph.find_disjoint_paths(conclusion_id), graph.compute_max_flow(conclusion_id)
        return serialize_result(
            graph, graph.get_support(conclusion_id), disjoint_paths=len(paths), paths=paths, max_flow=max_flow
        )

    @_wrap_json_method
    def surviving_claims(self, graph_id: GraphId) -> Json:
        """Label every claim. In a mutual attack, the side that more runs ground wins.

        Returns `labels` (IN: grounded and undefeated; UNDEC: depends on a tie; OUT: refuted, defeated or ungrounded),
        `surviving` (the IN claims) and `conditional` (OUT claims that would be grounded if the assumptions held).
        """
        graph = self._get_graph(graph_id)
        return serialize_result(graph, graph.find_surviving_claims())

    @_wrap_json_method
    def mark_refuted(
        self,
        graph_id: GraphId,
        node_id: ClaimId,
        reason: Annotated[LongText, Field(description="Why it is false.")] = "",
    ) -> Json:
        """Record that a claim is false. It grounds nothing from now on, even if it is asserted again.

        Returns `fell` (other claims that are no longer grounded or IN) and `restored` (claims now IN).
        """
        graph = self._get_graph(graph_id)
        return serialize_result(graph, graph.mark_refuted(node_id, reason), refuted=graph.resolve_id(node_id))

    @_wrap_json_method
    def retract_claim(self, graph_id: GraphId, node_id: ClaimId) -> Json:
        """Remove a claim that was asserted by mistake, with its edges. Unlike a refuted one, it can be asserted again.

        Derivations that used it are disabled until you send the claim and its edges again. A refuted or superseded
        claim, or a correction, cannot be retracted. Returns `retracted`, `fell` and `restored`.
        """
        graph = self._get_graph(graph_id)
        texts = graph.get_claim_texts([stored_id := graph.resolve_id(node_id)])
        result = serialize_result(graph, graph.retract_claim(node_id), retracted=stored_id)
        return result | {"claims": texts | result["claims"]}

    @_wrap_json_method
    def get_claim(self, graph_id: GraphId, node_id: ClaimId) -> Json:
        """Read one claim.

        Returns its text (`claim`), `type`, `label`, `status`, `run_support`, `sources` and their `source_texts`, the
        premises of each of its `derivations`, and the ids that it `supports`, `attacks` and is `attacked_by`.
        """
        graph = self._get_graph(graph_id)
        claim = graph.get_claim(node_id)
        source_texts = [graph.get_source_text(source) for source in claim.document_sources]
        neighbors = serialize_result(graph, graph.find_neighbors(node_id), superseded_by=claim.superseded_by)
        return claim.model_dump() | {"source_texts": source_texts} | neighbors

    @_wrap_json_method
    def disputed_nodes(self, graph_id: GraphId, conclusion_id: ClaimId) -> Json:
        """List the claims that should be checked again, the most critical to this conclusion first.

        Returns `contradiction_pairs` (mutual attacks with neither side refuted), `doubtful_pairs` (which may conflict)
        and `isolated_load_bearing` (claims in the conclusion's argument that only one run made).
        """
        graph = self._get_graph(graph_id)
        return serialize_result(graph, graph.find_disputed_claims(conclusion_id))

    @_wrap_json_method
    def preview_correction(self, graph_id: GraphId, node_id: ClaimId) -> Json:
        """Show what correcting a claim would do, without doing it.

        Returns `superseded` (it, and the givens that only its `sources` ground), `loses_support`, `needs_review`
        (conclusions), `held` (actions), and the `revision` to pass to apply_correction.
        """
        graph = self._get_graph(graph_id)
        return serialize_result(graph, graph.preview_correction(node_id))

    @_wrap_json_method
    def apply_correction(
        self,
        graph_id: GraphId,
        node_id: ClaimId,
        claim: Annotated[ClaimText, Field(description="The corrected sentence.")],
        revision: Revision,
        author: Annotated[Id, Field(description="The person who vouches for the correction.")],
    ) -> Json:
        """Supersede a claim and its source sentence with a person's correction, which becomes a source of its own.

        The new claim inherits no quote and no edge. A stale `revision` is an error, and a retry changes nothing.
        Returns the new claim's `id`, and the same lists as preview_correction.
        """
        graph = self._get_graph(graph_id)
        return serialize_result(graph, graph.apply_correction(node_id, claim, author, revision))

    @_wrap_json_method
    def export_graph(
        self,
        graph_id: GraphId,
        format: Format = "json",
        include_texts: Annotated[StrictBool, Field(description="False omits the documents' texts from JSON.")] = True,
    ) -> Json:
        """Read the whole graph, as a diagram or as JSON that import_graph restores.

        Returns `nodes` (with labels and sources), `edges`, `derivations`, `documents`, `document_texts` and an opaque
        `state`; or a diagram's `text`.
        """
        graph = self._get_graph(graph_id)
        if format == "json":
            return graph.create_archive(graph_id, include_texts).model_dump(mode="json")
        render = render_mermaid if format == "mermaid" else render_dot
        return {"format": format, "text": render(graph.create_snapshot(graph_id))}

    @_wrap_json_method
    def import_graph(self, graph_id: GraphId, graph: Export, documents: Documents | None = None) -> Json:
        """Restore an exported graph under an unused id, with its documents, refutations and corrections.

        If the export has no `document_texts`, pass `documents` as they were passed to add_documents.
        Returns `graph_id`, `revision`, `claim_count` and `document_count`.
        """
        restored = ArgumentGraph.from_snapshot(parse_archive(graph), documents or [])
        if graph_id not in self._graphs:
            self._add_graph(graph_id, restored)
        elif self._graphs[graph_id].create_archive() != restored.create_archive():
            raise GraphInputError(f"graph_id {graph_id!r} holds a different graph; use another id, or drop_graph first")
        return self._summarize_graph(graph_id)

    @_wrap_json_method
    def list_graphs(self) -> Json:
        """List the stored graphs. Returns `graphs`: each `graph_id`, `revision`, `claim_count` and `document_count`."""
        return {"graphs": [self._summarize_graph(graph_id) for graph_id in self._graphs]}

    @_wrap_json_method
    def drop_graph(self, graph_id: GraphId) -> Json:
        """Delete a graph and its documents permanently, freeing their memory."""
        self._get_graph(graph_id)
        del self._graphs[graph_id]
        return {"dropped": graph_id}

    def _get_graph(self, graph_id: str) -> ArgumentGraph:
        if graph_id not in self._graphs:
            raise GraphInputError(f"unknown graph_id {graph_id!r}; add_documents or assert_graph creates one")
        return self._graphs[graph_id]

    def _get_or_create_graph(self, graph_id: str) -> ArgumentGraph:
        if graph_id not in self._graphs:
            self._add_graph(graph_id, ArgumentGraph())
        return self._graphs[graph_id]

    def _add_graph(self, graph_id: str, graph: ArgumentGraph) -> None:
        if len(self._graphs) >= limits.MAX_GRAPHS_PER_STORE:
            raise GraphInputError(f"graph limit of {limits.MAX_GRAPHS_PER_STORE:,} reached; drop one first")
        self._graphs[graph_id] = graph

    def _summarize_graph(self, graph_id: str) -> Json:
        graph = self._graphs[graph_id]
        counts = {"claim_count": graph.claim_count, "document_count": graph.document_count}
        return {"graph_id": graph_id, "revision": graph.revision} | counts
