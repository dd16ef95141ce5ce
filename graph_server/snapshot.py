"""Typed, read-only views of a graph. `GraphSnapshot.model_dump()` is the JSON of export format version 1."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer

from .model import ClaimStatus, ClaimType, Label, Relation


class View(BaseModel):
    # defer_build: every start of inspect imports these classes, and most starts never use them.
    model_config = ConfigDict(frozen=True, defer_build=True, validate_by_name=True, serialize_by_alias=True)


class DocumentView(View):
    id: str
    title: str


class DocumentSource(View):
    """The offsets of a claim's quote in `document`, and of the sentences that the quote overlaps."""

    kind: Literal["document"] = "document"
    document: str
    start: int
    end: int
    quote: str
    sentences: list[Annotated[tuple[int, int], PlainSerializer(list)]]
    run_ids: list[str]


class CorrectionSource(View):
    """The source of a claim that `author` added as a correction. It has no document span."""

    kind: Literal["correction"] = "correction"
    document: None = None
    start: None = None
    end: None = None
    quote: None = None
    sentences: list[tuple[int, int]] = Field(default_factory=list)
    run_ids: list[str] = Field(default_factory=list)
    author: str


class ClaimView(View):
    """A claim with its computed label and status. `claim` is its text, and `source` is the first of `sources`."""

    id: str
    claim: str
    type: ClaimType
    question: str | None
    answer: str | None
    confidence: float
    confidence_kind: Literal["asserted", "human_correction"]
    run_ids: list[str]
    run_support: int
    label: Label
    grounded: bool
    conditional: bool
    unverified: bool
    status: ClaimStatus
    quote: str | None
    source: DocumentSource | CorrectionSource | None
    sources: list[DocumentSource | CorrectionSource]
    aliases: list[str]
    refutation: str | None
    superseded_by: str | None
    merged_ids: list[str]

    @property
    def document_sources(self) -> list[DocumentSource]:
        return [source for source in self.sources if isinstance(source, DocumentSource)]


class EdgeView(View):
    premise: str = Field(validation_alias="from", serialization_alias="from")
    target: str = Field(validation_alias="to", serialization_alias="to")
    relation: Relation
    confidence: float
    run_ids: list[str]
    groups: list[str]


class DerivationView(View):
    """Premises that jointly support `target`. The derivation is disabled while `missing` is not empty."""

    target: str = Field(validation_alias="to", serialization_alias="to")
    premises: list[str]
    run_id: str | None
    group: str | None
    missing: list[str]


class GraphSnapshot(View):
    """One revision of a graph, without the text of its documents."""

    graph_id: str
    version: int = 1
    revision: int
    documents: list[DocumentView]
    nodes: list[ClaimView]
    edges: list[EdgeView]
    derivations: list[DerivationView]
