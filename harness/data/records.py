"""The typed records that the readers and the generator return."""

from dataclasses import dataclass
from typing import Any, Literal

Rules = Literal["general", "hotpotqa", "musique"]
"""The grading rules: claimcut's own, or a benchmark's official ones. 2Wiki uses HotpotQA's."""


@dataclass(slots=True, unsafe_hash=True)  # A frozen instance takes over twice as long to create.
class Document:
    """A passage. The title may be empty."""

    title: str
    text: str


@dataclass(frozen=True, slots=True)
class Argument:
    """An argument in the JSON format of `GraphStore.assert_graph`, and the id of its conclusion."""

    nodes: tuple[dict[str, Any], ...]
    edges: tuple[dict[str, Any], ...]
    conclusion: str


@dataclass(frozen=True, slots=True)
class Question:
    """A question, its documents, and its gold labels."""

    id: str
    question: str
    documents: tuple[Document, ...]
    answers: tuple[str, ...] = ()
    """Every accepted answer. Empty when there is none, or when `read_task` found none."""
    answerable: bool = True
    rules: Rules = "general"
    units: tuple[tuple[int, ...], ...] = ()
    """For each document, the offsets at which its evidence units end. Empty when each document is one unit."""
    evidence: tuple[tuple[int, int], ...] = ()
    """The gold evidence, as (document index, unit index)."""
    cluster: str | None = None
    kind: str | None = None
    argument: Argument | None = None
    width: int | None = None


@dataclass(frozen=True, slots=True)
class Amendment:
    """A correction of one sentence of one document, and the claims to verify before and after it."""

    document: int
    old: str
    new: str
    claims: tuple[tuple[str, str, str], ...]
    """Each claim, with its verdict before and after."""


@dataclass(frozen=True, slots=True)
class Claim:
    """A claim and its evidence. With an `amendment`, that holds the claims and their verdicts instead."""

    id: str
    claim: str
    documents: tuple[Document, ...]
    verdicts: tuple[str, ...] = ()
    """Every accepted verdict. A label such as "not supported" accepts two."""
    cluster: str | None = None
    kind: str | None = None
    width: int | None = None
    amendment: Amendment | None = None
