"""The interfaces that the orchestrator's loop depends on."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from claimcut.solvers.evidence.arithmetic import Operation
from claimcut.solvers.evidence.verdicts import Verdict
from claimcut.solvers.passages import Passage
from claimcut.solvers.runs import Hop, ReasoningStep, Run, RunRequest

Route = tuple[Passage, ...]


class Reasoner(Protocol):
    """Produces runs of one `ReplyKind` for one problem."""

    async def plan_runs(self, previous_runs: Sequence[Run]) -> list[RunRequest]:
        """Return the requests that this reasoner prefers to reading a route, best first. May be empty."""

    async def generate_run(self, name: str, request: RunRequest, previous_runs: Sequence[Run]) -> Run:
        """Call the model and check its reply. `name` determines the seeds."""


class AnswerValidator(Protocol):
    """Knows which form of answer one problem asks for."""

    def validate_answer(self, answer: str, evidence: Sequence[Passage]) -> ReasoningStep:
        """Return the step from `evidence` to `answer` with any gap, or raise `AnswerRejectedError`."""

    def find_operation(self) -> Operation | None:
        """Return the arithmetic operation that the question names, if any."""

    def may_need_arithmetic(self, first_answer: str | None) -> bool:
        """Return whether the answer is a quantity, judged from the question and the first run's answer."""


class Retriever(Protocol):
    def retrieve_routes(self, query: str) -> list[Route]:
        """Return small sets of linked passages, the most likely to contain all evidence first."""

    def retrieve_passages(self, query: str, limit: int) -> list[Passage]:
        """Return at most `limit` passages, the most relevant first."""

    def extract_excerpt(self, query: str, passages: Sequence[Passage]) -> Route:
        """Return the sentences of `passages` that are relevant to `query`."""


class Advisor(Protocol):
    """What earlier questions offer to one problem. It observes the runs, and never makes one."""

    def recall_evidence(self) -> Route:
        """Return the sentences that the answers to similar questions cited."""

    def recall_hop(self, hop: Hop) -> Iterable[ReasoningStep]:
        """Return earlier answers to `hop` whose sources are unchanged, best first."""

    def begin_round(self, requests: Sequence[RunRequest]) -> str:
        """Return the text, possibly empty, that precedes the prompt of each call of these runs."""

    def end_round(self, runs: Sequence[Run]) -> None:
        """Observe the finished runs of the round."""


class EntailmentChecker(Protocol):
    async def check_entailment(self, name: str, claim: str, evidence: Sequence[Passage]) -> Verdict | None:
        """Return the verdict on `claim`, or None if there is none. `name` determines the seed."""

    async def passes_controls(self, evidence: Sequence[Passage]) -> bool:
        """Return whether the checker tells true sentences of `evidence` from altered ones."""
