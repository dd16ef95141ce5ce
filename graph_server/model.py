"""The mutable records of a graph, and the rules that are derived from them."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

Json = dict[str, Any]
ClaimType = Literal["assumption", "inference", "given", "conclusion", "action"]  # in ascending merge precedence
Relation = Literal["supports", "assumes", "attacks"]
Label = Literal["IN", "OUT", "UNDEC"]
ClaimStatus = Literal["active", "refuted", "superseded", "needs_review", "held"]
IdPair = tuple[str, str]

NO_RUN = ""  # everything asserted without a run id counts as one run
_TYPE_PRECEDENCE = get_args(ClaimType)


class Source(NamedTuple):
    """The evidence for a given: a document sentence, a correction or (without documents) the given itself."""

    kind: Literal["sentence", "correction", "unverified"]
    name: str
    start: int = 0
    end: int = 0

    def __str__(self) -> str:
        return f"source:{self.name}:{self.start}-{self.end}" if self.kind == "sentence" else f"source:{self.name}"


Atom = str | Source  # a claim id or a source


class Rule(NamedTuple):
    """`head` holds if all `premises` do. A source is the head of a rule without premises."""

    head: Atom
    premises: tuple[Atom, ...]


class Citation(NamedTuple):
    quote: str | None
    document: str | None


class Statement(NamedTuple):
    """One form in which a claim was asserted. A merged claim has several."""

    claim_id: str
    text: str
    question: str | None
    answer: str | None


class DerivationKey(NamedTuple):
    """`target` is the input id, so two claims of one run keep separate derivations after they merge."""

    target: str
    run: str
    group: str | None


@dataclass(slots=True)
class Claim:
    id: str
    text: str
    type: ClaimType
    confidence: float
    runs: set[str]
    question: str | None = None
    answer: str | None = None
    citations: dict[Citation, set[str]] = field(default_factory=dict)  # citation -> run ids
    assumed: bool = False  # true if any run asserted it as an assumption
    aliases: set[str] = field(default_factory=set)  # texts of merged claims
    refutation: str | None = None
    superseded_by: str | None = None
    source_superseded_by: str | None = None  # set when a correction of another claim superseded a shared sentence
    author: str | None = None  # set on a correction

    @property
    def is_active(self) -> bool:
        """False if the claim can never be grounded again. See also `Analysis.is_active`."""
        return self.refutation is None and self.superseded_by is None

    def merge_from(self, other: Claim) -> bool:
        """Merge the fields of `other` into this claim, and return whether anything changed."""
        before = self._get_fingerprint()
        self.type = max(self.type, other.type, key=_TYPE_PRECEDENCE.index)
        self.confidence = max(self.confidence, other.confidence)
        self.assumed |= other.assumed
        self.runs |= other.runs
        self.aliases |= {other.text, *other.aliases} - {self.text}
        for citation, runs in other.citations.items():
            self.citations.setdefault(citation, set()).update(runs)
        if self.answer is None:
            self.question, self.answer = other.question or self.question, other.answer
        if self.refutation is None:
            self.refutation = other.refutation
        self.superseded_by = self.superseded_by or other.superseded_by
        self.source_superseded_by = self.source_superseded_by or other.source_superseded_by
        self.author = self.author or other.author
        return self._get_fingerprint() != before

    def _get_fingerprint(self) -> tuple[object, ...]:
        citation_count = sum(map(len, self.citations.values()))
        return self.type, self.confidence, self.assumed, self.answer, len(self.runs), len(self.aliases), citation_count


@dataclass(slots=True)
class Edge:
    confidence: float
    runs: set[str]
    groups: set[str]

    def merge_from(self, other: Edge) -> bool:
        changed = other.confidence > self.confidence or not (other.runs <= self.runs and other.groups <= self.groups)
        self.confidence = max(self.confidence, other.confidence)
        self.runs |= other.runs
        self.groups |= other.groups
        return changed


@dataclass(slots=True)
class Derivation:
    """The joint premises of `target` in one run. Disabled while `missing` is not empty."""

    target: str
    run: str
    group: str | None
    premises: dict[str, None] = field(default_factory=dict)  # an ordered set
    missing: set[str] = field(default_factory=set)


def sort_run_ids(runs: set[str]) -> list[str]:
    return sorted(runs - {NO_RUN})
