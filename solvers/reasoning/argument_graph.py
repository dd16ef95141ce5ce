"""Runs in which the model writes its own argument as nodes and edges. Code aligns the quotes and checks each claim."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast, get_args

from claimcut.graph_server import align_quote
from claimcut.graph_server.model import ClaimType, Json, Relation
from claimcut.solvers.client import Caller
from claimcut.solvers.evidence.fact_checks import check_statement
from claimcut.solvers.parsing import Answer, Reply, read_answer, read_object
from claimcut.solvers.passages import Passage
from claimcut.solvers.problem import Problem
from claimcut.solvers.protocols import AnswerValidator
from claimcut.solvers.reasoning.argument_graph_prompt import (
    ARGUMENT_SCHEMA,
    CONCLUSION_NODE_ID,
    FIRST_GIVEN_ID,
    build_argument_prompt,
)
from claimcut.solvers.runs import (
    CONCLUSION_ID,
    AnswerRejectedError,
    ArgumentDraft,
    DraftClaim,
    DraftEdge,
    Gap,
    GapKind,
    RejectionReason,
    Run,
    RunRequest,
    select_worst_gap,
)

REPLY_TOKENS = 1000
MAX_NODES = 100
MAX_EDGES = 500


class GraphReasoner:
    def __init__(self, problem: Problem, caller: Caller, validator: AnswerValidator) -> None:
        self._problem = problem
        self._caller = caller
        self._validator = validator

    async def plan_runs(self, previous_runs: Sequence[Run]) -> list[RunRequest]:
        return []

    async def generate_run(self, name: str, request: RunRequest, previous_runs: Sequence[Run]) -> Run:
        reply = await self._caller.ask(
            build_argument_prompt(self._problem.question_text, request.passages),
            run=name,
            temperature=request.temperature,
            reply_tokens=REPLY_TOKENS,
            schema=ARGUMENT_SCHEMA,
            request_logprobs=True,
        )
        fields = read_object(reply) or {}
        answer = read_answer(reply) if "answer" in fields or "nodes" not in fields else _read_node_answer(fields)
        if answer.text is None:
            return Run(name, answer)
        try:
            draft, evidence, gaps = self._check_draft(_parse_draft(fields, request.passages))
            step = self._validator.validate_answer(answer.text, evidence)
        except AnswerRejectedError as error:
            return Run(name, answer, rejection=error.rejection)
        gap = select_worst_gap([step.gap, *gaps])
        return Run(name, answer, replace(step, gap=gap, probability=answer.probability), draft)

    def _check_draft(self, draft: ArgumentDraft) -> tuple[ArgumentDraft, list[Passage], list[Gap | None]]:
        """Return the draft without the quotes that fail a check, the sentences behind its conclusion, and its gaps."""
        documents, premise_ids = self._problem.documents, _find_premise_ids(draft)
        claims, evidence, gaps = [], [], list[Gap | None]()
        for claim in draft.claims:
            if claim.source and claim.id in premise_ids:
                sentences = documents[claim.source.document].find_overlapping_sentences(claim.source)
                try:
                    gaps.append(check_statement(claim.text, sentences, documents))
                    evidence += sentences
                except AnswerRejectedError:
                    claim = replace(claim, source=None)
            claims.append(claim)
        # An attack or an assumption withholds `verified`, and does not erase the answer.
        quoted_ids = {claim.id for claim in claims if claim.source}
        attacks = [edge for edge in draft.edges if edge.relation == "attacks" and edge.target in premise_ids]
        if any(edge.premise in quoted_ids for edge in attacks):
            gaps.append(Gap(GapKind.CONFLICT, "its sources conflict"))
        assumed_ids = {claim.id for claim in claims if claim.type == "assumption"}
        assumed_ids |= {edge.premise for edge in draft.edges if edge.relation == "assumes"} - quoted_ids
        if assumed_ids & premise_ids:
            gaps.append(Gap(GapKind.UNCONFIRMED, "it depends on an assumption"))
        edges = tuple(edge for edge in draft.edges if edge.premise not in assumed_ids)
        return ArgumentDraft(tuple(claims), edges), list(dict.fromkeys(evidence)), gaps


def _read_node_answer(fields: Json) -> Answer:
    answers = [node["answer"] for node in _list_objects(fields["nodes"]) if node.get("answer")]
    return read_answer(Reply(str(answers[-1]))) if answers else Answer(failure="unreadable")


def _parse_draft(fields: Json, passages: Sequence[Passage]) -> ArgumentDraft:
    """Keep only what a model may state: it cannot name runs, add a conclusion, or cite what it was not shown."""
    nodes = [node | {"id": FIRST_GIVEN_ID, "type": "given"} for node in _list_objects([fields.get("given")])]
    nodes += _list_objects(fields.get("nodes"))[:MAX_NODES]
    conclusion_ids = [str(node.get("id")) for node in nodes if node.get("type") == "conclusion"][-1:]
    if not nodes or not (conclusion_ids or "conclusion" in fields):
        raise AnswerRejectedError(RejectionReason.NO_ARGUMENT, "the reply has no argument")

    def get_id(written_id: object) -> str:
        return CONCLUSION_ID if str(written_id) in (CONCLUSION_NODE_ID, *conclusion_ids) else f"_{written_id}"

    claims = []
    for node in nodes:
        if get_id(node.get("id")) != CONCLUSION_ID and node.get("type") in get_args(ClaimType):
            claim_type = cast(ClaimType, "inference" if node["type"] == "conclusion" else node["type"])
            source = _locate_quote(node.get("quote"), passages) if claim_type == "given" else None
            claims.append(DraftClaim(get_id(node.get("id")), str(node.get("claim") or ""), claim_type, source))
    edges = []
    for edge in _list_objects(fields.get("edges"))[:MAX_EDGES]:
        relation: Relation = edge["relation"] if edge.get("relation") in get_args(Relation) else "supports"
        group = str(edge["group"]) if edge.get("group") else None
        edges.append(DraftEdge(get_id(edge.get("from")), get_id(edge.get("to")), relation, group))
    connected_ids = {end for edge in edges for end in (edge.premise, edge.target)}
    edges += [DraftEdge(claim.id, CONCLUSION_ID) for claim in claims if claim.source and claim.id not in connected_ids]
    return ArgumentDraft(tuple(claims), tuple(edges))


def _find_premise_ids(draft: ArgumentDraft) -> set[str]:
    """Return the conclusion's id and the ids of all claims that lead to it."""
    premise_ids = {CONCLUSION_ID}
    edges = [edge for edge in draft.edges if edge.relation != "attacks"]
    while new_ids := {edge.premise for edge in edges if edge.target in premise_ids} - premise_ids:
        premise_ids |= new_ids
    return premise_ids


def _locate_quote(quote: object, passages: Sequence[Passage]) -> Passage | None:
    if not isinstance(quote, str):
        return None
    for passage in sorted(passages, key=lambda passage: quote not in passage.text):  # Exact matches first.
        if span := align_quote(passage.text, quote.removeprefix(f"{passage.title}: ")):
            return passage.get_span(*span)
    return None


def _list_objects(items: Any) -> list[Json]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
