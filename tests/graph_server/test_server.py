"""`claimcut mcp` as a subprocess, through the SDK's own client."""

import asyncio
import json
import subprocess
import sys

from graphs import build_store, create_conclusion, create_given, parse_edges
from mcp import Client, StdioServerParameters

from claimcut.graph_server import GraphStore

MAIN = "from claimcut.cli import main; main(['mcp'], standalone_mode=False)"


def run_with_client(scenario):
    async def run():
        async with Client(StdioServerParameters(command=sys.executable, args=["-c", MAIN])) as client:
            await scenario(client)

    asyncio.run(run())


def test_every_tool_has_description_and_matches_store_result():
    nodes = [create_given("a", quote="Tin bends"), create_given("bad", confidence="high"), 7, create_conclusion("c")]
    calls = [
        ("add_documents", {"documents": ["Tin bends.", {"id": "x", "text": "Ice floats."}, None]}),
        ("assert_graph", {"nodes": nodes, "edges": parse_edges("a>c"), "run_id": "1"}),
        *(
            (name, {"conclusion_id": "c"})
            for name in ("support_width", "critical_links", "disputed_nodes", "check_structure")
        ),
        ("support_width", {"conclusion_id": "gone"}),
        ("surviving_claims", {}),
        ("preview_correction", {"node_id": "a"}),
        ("apply_correction", {"node_id": "a", "claim": "Tin snaps.", "revision": 5, "author": "editor"}),
        ("assert_graph", {"nodes": [create_given("spare")], "edges": []}),
        ("merge_duplicates", {"pairs": [["c", "correction1"]]}),
        ("mark_refuted", {"node_id": "c", "reason": "no"}),
        ("retract_claim", {"node_id": "spare"}),
        ("get_claim", {"node_id": "a"}),
        ("list_graphs", {}),
        ("export_graph", {}),
        ("drop_graph", {}),
        ("import_graph", {"graph": build_store([create_given("a")]).export_graph("g")}),
    ]

    async def scenario(client):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert set(tools) == {name for name in vars(GraphStore) if not name.startswith("_")} == set(dict(calls))
        assert all(tool.description for tool in tools.values())
        schema = tools["assert_graph"].input_schema["properties"]
        assert schema["nodes"]["items"]["required"] == ["id", "claim", "type"]
        assert schema["edges"]["items"]["properties"]["relation"]["enum"] == ["supports", "assumes", "attacks"]
        store = GraphStore()
        for name, arguments in calls:
            if name != "list_graphs":
                arguments["graph_id"] = "g"
            before, expected = store.export_graph("g"), getattr(store, name)(**arguments)
            result = await client.call_tool(name, arguments)
            assert result.structured_content == json.loads(result.content[0].text) == expected
            assert result.is_error == ("gone" in arguments.values())
            assert tools[name].annotations.read_only_hint == (store.export_graph("g") == before)

    run_with_client(scenario)


def test_advertised_schemas_use_only_portable_keywords():
    def check_schema(schema):
        assert schema.keys() <= {"type", "description", "enum", "default", "required", "properties", "items", "anyOf"}
        assert "anyOf" in schema or schema["type"] in ("object", "array", "string", "number", "integer", "boolean")
        assert schema.get("type") != "array" or "items" in schema
        for child in [*schema.get("properties", {}).values(), *schema.get("anyOf", []), schema.get("items")]:
            if child is not None:
                check_schema(child)

    async def scenario(client):
        for tool in (await client.list_tools()).tools:
            check_schema(tool.input_schema)
        assert (await client.call_tool("add_documents", {"graph_id": "g" * 201, "documents": []})).is_error

    run_with_client(scenario)


def test_graph_is_restored_in_another_server_process():
    exports = []

    async def save(client):
        nodes = [create_given("a", "Tin bends.", quote="Tin bends"), create_conclusion("c")]
        await client.call_tool("add_documents", {"graph_id": "g", "documents": ["Tin bends."]})
        result = await client.call_tool("assert_graph", {"graph_id": "g", "nodes": nodes, "edges": parse_edges("a>c")})
        correction = {"claim": "Tin snaps.", "revision": result.structured_content["revision"], "author": "editor"}
        await client.call_tool("apply_correction", {"graph_id": "g", "node_id": "a", **correction})
        exports.append((await client.call_tool("export_graph", {"graph_id": "g"})).content[0].text)

    async def restore(client):
        await client.call_tool("import_graph", {"graph_id": "g", "graph": json.loads(exports[0])})
        assert (await client.call_tool("export_graph", {"graph_id": "g"})).content[0].text == exports[0]
        result = await client.call_tool("get_claim", {"graph_id": "g", "node_id": "c"})
        assert result.structured_content["status"] == "needs_review"

    run_with_client(save)
    run_with_client(restore)


def test_concurrent_calls_are_all_applied():
    async def scenario(client):
        async def assert_run(run):
            nodes = [create_given("a", f"Witness {run} saw it."), create_conclusion("c")]
            await client.call_tool(
                "assert_graph", {"graph_id": "g", "nodes": nodes, "edges": parse_edges("a>c"), "run_id": f"r{run}"}
            )
            return (await client.call_tool("support_width", {"graph_id": "g", "conclusion_id": "c"})).structured_content

        results = await asyncio.gather(*map(assert_run, range(40)))
        assert all(result["width"] == result["run_support"] for result in results)
        assert max(result["width"] for result in results) == 40

    run_with_client(scenario)


def test_server_starts_without_heavy_imports():
    report = "; import sys; print({'inspect_ai', 'scipy', 'networkx'} & set(sys.modules))"
    result = subprocess.run([sys.executable, "-c", MAIN + report], input="", capture_output=True, text=True, check=True)
    assert result.stdout.strip() == "set()"
