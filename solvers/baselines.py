"""The usual ways to spend calls, with the orchestrator's own prompt and its own reading of replies."""

import random
from collections.abc import AsyncIterator

from inspect_ai.model import ChatMessageAssistant, ChatMessageUser
from inspect_ai.solver import Solver, solver
from inspect_ai.util import collect

from claimcut.solvers import prompts
from claimcut.solvers.client import Caller
from claimcut.solvers.outcome import Outcome
from claimcut.solvers.parsing import Answer
from claimcut.solvers.problem import Problem, as_solver
from claimcut.solvers.retrieval.linked_passages import rank_routes
from claimcut.solvers.setting_errors import validate_settings
from claimcut.solvers.settings import MAX_RUNS, Context, SamplingSettings, ThresholdSettings
from claimcut.solvers.short import ask_short
from claimcut.solvers.voting import count_votes, count_votes_needed, select_majority

REVIEW_TOKENS = 200
DEFAULT_MIN_PROBABILITY = 0.4


@solver
def single_shot() -> Solver:
    """One greedy call on all documents."""

    async def answer_question(problem: Problem, caller: Caller) -> AsyncIterator[Outcome]:
        yield Outcome.of(await ask_short(caller, prompts.short_answer(problem.question, problem.documents), "run1"))

    return as_solver(answer_question)


@solver
def single_shot_threshold(min_probability: float = DEFAULT_MIN_PROBABILITY) -> Solver:
    """The call of `single_shot`, which declines if the answer's probability is known and under `min_probability`."""
    validate_settings(ThresholdSettings, "single_shot_threshold", min_probability=min_probability)

    async def answer_question(problem: Problem, caller: Caller) -> AsyncIterator[Outcome]:
        messages = prompts.short_answer(problem.question, problem.documents)
        answer = await ask_short(caller, messages, "run1")
        is_declined = answer.probability is not None and answer.probability < min_probability
        yield Outcome(best_guess=answer.text, abstained=True) if is_declined else Outcome.of(answer)

    return as_solver(answer_question)


@solver
def best_route() -> Solver:
    """One greedy call on the route that ranks first."""

    async def answer_question(problem: Problem, caller: Caller) -> AsyncIterator[Outcome]:
        route = rank_routes(problem.question, problem.get_index())[0]
        yield Outcome.of(await ask_short(caller, prompts.short_answer(problem.question, route), "run1"))

    return as_solver(answer_question)


@solver
def closed_book() -> Solver:
    """One greedy call without the documents: what the model knows, or has memorised."""

    async def answer_question(problem: Problem, caller: Caller) -> AsyncIterator[Outcome]:
        yield Outcome.of(await ask_short(caller, prompts.build_closed_book_prompt(problem.question), "run1"))

    return as_solver(answer_question)


@solver
def self_consistency(
    n: int = 6, temp: float = 0.8, context: Context = "full", early_stop: bool = False, budget_tokens: int | None = None
) -> Solver:
    """A plain vote among samples.

    Args:
        n: The number of samples.
        temp: Their temperature.
        context: `full` gives each sample all documents; `routes` cycles through the best three routes.
        early_stop: Stop as soon as the remaining samples cannot change the winner.
        budget_tokens: In place of `n`, take the sample count whose mean token total is this number.
    """
    validate_settings(
        SamplingSettings,
        "self_consistency",
        n=n,
        temp=temp,
        context=context,
        early_stop=early_stop,
        budget_tokens=budget_tokens,
    )

    async def answer_question(problem: Problem, caller: Caller) -> AsyncIterator[Outcome]:
        routes = rank_routes(problem.question, problem.get_index())[:3] if context == "routes" else []
        contexts = routes or [tuple(problem.documents)]
        answers: list[Answer] = []

        async def sample_answer(index: int) -> Answer:
            messages = prompts.short_answer(problem.question, contexts[index % len(contexts)])
            return await ask_short(caller, messages, f"sample{index + 1}", temp)

        total = n
        if budget_tokens:
            answers.append(await sample_answer(0))
            yield Outcome.of(answers[0])
            if caller.usage.tokens:
                # Rounded at random, so that the mean spend is the budget even where it allows only one or two samples.
                affordable_count = budget_tokens / caller.usage.tokens + random.Random(problem.question).random()
                total = min(MAX_RUNS, max(1, int(affordable_count)))
        while remaining_count := total - len(answers):
            if not (
                sample_count := count_votes_needed(count_votes(answers).values(), remaining_count)
                if early_stop
                else remaining_count
            ):
                break
            answers += await collect(*map(sample_answer, range(len(answers), len(answers) + sample_count)))
            yield Outcome.of(select_majority(answers))

    return as_solver(answer_question)


@solver
def self_correction() -> Solver:
    """Answer from all documents, review that answer, and answer again."""

    async def answer_question(problem: Problem, caller: Caller) -> AsyncIterator[Outcome]:
        messages = prompts.short_answer(problem.question, problem.documents)
        first = await ask_short(caller, messages, "run1")
        yield Outcome.of(first)
        if first.failure:
            return
        messages += [
            prompts.build_answer_message(first.text),
            ChatMessageUser(content=prompts.REVIEW_REQUEST),
        ]
        review = await caller.ask(messages, run="review", reply_tokens=REVIEW_TOKENS)
        if review.failure:
            return
        messages += [ChatMessageAssistant(content=review.text), ChatMessageUser(content=prompts.REVISION_REQUEST)]
        revised = await ask_short(caller, messages, "revision")
        # Like the orchestrator, it keeps a best guess when it withdraws its answer.
        yield Outcome.of(first if revised.failure else revised).model_copy(
            update={"best_guess": revised.text or first.text}
        )

    return as_solver(answer_question)
