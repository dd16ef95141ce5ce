"""The data that the terminal output, the JSON output and the HTML page show."""

from dataclasses import dataclass, field

from claimcut.documents.collection import Collection
from claimcut.documents.quotes import Quote
from claimcut.graph_server.snapshot import GraphSnapshot
from claimcut.solvers.client.usage import ModelUsageTotals
from claimcut.solvers.evidence.verdicts import Verdict
from claimcut.solvers.outcome import Status
from claimcut.solvers.parsing import Failure
from claimcut.solvers.problem import ProblemKind


@dataclass(frozen=True)
class ChainStep:
    """A claim of the argument. Its premises are `quotes`, or earlier steps."""

    number: int
    id: str
    claim: str
    quotes: list[Quote]
    runs: list[str]


@dataclass(frozen=True)
class Conflict:
    """A grounded claim that competes with the answer or attacks one of its steps, with the quotes that support it."""

    id: str
    claim: str
    quotes: list[Quote]


@dataclass(frozen=True)
class ResultView:
    kind: ProblemKind
    text: str
    """The question or the claim."""
    answer: str | None
    """None if no source supports one. For a claim, `supported` or `refuted`."""
    status: Status
    confidence: float | None
    """The estimated probability that `best_guess` is correct. None if no run grounds it."""
    best_guess: str | None
    failure: Failure | None
    """Why no reply was usable. If set, a missing answer says nothing about the documents."""
    stopped_early: bool
    width: int
    run_support: int
    gap: str | None
    """Why a grounded answer is not verified."""
    rivals: list[str]
    """Competing answers that are grounded and not refuted."""
    chain: list[ChainStep]
    conflicts: list[Conflict]
    weakest_link: int | None
    """The `number` of a step in `chain`."""
    model: str
    settings: dict[str, str]
    spent: ModelUsageTotals
    graph: GraphSnapshot | None = field(repr=False)
    quotes: dict[str, list[Quote]] = field(repr=False)
    """The quotes of each node of `graph`, by node id."""
    collection: Collection = field(repr=False)

    @property
    def verdict(self) -> str | None:
        """For a claim: `supported`, `refuted` or `not_determinable`. None after a failure."""
        return None if self.kind != ProblemKind.CLAIM or self.failure else self.answer or Verdict.NOT_DETERMINABLE.value
