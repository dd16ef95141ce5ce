"""The annotations of `GraphStore`'s parameters, which are also the schemas of the MCP tools."""

from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter, WithJsonSchema

from . import limits
from .inputs import (
    DocumentInput,
    EdgeInput,
    Id,
    NodeInput,
    StoredId,
)
from .model import Json


def _annotate_batch(item_schema: Json, max_length: int) -> Any:
    """Advertise `item_schema`, but validate only the length: ingestion validates each item."""
    return Field(max_length=max_length), WithJsonSchema({"type": "array", "items": item_schema})


_TEXT_OR_DOCUMENT = {"anyOf": [{"type": "string"}, TypeAdapter(DocumentInput).json_schema()]}
Documents = Annotated[list[Any], *_annotate_batch(_TEXT_OR_DOCUMENT, limits.MAX_DOCUMENTS_PER_GRAPH)]
Nodes = Annotated[list[Any], *_annotate_batch(TypeAdapter(NodeInput).json_schema(), limits.MAX_CLAIMS_PER_GRAPH)]
Edges = Annotated[list[Any], *_annotate_batch(TypeAdapter(EdgeInput).json_schema(), limits.MAX_EDGES_PER_GRAPH)]
IdList = Annotated[list[StoredId], Field(min_length=2, max_length=2)]
Format = Literal["json", "mermaid", "dot"]
GraphId = Annotated[Id, Field(description="Your name for the graph. Graphs are independent of each other.")]
ClaimId = Annotated[StoredId, Field(description="A claim's id, as assert_graph returned it in `ids`.")]
Revision = Annotated[int, Field(strict=True, ge=0, le=limits.MAX_REVISION, description="From preview_correction.")]
Export = Annotated[Any, WithJsonSchema({"type": "object", "description": "The whole JSON result of export_graph."})]
