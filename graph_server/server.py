"""The store's functions as MCP tools. Their names, descriptions and schemas all come from `GraphStore`."""

import inspect
import json
from collections.abc import Callable
from functools import wraps
from importlib.metadata import version
from typing import Any

from mcp.server import MCPServer
from mcp.types import CallToolResult, TextContent, Tool, ToolAnnotations

from .model import Json
from .store import GraphStore

INSTRUCTIONS = """\
Working memory for an argument, checked by code. Add your sources with add_documents. Then use assert_graph to add \
givens (each with an exact quote), inferences and a conclusion, with edges from premise to claim, and give each \
independent attempt its own run_id. Ask surviving_claims what survives, support_width how much must be wrong for a \
conclusion to fail, and critical_links what to check first. The checks show that an argument holds together and cites \
real text, not that it is true. Results map each claim id to its text in `claims`. Graphs stay in \
memory until the server stops: save the result of export_graph, and restore it with import_graph."""

_READ_ONLY = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDITIVE = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=True, open_world_hint=False)
_DESTRUCTIVE = ToolAnnotations(read_only_hint=False, destructive_hint=True, idempotent_hint=True, open_world_hint=False)
_TOOLS = {
    "add_documents": _ADDITIVE,
    "assert_graph": _ADDITIVE,
    "list_graphs": _READ_ONLY,
    "get_claim": _READ_ONLY,
    "surviving_claims": _READ_ONLY,
    "support_width": _READ_ONLY,
    "critical_links": _READ_ONLY,
    "disputed_nodes": _READ_ONLY,
    "check_structure": _READ_ONLY,
    "merge_duplicates": _DESTRUCTIVE,
    "mark_refuted": _DESTRUCTIVE,
    "retract_claim": _DESTRUCTIVE,
    "preview_correction": _READ_ONLY,
    "apply_correction": _DESTRUCTIVE,
    "export_graph": _READ_ONLY,
    "import_graph": _ADDITIVE,
    "drop_graph": _DESTRUCTIVE,
}


# Some model APIs and grammar compilers reject a whole request over bounds, references or null unions in a tool's
# schema. The store validates every argument itself, so only these keywords are advertised.
_PORTABLE_KEYWORDS = frozenset(("type", "description", "enum", "default", "required", "properties", "items", "anyOf"))


class _GraphServer(MCPServer):
    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        return [tool.model_copy(update={"input_schema": _simplify_schema(tool.input_schema)}) for tool in tools]


def create_server() -> MCPServer:
    store = GraphStore()
    server = _GraphServer("claimcut", instructions=INSTRUCTIONS, version=version("claimcut"), log_level="WARNING")
    for name, hints in _TOOLS.items():
        function = getattr(store, name)
        server.add_tool(_create_tool(function), description=inspect.getdoc(function), annotations=hints)
    return server


def _simplify_schema(schema: Json) -> Json:
    """Return `schema` with only `_PORTABLE_KEYWORDS`, and with each optional type in place of its union with null."""
    result = {key: value for key, value in schema.items() if key in _PORTABLE_KEYWORDS and value is not None}
    if "properties" in result:
        result["properties"] = {name: _simplify_schema(value) for name, value in result["properties"].items()}
    if "items" in result:
        result["items"] = _simplify_schema(result["items"])
    options = [_simplify_schema(option) for option in result.pop("anyOf", []) if option.get("type") != "null"]
    if len(options) > 1:
        return result | {"anyOf": options}
    return options[0] | result if options else result


def _create_tool(function: Callable[..., Json]) -> Callable[..., CallToolResult]:
    """Wrap `function` to set `is_error`, and to return unindented JSON, which costs the client fewer tokens."""

    @wraps(function)
    def call_tool(**arguments: Any) -> CallToolResult:
        result = function(**arguments)
        text = TextContent(type="text", text=json.dumps(result, ensure_ascii=False))
        return CallToolResult(content=[text], structured_content=result, is_error="error" in result)

    return call_tool
