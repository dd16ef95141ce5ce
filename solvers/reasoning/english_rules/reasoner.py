"""Runs with short replies: the model reads a few passages for each call, and code checks and joins its answers."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from inspect_ai.util import collect

from claimcut.graph_server.tokenization import normalize_phrase, tokenize_words
from claimcut.solvers import prompts
from claimcut.solvers.client import Caller
from claimcut.solvers.evidence.arithmetic import Operation
from claimcut.solvers.evidence.citation import cite_statement
from claimcut.solvers.evidence.fact_checks import is_polar_answer
from claimcut.solvers.parsing import Answer, Failure
from claimcut.solvers.passages import Passage
from claimcut.solvers.problem import Problem
from claimcut.solvers.reasoning.english_rules.answer_validation import (
    list_candidates,
    validate_answer,
    validate_cited_answer,
)
from claimcut.solvers.reasoning.english_rules.calculations import find_operation, is_quantity_question
from claimcut.solvers.reasoning.english_rules.comparisons import Comparison, parse_comparison
from claimcut.solvers.reasoning.english_rules.descriptions import expand_kinship_terms, find_first_hop
from claimcut.solvers.reasoning.english_rules.properties import match_property
from claimcut.solvers.reasoning.english_rules.question_parser import ParsedQuestion, parse_question
from claimcut.solvers.retrieval.lexical import PassageIndex
from claimcut.solvers.retrieval.linked_passages import extract_excerpt, find_linked_passages, select_hop_context
from claimcut.solvers.runs import (
    AnswerRejectedError,
    Gap,
    GapKind,
    Hop,
    HopChain,
    ReasoningStep,
    Rejection,
    RejectionReason,
    ReplyKind,
    Run,
    RunRequest,
    select_worst_gap,
)
from claimcut.solvers.short import ask_short

MAX_HOPS = 4
FORCED_CHOICE_GAP = Gap(GapKind.DEFECT, "the model chose it only from a list, after another answer was rejected")
BROKEN_CHAIN_GAP = Gap(GapKind.UNCONFIRMED, "a link in the question's chain was not found")
HOP_FILLER_WORDS = frozenset("who what which that is the person".split())
"""Without them, "Who founded X?" equals "the person who founded X". Order, tense and prepositions still count."""
FALLBACK_REASONS = (RejectionReason.NOT_GROUNDED, RejectionReason.WRONG_FORM)


class RuleBasedReasoner:
    def __init__(self, problem: Problem, index: PassageIndex, caller: Caller, temperature: float) -> None:
        self._advisor = problem.advisor
        self._index = index
        self._caller = caller
        self._temperature = temperature
        self._question = parse_question(problem.question, index)
        self._comparison = parse_comparison(self._question)
        self._property_step = None if self._comparison else match_property(self._question, index)
        self._sent_prompts: set[tuple[str, ...]] = set()

    async def plan_runs(self, previous_runs: Sequence[Run]) -> list[RunRequest]:
        """Plan a decomposition if a rule applies, and a second one on excerpts if no route can replace it."""
        question = self._question
        first = RunRequest("decomposition", ReplyKind.SHORT)
        second = RunRequest("brief decomposition", ReplyKind.SHORT, is_brief=True)
        if self._comparison:
            return [first, second]
        if self._property_step:
            return [first]
        if question.options or not find_first_hop(parse_question(expand_kinship_terms(question.text), self._index)):
            return []
        chain = _get_last_chain(previous_runs)
        return [first, second] if chain and chain.hop_count > 1 else [first]

    async def generate_run(self, name: str, request: RunRequest, previous_runs: Sequence[Run]) -> Run:
        if request.passages:
            return await self._read_passages(name, request, _get_last_chain(previous_runs))
        if self._comparison:
            return await self._compare_values(name, self._comparison, request.is_brief)
        if self._property_step:
            return Run(name, Answer(self._property_step.answer), self._property_step)
        return await self.follow_hops(name, self._question.text, request.is_brief)

    def validate_answer(self, answer: str, evidence: Sequence[Passage]) -> ReasoningStep:
        return validate_cited_answer(answer, self._question, evidence)

    def find_operation(self) -> Operation | None:
        return find_operation(self._question.text)

    def may_need_arithmetic(self, first_answer: str | None) -> bool:
        return is_quantity_question(self._question, first_answer or "")

    async def follow_hops(self, name: str, text: str, is_brief: bool = False) -> Run:
        """Resolve the descriptions in `text` from the inside out, each on the passages that the last one led to.

        Memory may supply any inner hop. It supplies the last one only if the chain has a gap: a run without a call
        cannot count toward `verified`, and that chain would not be verified anyway.
        """
        question = parse_question(expand_kinship_terms(text), self._index)
        links = tuple(question.text[slice(*span)] for span in question.entities)
        focus: Sequence[Passage] = ()
        premises: tuple[ReasoningStep, ...] = ()
        hop_count = 0
        while hop_count < MAX_HOPS - 1 and (description := find_first_hop(question)):
            hop = parse_question(f"Who or what is {question.text[slice(*description)]}?", self._index)
            run = self._recall_hop(name, hop) or await self._answer_hop(f"{name}.{hop_count + 1}", hop, focus, is_brief)
            if not run.step or not (focus := find_linked_passages(run.step.answer, run.step.evidence[-1], self._index)):
                failed_run = self._build_failed_run(name, [run], f"the chain ends at “{hop.text}”")
                return replace(failed_run, chain=HopChain(links, hop_count, is_broken=True))
            premises = (replace(run.step, premises=premises),)
            links += (run.step.answer,)
            hop_count += 1
            resolved_text = question.text[: description.start] + run.step.answer + question.text[description.end :]
            question = parse_question(resolved_text, self._index)
        recalled = self._recall_hop(name, question)
        steps = [step for premise in premises for step in premise.list_steps()]
        if (
            recalled
            and recalled.answer
            and not _is_link(recalled.answer, links)
            and (recalled.gap or any(s.gap for s in steps))
        ):
            run = recalled
        else:
            run = await self._answer_hop(name, question, focus, is_brief, links)
        step = run.step and replace(run.step, question=text, premises=premises)
        return replace(run, step=step, chain=HopChain(links, hop_count, is_broken=False))

    def _recall_hop(self, name: str, question: ParsedQuestion) -> Run | None:
        """Return the first recalled answer that passes the checks again. One from another wording may have no gap."""
        hop = _describe_hop(question)
        for recalled in self._advisor.recall_hop(hop) if self._advisor and hop else ():
            with suppress(AnswerRejectedError):
                step = validate_cited_answer(recalled.answer, question, recalled.evidence)
                if not step.gap or recalled.hop == hop:
                    step = replace(step, probability=recalled.probability, hop=recalled.hop, is_recalled=True)
                    return Run(name, Answer(step.answer), step)
        return None

    async def _read_passages(self, name: str, request: RunRequest, chain: HopChain | None) -> Run:
        """Ask the whole question. `chain` comes from an earlier decomposition."""
        question, links = self._question, chain.intermediate_answers if chain else ()
        run = await self._request_answer(
            name, question, request.passages, links, request.temperature, is_recheck=request.is_recheck
        )
        if chain and chain.is_broken:
            run = _add_gap(run, BROKEN_CHAIN_GAP)
        has_narrow_type = question.kind not in ("name", "any") or (chain and chain.hop_count)
        if run.rejection and request.is_primary and has_narrow_type:
            run = await self._retry_with_candidates(run, question, request.passages, links)
        if run.rejection and run.rejection.reason in FALLBACK_REASONS and (text := run.raw_answer.text):
            # A reworded answer, a list or an answer of an unexpected type is kept as a fallback.
            is_related = is_polar_answer(text) or cite_statement(text, request.passages)
            query = f"{question.text} {text}" if is_related else ""
            with suppress(AnswerRejectedError):
                step = self.validate_answer(text, cite_statement(query, request.passages))
                step = replace(step, probability=run.raw_answer.probability)
                return _add_gap(replace(run, step=step), Gap(GapKind.UNCONFIRMED, run.rejection.message))
        return run

    async def _compare_values(self, name: str, comparison: Comparison, is_brief: bool) -> Run:
        numbered = enumerate(comparison.questions, 1)
        runs = await collect(*(self.follow_hops(f"{name}.{number}", text, is_brief) for number, text in numbered))
        steps = tuple(run.step for run in runs if run.step)
        answer = comparison.decide(steps) if len(steps) == len(runs) else None
        if answer is None:
            return self._build_failed_run(name, runs, "no two values to compare")
        return Run(name, Answer(answer), ReasoningStep(self._question.text, answer, premises=steps, is_computed=True))

    async def _answer_hop(
        self, name: str, question: ParsedQuestion, focus: Sequence[Passage], is_brief: bool, links: Sequence[str] = ()
    ) -> Run:
        entities = [question.text[slice(*span)] for span in question.entities]
        passages = select_hop_context(question.text, entities, focus, self._index)
        if is_brief:
            passages = extract_excerpt(question.text, passages, self._index)
        run = await self._request_answer(name, question, passages, links)
        return await self._retry_with_candidates(run, question, passages, links) if run.rejection else run

    async def _retry_with_candidates(
        self, run: Run, question: ParsedQuestion, passages: Sequence[Passage], links: Sequence[str]
    ) -> Run:
        """Ask again with a schema that allows only spans of the expected type. Return `run` if that fails too."""
        candidates = [answer for answer in list_candidates(question, passages) if not _is_link(answer, links)]
        if not candidates:
            return run
        retry = await self._request_answer(f"{run.name}.again", question, passages, links, allowed_answers=candidates)
        return _add_gap(replace(retry, name=run.name), FORCED_CHOICE_GAP) if retry.step else run

    async def _request_answer(
        self,
        name: str,
        question: ParsedQuestion,
        passages: Sequence[Passage],
        links: Sequence[str],
        temperature: float = 0.0,
        allowed_answers: Sequence[str] = (),
        is_recheck: bool = False,
    ) -> Run:
        messages = (prompts.build_recheck_prompt if is_recheck else prompts.short_answer)(question.text, passages)
        # A repeated greedy call always agrees with itself, so a repetition is sampled.
        if (prompt_key := (*(message.text for message in messages), *allowed_answers)) in self._sent_prompts:
            temperature = self._temperature
        self._sent_prompts.add(prompt_key)
        answer = await ask_short(self._caller, messages, name, temperature, allowed_answers)
        if answer.text is None:
            return Run(name, answer)
        if _is_link(answer.text, links):
            message = "it is only a link on the way to the answer"
            return Run(name, answer, rejection=Rejection(RejectionReason.INCOMPLETE_CHAIN, message))
        try:
            step = validate_answer(answer.text, question, passages, self._index)
            return Run(name, answer, replace(step, probability=answer.probability, hop=_describe_hop(question)))
        except AnswerRejectedError as error:
            return Run(name, answer, rejection=error.rejection)

    def _build_failed_run(self, name: str, hop_runs: Sequence[Run], message: str) -> Run:
        """A run that never reached the final question is a failure, not an abstention."""
        is_exhausted = self._caller.is_stopped or self._caller.remaining_budget == 0
        default: Failure = "limit" if is_exhausted else "unreadable"
        failure = next((run.raw_answer.failure for run in hop_runs if run.raw_answer.failure), default)
        return Run(name, Answer(failure=failure), rejection=Rejection(RejectionReason.INCOMPLETE_CHAIN, message))


def _describe_hop(question: ParsedQuestion) -> Hop | None:
    if len(question.entities) != 1:
        return None
    start, end = question.entities[0]
    words = [*tokenize_words(question.text[:start]), "_", *tokenize_words(question.text[end:])]
    wording = " ".join(word for word in words if word not in HOP_FILLER_WORDS)
    return Hop(normalize_phrase(question.text[start:end]).strip(), wording.removeprefix("or "))


def _get_last_chain(runs: Sequence[Run]) -> HopChain | None:
    return next((run.chain for run in reversed(runs) if run.chain), None)


def _is_link(answer: str, links: Sequence[str]) -> bool:
    return normalize_phrase(answer) in map(normalize_phrase, links)


def _add_gap(run: Run, gap: Gap) -> Run:
    return replace(run, step=replace(run.step, gap=select_worst_gap([run.step.gap, gap]))) if run.step else run
