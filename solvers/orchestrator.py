"""The orchestrator: question the model several times, merge the replies into a graph, and let code decide."""

from collections.abc import AsyncIterator
from dataclasses import replace
from functools import partial

from inspect_ai.log import transcript
from inspect_ai.solver import Solver, solver
from inspect_ai.util import collect

from claimcut.solvers.argument import Argument
from claimcut.solvers.calibration import select_calibration
from claimcut.solvers.client import Caller
from claimcut.solvers.evidence.llm_checker import ModelEntailmentChecker
from claimcut.solvers.evidence.verdicts import parse_verdict
from claimcut.solvers.outcome import Outcome, Support
from claimcut.solvers.problem import Problem, ProblemKind, as_solver
from claimcut.solvers.profiles import get_context_budget
from claimcut.solvers.reasoning import create_reasoners
from claimcut.solvers.requestioning import requestion_claims
from claimcut.solvers.retrieval.context_selection import ContextSelector
from claimcut.solvers.retrieval.linked_passages import LinkedPassageRetriever
from claimcut.solvers.runs import Run, RunRequest
from claimcut.solvers.scheduling import RunScheduler
from claimcut.solvers.settings import Context, ReplyForm, Settings, create_settings
from claimcut.solvers.transcript import format_outcome, format_runs
from claimcut.solvers.voting import select_majority


@solver
def orchestrator(
    n: int = 6,
    k: int = 2,
    budget_calls: int = 20,
    temp: float = 0.8,
    context: Context | None = None,
    reply: ReplyForm | None = "auto",
    checks: bool = True,
    requestion: bool = True,
    calibration: str | None = None,
) -> Solver:
    """Answer with a checked argument, its status and its confidence.

    Args:
        n: The maximum run count. A run is one attempt at the question, and may take a call for each hop.
        k: The runs that must each ground an answer for it to be `verified`.
        budget_calls: The most calls for one question, apart from retries and probes.
        temp: The temperature of runs that share a context.
        context: `full` shows each run all documents, `routes` a few linked passages. The model's profile decides
            the default.
        reply: What the model writes: `short` (the answer), `steps` (facts, then the answer), `graph` (nodes and
            edges), or `auto` (a short run first, then another kind).
        checks: If false, the same runs are decided by a plain vote. An ablation.
        requestion: If false, no claim is asked again or put to a verifier. An ablation.
        calibration: A file from `claimcut calibrate`, whose thresholds replace the profile's.
    """
    options = {"context": context, "reply": reply, "checks": checks, "requestion": requestion}
    settings = create_settings("orchestrator", calibration, n=n, k=k, budget_calls=budget_calls, temp=temp, **options)
    return as_solver(partial(solve_problem, settings), budget_calls)


async def solve_problem(settings: Settings, problem: Problem, caller: Caller) -> AsyncIterator[Outcome]:
    """Yield the outcome for a question or a claim after each step. The last one is final."""
    if not any(document.text.strip() for document in problem.documents):
        yield Outcome(abstained=True, support=Support() if settings.checks else None)
        return
    index, profile = problem.get_index(), caller.profile
    retriever, token_budget = LinkedPassageRetriever(index), get_context_budget(caller.model)
    contexts = ContextSelector(problem, retriever, token_budget, settings.context, profile.default_context)
    reasoners, validator = create_reasoners(problem, index, caller, settings)
    scheduler = RunScheduler(problem, settings, profile, contexts, reasoners, validator)
    argument = Argument(
        problem, settings.k, select_calibration(settings.calibration, str(caller.model), profile.calibration)
    )

    async def generate_run(number: int, request: RunRequest) -> Run:
        run = await reasoners[request.reply].generate_run(f"run{number}", request, argument.runs)
        return replace(run, request=request)

    # Retrieve, run, merge and check, while further runs can change the outcome.
    outcome = Outcome(failure="limit")
    while not caller.is_stopped and (requests := await scheduler.select_requests(argument)):
        if problem.advisor:
            caller.preamble = problem.advisor.begin_round(requests)
        runs = await collect(*(generate_run(*item) for item in enumerate(requests, len(argument.runs) + 1)))
        if problem.advisor:
            problem.advisor.end_round(runs)
        argument.add_runs(runs)
        transcript().info(format_runs(runs), source="claimcut")
        yield (outcome := _build_outcome(argument, problem, settings, contexts.mode))

    # Re-question the answer and the claims that it depends on.
    if settings.checks and settings.requestion and (profile.can_verify or caller.verifier):
        select_evidence = partial(contexts.select_for_verifier, runs=argument.runs)
        async for _ in requestion_claims(argument, ModelEntailmentChecker(caller), select_evidence):
            yield (outcome := _build_outcome(argument, problem, settings, contexts.mode))

    transcript().info(format_outcome(outcome), source="claimcut")


async def find_outcome(settings: Settings, problem: Problem, caller: Caller) -> Outcome:
    """Return the last outcome of `solve_problem`."""
    outcome = Outcome(failure="limit")
    async for latest in solve_problem(settings, problem, caller):
        outcome = latest
    return outcome.model_copy(update={"stopped_early": caller.is_stopped})


def convert_to_verdict(outcome: Outcome) -> Outcome:
    """Replace the answers "True" and "False" with `supported` and `refuted`, and any other with None."""
    answer, guess = parse_verdict(outcome.answer), parse_verdict(outcome.best_guess)
    failure = "unreadable" if outcome.best_guess and not guess else outcome.failure
    changes = {"answer": answer and answer.value, "best_guess": guess and guess.value, "failure": failure}
    return outcome.model_copy(update=changes)


def _build_outcome(argument: Argument, problem: Problem, settings: Settings, context: Context) -> Outcome:
    if settings.checks:
        outcome = argument.build_outcome()
    else:
        outcome = Outcome.of(select_majority([run.raw_answer for run in argument.runs]))
    outcome.settings = {"context": context, "reply": settings.reply}
    return convert_to_verdict(outcome) if problem.kind == ProblemKind.CLAIM else outcome
