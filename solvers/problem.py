"""All that a solver may see of a sample, and the adapter from a strategy to an inspect solver."""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from hashlib import sha256
from typing import Any

from inspect_ai.model import ModelOutput
from inspect_ai.solver import Generate, Solver, TaskState

from claimcut.solvers.client import Caller
from claimcut.solvers.client.usage import ModelUsageTotals
from claimcut.solvers.outcome import Outcome
from claimcut.solvers.passages import Passage, read_documents
from claimcut.solvers.protocols import Advisor
from claimcut.solvers.retrieval.lexical import PassageIndex
from claimcut.solvers.sample_usage import load_sample_usage, save_sample_usage


class ProblemKind(StrEnum):
    QUESTION = "question"
    CLAIM = "claim"


@dataclass(frozen=True)
class Problem:
    question: str
    """The question, or the claim."""
    documents: list[Passage]
    kind: ProblemKind = ProblemKind.QUESTION
    index: PassageIndex | None = None
    """An index of `documents` that is shared between problems. If None, solvers build one."""
    advisor: Advisor | None = None

    def get_index(self) -> PassageIndex:
        """Return the shared index, or build one."""
        return self.index or PassageIndex(self.documents)

    @property
    def question_text(self) -> str:
        """The question. For a claim, the question whether it is true."""
        return f"True or False: {self.question}" if self.kind == ProblemKind.CLAIM else self.question


Strategy = Callable[[Problem, Caller], AsyncIterator[Outcome]]
"""Yields its outcome, and may yield provisional ones first: a time limit can end it at any moment."""


_CORPORA: dict[str, tuple[list[Passage], PassageIndex]] = {}


def register_corpus(documents: Sequence[Passage]) -> str:
    """Index `documents` once and return the id that samples give under the metadata key `corpus`."""
    corpus_id = sha256("".join(document.id for document in documents).encode()).hexdigest()[:16]
    if corpus_id not in _CORPORA:
        _CORPORA[corpus_id] = list(documents), PassageIndex(documents)
    return corpus_id


def read_problem(text: str, metadata: Mapping[str, Any], kind: ProblemKind = ProblemKind.QUESTION) -> Problem:
    """Return the problem of a sample with the input `text`."""
    question = " ".join(text.split())
    if (corpus_id := metadata.get("corpus")) and str(corpus_id) in _CORPORA:
        documents, index = _CORPORA[corpus_id]
        return Problem(question, documents, kind, index)
    return Problem(question, read_documents(metadata), kind)


def create_caller(state: TaskState, budget: int | None = None) -> Caller:
    """Return a caller that derives its seeds from the sample and adds its usage to the sample's totals."""
    earlier_usage = load_sample_usage(state)

    def save_usage(usage: ModelUsageTotals) -> None:
        save_sample_usage(state, earlier_usage + usage)

    return Caller(budget=budget, seed_scope=(state.sample_id, state.epoch), on_usage=save_usage)


def save_outcome(state: TaskState, outcome: Outcome, stopped_early: bool) -> None:
    outcome.model_copy(update={"stopped_early": stopped_early}).save(state.store)
    state.output = ModelOutput.from_content(str(state.model), outcome.best_guess or "")


def as_solver(strategy: Strategy, budget: int | None = None, kind: ProblemKind = ProblemKind.QUESTION) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        problem = read_problem(state.input_text, state.metadata, kind)
        caller = create_caller(state, budget)
        outcome = Outcome(failure="limit")
        save_outcome(state, outcome, stopped_early=True)
        async for outcome in strategy(problem, caller):
            save_outcome(state, outcome, stopped_early=True)
        save_outcome(state, outcome, caller.is_stopped)
        state.messages.append(state.output.message)
        return state

    return solve
