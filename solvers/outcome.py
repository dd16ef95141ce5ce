"""What a solver concluded about one question, as scorers and reports read it."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from claimcut.solvers.confidence import ConfidenceFeatures
from claimcut.solvers.parsing import Answer, Failure
from claimcut.solvers.stored_record import StoredRecord

Status = Literal["verified", "contested", "unsupported"]


class Citation(BaseModel):
    """A span of one of the question's documents."""

    document: int
    start: int
    end: int


class Support(BaseModel):
    """The best guess's status and measures in the argument graph."""

    status: Status = "unsupported"
    survived: bool = False
    width: int = 0
    run_support: int = 0
    disjoint_paths: int = 0
    vote_share: float = 0.0
    probability: float | None = None
    """The highest that the model gave the answer in a run. None if the provider does not report it."""
    confidence: float | None = None
    """The estimated chance that the best guess is right. None if no run grounds it."""
    features: ConfidenceFeatures | None = None
    """The inputs of `confidence`."""
    is_verifiable: bool = False
    """Whether all conditions for `verified` hold, apart from the confidence threshold."""
    has_source_conflict: bool = False
    """Whether another source, which fits the question as well, gives another answer."""
    conclusion: str | None = None
    weakest_link: str | None = None
    """The premise that most of the conclusion's runs depend on."""
    gap: str | None = None
    """Why the status is not `verified`."""
    graph: dict[str, Any] = {}
    document_indexes: dict[str, int] = {}
    """For each document id in `graph`, the document's index in the problem."""


class Outcome(StoredRecord):
    key = "claimcut:outcome"

    answer: str | None = None
    """The solver's answer. None if it declines, even where it has a best guess."""
    best_guess: str | None = None
    abstained: bool = False
    failure: Failure | None = None
    """Why there is neither a guess nor an abstention."""
    stopped_early: bool = False
    """The call budget or one of inspect's limits ran out: this is the best answer so far."""
    citations: list[Citation] | None = None
    support: Support | None = None
    settings: dict[str, str] = Field(default_factory=dict)
    """The `context` and `reply` that were used."""

    @classmethod
    def of(cls, answer: Answer) -> Outcome:
        return cls(answer=answer.text, best_guess=answer.text, abstained=answer.abstained, failure=answer.failure)
