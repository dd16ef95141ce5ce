"""A run is one attempt at a problem. These records describe what was requested and what came back."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, IntEnum, StrEnum, auto
from typing import NamedTuple

from claimcut.graph_server.model import ClaimType, Relation
from claimcut.solvers.parsing import Answer
from claimcut.solvers.passages import Passage

CONCLUSION_ID = "answer"
RECHECK_LABEL = "recheck"


class ReplyKind(StrEnum):
    SHORT = "short"
    STEPS = "steps"
    GRAPH = "graph"


@dataclass(frozen=True)
class RunRequest:
    label: str
    """Identifies the request's position in the schedule, so that it is not made twice."""
    reply: ReplyKind
    passages: tuple[Passage, ...] = ()
    """The context. If empty, the reasoner selects a context for each call."""
    temperature: float = 0.0
    is_brief: bool = False
    """Whether the reasoner shows selected sentences in place of whole passages."""
    is_primary: bool = False
    """Whether this is the most promising context, on which a rejected answer is worth a retry."""

    @property
    def is_recheck(self) -> bool:
        """Whether a short run asks the question again on an answer's evidence, with examples of null."""
        return self.label == RECHECK_LABEL


class RejectionReason(Enum):
    NO_ARGUMENT = auto()
    NOT_GROUNDED = auto()
    WRONG_FORM = auto()
    INCOMPLETE_CHAIN = auto()
    REPEATS_QUESTION = auto()


@dataclass(frozen=True)
class Rejection:
    reason: RejectionReason
    message: str
    implied_answer: str | None = None
    """A better guess than the model's, if the failed check implies one."""


class AnswerRejectedError(Exception):
    def __init__(self, reason: RejectionReason, message: str, implied_answer: str | None = None) -> None:
        super().__init__(message)
        self.rejection = Rejection(reason, message, implied_answer)


class GapKind(IntEnum):
    """In ascending order of severity."""

    UNCONFIRMED = auto()
    """Code cannot check the step. A verifier that passed its controls can close this gap."""
    DEFECT = auto()
    CONFLICT = auto()


@dataclass(frozen=True)
class Gap:
    """A reason to withhold `verified` from a grounded answer."""

    kind: GapKind
    message: str

    def __str__(self) -> str:
        return self.message


def select_worst_gap(gaps: Iterable[Gap | None]) -> Gap | None:
    return max(filter(None, gaps), key=lambda gap: gap.kind, default=None)


class Hop(NamedTuple):
    """A question about one name."""

    subject: str
    wording: str
    """The question's normalized words without fillers, with `_` in place of the subject."""


@dataclass(frozen=True)
class ReasoningStep:
    """An answer to a question, with the sentences and earlier steps that jointly support it."""

    question: str
    answer: str
    evidence: tuple[Passage, ...] = ()
    premises: tuple[ReasoningStep, ...] = ()
    gap: Gap | None = None
    probability: float | None = None
    """The model's probability of the answer, if known."""
    is_computed: bool = False
    """Whether code derived the answer from the evidence or the premises."""
    operands: tuple[Decimal, ...] = ()
    """The numbers that an arithmetic answer was computed from."""
    hop: Hop | None = None
    """What the model was asked, if that had one name."""
    is_recalled: bool = False
    """Whether memory supplied the step, without a call."""

    def list_steps(self) -> list[ReasoningStep]:
        """Return this step and, after it, all steps that it depends on."""
        return [self, *(step for premise in self.premises for step in premise.list_steps())]


@dataclass(frozen=True)
class DraftClaim:
    id: str
    text: str
    type: ClaimType
    source: Passage | None = None
    """For a given: the span of a document that it quotes."""


@dataclass(frozen=True)
class DraftEdge:
    premise: str
    target: str
    relation: Relation = "supports"
    group: str | None = None


@dataclass(frozen=True)
class ArgumentDraft:
    """An argument that the model wrote. Edges refer to its conclusion as `CONCLUSION_ID`."""

    claims: tuple[DraftClaim, ...]
    edges: tuple[DraftEdge, ...]


@dataclass(frozen=True)
class HopChain:
    """The result of resolving a question's descriptions one at a time."""

    intermediate_answers: tuple[str, ...]
    """The question's entities and each hop's answer. None of them is the final answer."""
    hop_count: int
    is_broken: bool


@dataclass(frozen=True)
class Run:
    name: str
    raw_answer: Answer
    """The reply before any check."""
    step: ReasoningStep | None = None
    """The checked answer and its evidence. With a `rejection`, it is only a fallback."""
    draft: ArgumentDraft | None = None
    """If set, it replaces the argument that `step` implies."""
    rejection: Rejection | None = None
    chain: HopChain | None = None
    missing_fact: str | None = None
    """What an abstaining run said that it lacked."""
    request: RunRequest | None = None

    @property
    def answer(self) -> str | None:
        return self.step.answer if self.step else None

    @property
    def is_sample(self) -> bool:
        """Whether the run was sampled on the best context, so that its position in the schedule means nothing."""
        return self.request is not None and self.request.temperature > 0

    @property
    def is_recalled(self) -> bool:
        """Whether memory supplied every step that cites a source, so that the run made no call of its own."""
        sourced_steps = [step for step in self.steps if step.evidence]
        return bool(sourced_steps) and all(step.is_recalled for step in sourced_steps)

    @property
    def gap(self) -> Gap | None:
        return select_worst_gap(step.gap for step in self.steps)

    @property
    def evidence(self) -> list[Passage]:
        """The cited sentences of all steps. The answer's own source is last."""
        return [sentence for step in reversed(self.steps) for sentence in step.evidence]

    @property
    def probability(self) -> float | None:
        """The lowest known probability among the steps."""
        return min((step.probability for step in self.steps if step.probability is not None), default=None)

    @property
    def steps(self) -> list[ReasoningStep]:
        return self.step.list_steps() if self.step else []
