"""Verdicts from short replies: code selects the sentences, the model judges them, and code checks the verdict."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from claimcut.solvers.client import Caller
from claimcut.solvers.evidence.arithmetic import Operation
from claimcut.solvers.evidence.fact_checks import check_statement
from claimcut.solvers.evidence.verdicts import TRUE, TRUE_OR_FALSE, YES_OR_NO, read_verdict
from claimcut.solvers.parsing import Reply
from claimcut.solvers.passages import Passage
from claimcut.solvers.problem import Problem
from claimcut.solvers.reasoning.english_rules.claim_terms import ClaimTerms
from claimcut.solvers.reasoning.english_rules.claim_validation import find_evidence_sets, validate_verdict
from claimcut.solvers.reasoning.english_rules.descriptions import find_first_hop
from claimcut.solvers.reasoning.english_rules.question_parser import parse_question
from claimcut.solvers.reasoning.english_rules.reasoner import RuleBasedReasoner
from claimcut.solvers.retrieval.lexical import PassageIndex
from claimcut.solvers.retrieval.linked_passages import find_linked_passages
from claimcut.solvers.runs import (
    AnswerRejectedError,
    Gap,
    GapKind,
    ReasoningStep,
    RejectionReason,
    ReplyKind,
    Run,
    RunRequest,
)
from claimcut.solvers.settings import Settings


class ClaimReasoner:
    def __init__(self, problem: Problem, index: PassageIndex, caller: Caller, settings: Settings) -> None:
        self._problem = problem
        self._index = index
        self._caller = caller
        self._settings = settings
        self._terms = ClaimTerms(problem.question)
        self._premises: tuple[ReasoningStep, ...] = ()
        self._requests: list[RunRequest] | None = None

    async def plan_runs(self, previous_runs: Sequence[Run]) -> list[RunRequest]:
        """Plan two runs for each evidence set: one on its passages, and one in other words on its sentences alone."""
        if self._requests is None:
            await self._resolve_description()
            evidence_sets = islice(find_evidence_sets(self._terms, self._index), self._settings.n)
            self._requests = [
                RunRequest(f"evidence {number}, brief={is_brief}", ReplyKind.SHORT, evidence, is_brief=is_brief)
                for number, evidence in enumerate(evidence_sets)
                for is_brief in (False, True)
            ]
        return self._requests

    async def generate_run(self, name: str, request: RunRequest, previous_runs: Sequence[Run]) -> Run:
        prompt = TRUE_OR_FALSE if request.is_brief else YES_OR_NO
        answer = await prompt.request_verdict(self._caller, name, self._terms.text, self._select_context(request))
        if answer.text is None:
            return Run(name, answer)
        is_only_document = len(self._problem.documents) == 1
        try:
            gap = validate_verdict(answer.text, self._terms, request.passages, is_only_document, request.is_brief)
        except AnswerRejectedError as error:
            return Run(name, answer, rejection=error.rejection)
        step = ReasoningStep(self._problem.question_text, answer.text, request.passages, self._premises, gap)
        return Run(name, answer, replace(step, probability=answer.probability))

    def validate_answer(self, answer: str, evidence: Sequence[Passage]) -> ReasoningStep:
        """Check a verdict against the sentences that its run cites. A failed English rule is only a gap."""
        if not (verdict := read_verdict(Reply(answer)).text):
            raise AnswerRejectedError(RejectionReason.WRONG_FORM, "it is neither true nor false")
        if not evidence:
            raise AnswerRejectedError(RejectionReason.NOT_GROUNDED, "it has no source sentence")
        problem = self._problem
        gap = check_statement(problem.question, evidence, problem.documents) if verdict == TRUE else None
        try:
            is_only_document = len(problem.documents) == 1
            gap = validate_verdict(verdict, self._terms, tuple(evidence), is_only_document, is_explicit=True) or gap
        except AnswerRejectedError as error:
            gap = Gap(GapKind.UNCONFIRMED, error.rejection.message)
        return ReasoningStep(problem.question_text, verdict, tuple(evidence), gap=gap)

    def find_operation(self) -> Operation | None:
        return None

    def may_need_arithmetic(self, first_answer: str | None) -> bool:
        return False

    async def _resolve_description(self) -> None:
        """Replace a description, such as "the founder of Halden Labs", with a name that leads to another passage."""
        claim, index = self._problem.question, self._index
        if len(index.passages) < 2 or not (span := find_first_hop(parse_question(claim, index))):
            return
        description, rest = claim[slice(*span)], claim[: span.start] + claim[span.end :]
        if not ClaimTerms(rest).predicate:
            return  # "The founder of X is Y" states the link itself.
        question = f"Who or what is {description[0].lower()}{description[1:]}?"
        reasoner = RuleBasedReasoner(Problem(question, index.passages), index, self._caller, self._settings.temp)
        step = (await reasoner.follow_hops("hop", question)).step
        if step and step.answer not in rest and find_linked_passages(step.answer, step.evidence[-1], index):
            self._terms = ClaimTerms(claim[: span.start] + step.answer + claim[span.end :])
            self._premises = (step,)

    def _select_context(self, request: RunRequest) -> Sequence[Passage]:
        if request.is_brief:
            return sorted(request.passages, key=lambda sentence: (sentence.document, sentence.start))
        if self._settings.context == "full":
            return self._problem.documents
        return self._index.find_containing_passages(request.passages)
