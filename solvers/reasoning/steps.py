"""Runs in which the model states facts and then the answer. Code cites the facts and does the arithmetic."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import islice

from claimcut.graph_server import sentence_spans
from claimcut.solvers.client import Caller
from claimcut.solvers.evidence.arithmetic import (
    CONVERSION_FACTORS,
    NUMERAL,
    Calculation,
    Operation,
    evaluate_expression,
    find_numbers,
    find_signs_and_scales,
    replace_quantity,
)
from claimcut.solvers.evidence.citation import cite_statement, prune_evidence
from claimcut.solvers.evidence.fact_checks import check_statement, contains_answer
from claimcut.solvers.parsing import read_answer, read_object
from claimcut.solvers.passages import Passage
from claimcut.solvers.problem import Problem
from claimcut.solvers.protocols import AnswerValidator
from claimcut.solvers.reasoning.steps_prompt import build_steps_prompt
from claimcut.solvers.runs import (
    AnswerRejectedError,
    Gap,
    GapKind,
    ReasoningStep,
    RejectionReason,
    Run,
    RunRequest,
    select_worst_gap,
)

REPLY_TOKENS = 400
CONCISE_REPLY_TOKENS = 120
MAX_FACTS = 20


class StepsReasoner:
    def __init__(self, problem: Problem, caller: Caller, validator: AnswerValidator) -> None:
        self._problem = problem
        self._caller = caller
        self._validator = validator

    async def plan_runs(self, previous_runs: Sequence[Run]) -> list[RunRequest]:
        return []

    async def generate_run(self, name: str, request: RunRequest, previous_runs: Sequence[Run]) -> Run:
        question, is_concise = self._problem.question_text, not self._caller.profile.writes_reasoning
        operation = self._validator.find_operation()
        messages, schema = build_steps_prompt(question, request.passages, is_concise, operation)
        reply = await self._caller.ask(
            messages,
            run=name if request.temperature else messages[-1].text,
            temperature=request.temperature,
            reply_tokens=CONCISE_REPLY_TOKENS if is_concise else REPLY_TOKENS,
            schema=schema,
            request_logprobs=True,
        )
        fields, answer = read_object(reply) or {}, read_answer(reply)
        if answer.text is None:
            missing = fields.get("missing")
            return Run(name, answer, missing_fact=missing if isinstance(missing, str) else None)
        facts = _split_facts(fields.get("facts"))
        calculation = evaluate_expression(str(fields.get("expression") or ""), operation == Operation.MEAN)
        try:
            if calculation and _is_result(answer.text, calculation, facts):
                step = self._check_calculation(answer.text, calculation, facts, request.passages)
            else:
                step = self._check_facts(answer.text, facts, request.passages)
        except AnswerRejectedError as error:
            return Run(name, answer, rejection=error.rejection)
        # The model's probability says nothing about a value that code has replaced.
        is_replaced = find_numbers(step.answer) != find_numbers(answer.text) and step.is_computed
        return Run(name, answer, step if is_replaced else replace(step, probability=answer.probability))

    def _check_facts(self, answer: str, facts: Sequence[str], passages: Sequence[Passage]) -> ReasoningStep:
        cited, gaps = self._cite_facts(facts, passages)
        if not facts:
            raise AnswerRejectedError(RejectionReason.NO_ARGUMENT, "the reply states no fact")
        question = self._problem.question
        required = [sentence for sentence in cited if contains_answer(sentence, answer)][-1:]
        if not required:  # The answer may be in the header of a cited table row.
            tables = {sentence.document for sentence in cited if "|" in sentence.text}
            rows = (row for passage in passages if passage.document in tables for row in passage.sentences)
            required = [*cited, *islice((row for row in rows if "|" in row.text and contains_answer(row, answer)), 1)]
        step = self._validator.validate_answer(answer, prune_evidence(question, required, cited))
        return replace(step, gap=select_worst_gap([step.gap, *gaps]))

    def _check_calculation(
        self, answer: str, calculation: Calculation, facts: Sequence[str], passages: Sequence[Passage]
    ) -> ReasoningStep:
        """Cite a sentence for each operand, and replace the answer's number with the expression's value."""
        cited, gaps = self._cite_facts(facts, passages)
        sentences = [*cited, *(sentence for passage in passages for sentence in passage.sentences)]
        constants = {*CONVERSION_FACTORS, *range(len(calculation.operands) + 1), *find_numbers(self._problem.question)}
        evidence = []
        for operand in calculation.operands:
            source = next((sentence for sentence in sentences if operand in _list_operands(sentence.text)), None)
            if source and (source in cited or operand not in constants):
                evidence.append(source)
            elif operand not in constants:
                raise AnswerRejectedError(RejectionReason.NOT_GROUNDED, f"no shown sentence contains {operand}")
        if not evidence:
            raise AnswerRejectedError(RejectionReason.NOT_GROUNDED, "no operand has a source sentence")
        answer = replace_quantity(answer, calculation.value)
        source_text = " ".join(sentence.text for sentence in evidence)
        if set(calculation.operands) & CONVERSION_FACTORS - {Decimal(100)} - _list_operands(source_text):
            gaps.append(Gap(GapKind.UNCONFIRMED, "its expression has a conversion factor that no source gives"))
        occurrences = (find_signs_and_scales(source_text, operand) for operand in calculation.operands)
        if len({scale for occurrence in occurrences for _, scale in occurrence if scale}) > 1:
            gaps.append(Gap(GapKind.UNCONFIRMED, "its operands have different scales"))
        step = ReasoningStep(self._problem.question_text, answer, tuple(dict.fromkeys(evidence)))
        return replace(step, gap=select_worst_gap(gaps), is_computed=True, operands=calculation.operands)

    def _cite_facts(self, facts: Sequence[str], passages: Sequence[Passage]) -> tuple[list[Passage], list[Gap | None]]:
        """Return the source sentences of the facts that pass their checks, and each fact's gap."""
        cited, gaps = [], []
        for fact in facts:
            sources = cite_statement(fact, passages)
            try:
                gaps.append(check_statement(fact, sources, self._problem.documents))
                cited += sources
            except AnswerRejectedError as error:
                gaps.append(Gap(GapKind.DEFECT, f"one of the model's facts failed a check: {error}"))
        return list(dict.fromkeys(cited)), gaps


def _is_result(answer: str, calculation: Calculation, facts: Sequence[str]) -> bool:
    """Return whether `answer` is the expression's result, and not a year or a name that the expression selects."""
    if len(NUMERAL.findall(answer)) != 1 or re.match(r"[A-Z][a-z]+ \d", answer):
        return False
    numbers = find_numbers(answer) - {abs(calculation.value), *calculation.operands}
    return not numbers & find_numbers(" ".join(facts))


def _list_operands(text: str) -> frozenset[Decimal]:
    """Return the numbers in `text`. "1.200" counts both as 1.2 and as 1200."""
    return find_numbers(text) | find_numbers(re.sub(r"(?<=\d)\.(?=\d{3}\b)", "", text))


def _split_facts(facts: object) -> list[str]:
    texts = [text for text in (facts if isinstance(facts, list) else [facts]) if isinstance(text, str)]
    return [text[start:end] for text in texts for start, end in sentence_spans(text)][:MAX_FACTS]
