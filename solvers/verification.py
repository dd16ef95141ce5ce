"""The solvers of the verify task. An outcome's answer is `supported`, `refuted`, or None for not determinable."""

from collections.abc import AsyncIterator
from functools import partial

from inspect_ai.solver import Generate, Solver, TaskState, solver

from claimcut.solvers.client import Caller
from claimcut.solvers.corrections import Correction, Revision, revise_outcome
from claimcut.solvers.evidence.verdicts import YES_OR_NO
from claimcut.solvers.orchestrator import convert_to_verdict, solve_problem
from claimcut.solvers.outcome import Outcome
from claimcut.solvers.passages import Passage, read_documents
from claimcut.solvers.problem import Problem, ProblemKind, Strategy, as_solver, create_caller
from claimcut.solvers.settings import Context, ReplyForm, create_settings


@solver
def verification(
    n: int = 6,
    k: int = 2,
    budget_calls: int = 20,
    temp: float = 0.8,
    context: Context | None = None,
    reply: ReplyForm | None = "auto",
    calibration: str | None = None,
) -> Solver:
    """Judge a claim with a checked argument. The settings are the orchestrator's, and the budget is for one verdict."""
    options = {"context": context, "reply": reply}
    settings = create_settings("verification", calibration, n=n, k=k, budget_calls=budget_calls, temp=temp, **options)
    return _create_claim_solver(partial(solve_problem, settings), budget_calls)


@solver
def single_verdict() -> Solver:
    """One greedy call on all documents."""

    async def judge_claim(problem: Problem, caller: Caller) -> AsyncIterator[Outcome]:
        yield convert_to_verdict(
            Outcome.of(await YES_OR_NO.request_verdict(caller, "run1", problem.question, problem.documents))
        )

    return _create_claim_solver(judge_claim)


def _create_claim_solver(strategy: Strategy, budget: int | None = None) -> Solver:
    """A sample with a `correction` has several `claims`. Each is judged, and again if its verdict loses its support."""
    solve_claim = as_solver(strategy, budget, ProblemKind.CLAIM)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        if "correction" not in state.metadata:
            return await solve_claim(state, generate)
        claims, documents = state.metadata["claims"], read_documents(state.metadata)
        correction, revision = Correction(**state.metadata["correction"]), Revision()

        async def judge_claim(claim: str, sources: list[Passage]) -> Outcome:
            outcomes = strategy(Problem(claim, sources, ProblemKind.CLAIM), create_caller(state, budget))
            return [outcome async for outcome in outcomes][-1]

        revision.before = [await judge_claim(claim, documents) for claim in claims]
        for claim, outcome in zip(claims, revision.before, strict=True):
            kept = revise_outcome(outcome, documents, correction)
            revision.after.append(kept or await judge_claim(claim, correction.apply_to(documents)))
        revision.save(state.store)
        return state

    return solve
